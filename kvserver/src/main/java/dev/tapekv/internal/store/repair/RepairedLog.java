package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;

import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentHeader;
import dev.tapekv.internal.store.log.SegmentTable;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the log of a new store, front to back, from the records of an old one. */
final class RepairedLog implements AutoCloseable {
    /** What the smallest disk limit allows, so that a store which fitted its limit fits it again. */
    private static final int MIN_SEGMENT_BYTES = (int) (StoreOptions.MIN_MAX_DISK_BYTES / 32);

    private final StoreCopy copy;
    private final int segmentBytes;
    private final Manifest manifest = Manifest.ofNewStore(null);
    private final RecordWriter record = new RecordWriter();
    private final RecordWriter sealer = new RecordWriter();

    private @Nullable Segment tail;
    private @Nullable DiskFile file;

    RepairedLog(StoreCopy copy, long liveBytes) {
        this.copy = copy;
        this.segmentBytes = Segment.capacityFor(liveBytes, MIN_SEGMENT_BYTES);
    }

    /** A header with parts gets a new owner record, so that damage to the old one costs nothing. */
    void append(Segment source, Entry entry) throws IOException {
        if (entry.hasParts()) {
            Slice owner = PartKey.ownerValue(entry.key());
            Slice key = new PartKey().of(entry.partsId()).slice();
            record.start(RecordLayout.PUT, 0, entry.version(), 0, RecordWriter.EMPTY, key, owner.length());
            record.append(withRoomFor(record.recordBytes()), owner);
        }
        record.copy(withRoomFor(entry.recordBytes()), entry);
        // A large value was read a second time, and a byte that had decayed since then would now pass for sound.
        if (entry.isLarge() && !entry.load(source, entry.position())) {
            throw new IOException(source.name() + " changed while it was being read; run the repair again");
        }
    }

    /** New versions start above every old one, and above the present time, which covers those that were lost. */
    void finish(StoreClock clock) throws IOException {
        Segment last = withRoomFor(0);
        endSegment(last);
        long nowMillis = clock.now();
        long version = clock.nextVersion(nowMillis);
        SegmentTable table = SegmentTable.chainFrom(0, version);
        byte[] contents = ManifestFile.contents(manifest.at(table, last.endPosition(), version, nowMillis));
        copy.append(ManifestFile.NAME, contents, contents.length);
        copy.finish();
    }

    private Segment withRoomFor(int recordBytes) throws IOException {
        if (tail != null && tail.hasRoomFor(recordBytes)) {
            return tail;
        }
        long start = 0;
        if (tail != null) {
            start = tail.nextStart();
            sealer.seal(tail);
            endSegment(tail);
        }
        int capacity = Math.max(segmentBytes, Segment.HEADER_BYTES + recordBytes + EMPTY_RECORD_BYTES);
        file = copy.startZeroed(Segment.name(start), capacity);
        tail = Segment.begin(file, SegmentHeader.written(manifest.storeId(), start, capacity, start), capacity);
        return tail;
    }

    private void endSegment(Segment segment) throws IOException {
        segment.force(0, segment.endPosition());
        close(); // Windows does not truncate a mapped file.
        Objects.requireNonNull(file).truncate(segment.trimmedBytes());
    }

    @Override
    public void close() {
        if (tail != null) {
            tail.release();
            tail = null;
        }
    }
}
