package dev.tapekv.internal.store.reader;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentFiles;
import dev.tapekv.internal.store.recovery.Replay;
import dev.tapekv.internal.store.support.StoreClock;
import java.io.Closeable;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Applies the records that the owner appends. The owner tells it nothing: zeros follow the last record, and a record is
 * there once its checksum holds, which is before its write is acknowledged. A group's records wait for its commit.
 */
final class TailFollower implements Closeable {
    private static final int KEPT_POSITIONS = 1024;

    private final Disk disk;
    private final Manifest manifest;
    private final LiveRecords records;
    private final Log log;
    private final StoreClock clock;
    private final Entry entry = new Entry();
    private final Entry grouped = new Entry();

    /** The segments to which the look ahead has found seals. */
    private final Queue<Segment> ahead = new ArrayDeque<>();

    /** Of the group that has not ended yet. */
    private long[] positions = new long[KEPT_POSITIONS];

    private int count;

    /** Open if no zeros follow the last record, as in a backup. Only the file's length then tells of an owner. */
    private @Nullable DiskFile shortTail;

    TailFollower(Disk disk, Manifest manifest, LiveRecords records, StoreClock clock) {
        this.disk = disk;
        this.manifest = manifest;
        this.records = records;
        this.log = records.log();
        this.clock = clock;
    }

    /** Under the read lock. */
    boolean mayBeBehind() throws IOException {
        Segment tail = log.tail();
        return hasWordAt(tail, tail.end()) ? tail.bytes().getLong(tail.end()) != 0 : hasGrown(tail);
    }

    private static boolean hasWordAt(Segment segment, int offset) {
        return offset + Long.BYTES <= segment.bytes().capacity();
    }

    private synchronized boolean hasGrown(Segment tail) throws IOException {
        shortTail = shortTail != null ? shortTail : disk.open(tail.name());
        return shortTail.size() > tail.bytes().capacity();
    }

    /** Under the write lock. It stops at the end that it finds first, or a quick owner would keep it going for ever. */
    void catchUp() throws IOException {
        try {
            long end = loadNext() ? lookAhead() : log.end();
            for (boolean isLoaded = true; log.end() < end && (isLoaded || loadNext()); isLoaded = false) {
                pass();
            }
        } finally {
            while (!ahead.isEmpty()) {
                ahead.remove().release();
            }
        }
    }

    private boolean loadNext() throws IOException {
        Segment tail = log.tail();
        int end = tail.end();
        if (shapeAt(tail, end) == 0) {
            return false;
        }
        tail.setEnd(tail.bytes().capacity());
        try {
            return entry.load(tail, tail.start() + end);
        } finally {
            tail.setEnd(end);
        }
    }

    /** 0 unless a record that fits may start there. */
    private long shapeAt(Segment segment, int offset) throws IOException {
        long shape = hasWordAt(segment, offset) ? segment.bytes().getLong(offset) : 0;
        VarHandle.acquireFence();
        boolean isRecord = RecordLayout.isPlausible(shape);
        int needed = isRecord ? RecordLayout.recordBytes(shape) : Long.BYTES;
        if (offset + needed <= segment.bytes().capacity()) {
            return isRecord ? shape : 0;
        }
        if (segment != log.tail() ? segment.bytes().capacity() < segment.capacity() : hasGrown(segment)) {
            throw new LostTrackException("an owner has opened the store, and made its last segment longer");
        }
        return 0;
    }

    /** Where the log ends, going by the records' lengths alone. {@link #entry} stays as it is. */
    private long lookAhead() throws IOException {
        Segment segment = log.tail();
        int offset = segment.end();
        for (long shape; (shape = shapeAt(segment, offset)) != 0; ) {
            if (RecordLayout.kind(shape) != RecordLayout.SEAL) {
                offset += RecordLayout.recordBytes(shape);
                continue;
            }
            Segment next = following(segment, segment.start() + offset);
            if (next == null) {
                break;
            }
            ahead.add(next);
            segment = next;
            offset = Segment.HEADER_BYTES;
        }
        return segment.start() + offset;
    }

    /** Null if a power cut has taken it, so that the log ends at the seal. */
    private @Nullable Segment following(Segment sealed, long sealPosition) throws IOException {
        Segment next = SegmentFiles.openFollowing(disk, manifest, sealed);
        if (next == null && ManifestFile.read(disk).forced() > sealPosition) {
            throw new LostTrackException("the owner has cleaned a segment away before it was read");
        }
        return next;
    }

    private void pass() {
        long shape = entry.shape();
        if (entry.kind() == RecordLayout.SEAL) {
            log.makeRoomFor(ahead.element());
            ahead.element().setEnd(Segment.HEADER_BYTES);
            log.add(ahead.remove());
            return;
        }
        log.tail().setEnd(log.tail().end() + entry.recordBytes());
        if (entry.kind() == RecordLayout.COMMIT) {
            commit();
        }
        if ((shape & (GROUPED | STARTS_GROUP)) != GROUPED) {
            count = 0;
            positions = positions.length > KEPT_POSITIONS ? new long[KEPT_POSITIONS] : positions;
        }
        if (RecordLayout.has(shape, GROUPED)) {
            positions = count < positions.length ? positions : Arrays.copyOf(positions, 2 * count);
            positions[count++] = entry.position();
        } else {
            apply(entry);
        }
    }

    /** The commit's value is pairs of positions, from and up to, that inner groups rolled back. */
    private void commit() {
        byte[] excluded = entry.copyValue();
        int passed = 0;
        for (int i = 0; i < count; i++) {
            while ((passed + 1) * Long.BYTES <= excluded.length
                    && Bytes.getLong(excluded, passed * Long.BYTES) <= positions[i]) {
                passed++;
            }
            if (passed % 2 == 0) {
                if (!records.load(positions[i], grouped)) {
                    throw new InternalError("a record that was whole cannot be read again");
                }
                apply(grouped);
            }
        }
    }

    private void apply(Entry record) {
        clock.replayed(record.version());
        Replay.apply(records, record, records.hashOf(record));
    }

    @Override
    public synchronized void close() throws IOException {
        if (shortTail != null) {
            shortTail.close();
        }
    }
}
