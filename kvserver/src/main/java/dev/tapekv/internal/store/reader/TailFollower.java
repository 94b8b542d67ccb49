package dev.tapekv.internal.store.reader;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;

import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentFiles;
import dev.tapekv.internal.store.recovery.Replay;
import dev.tapekv.internal.store.support.StoreClock;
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
final class TailFollower {
    private static final int KEPT_POSITIONS = 1024;

    private final ReadOnlyDisk disk;
    private final OpenManifest manifests;
    private final Manifest manifest;
    private final LiveRecords records;
    private final Log log;
    private final StoreClock clock;
    /** Records that count, and have yet to reach the index. */
    private final RecordBatch batch;

    /** The segments to which the look ahead has found seals. */
    private final Queue<Segment> ahead = new ArrayDeque<>();

    /** Of the group that has not ended yet. */
    private long[] positions = new long[KEPT_POSITIONS];

    private int count;

    TailFollower(ReadOnlyDisk disk, OpenManifest manifests, Manifest manifest, LiveRecords records, StoreClock clock) {
        this.disk = disk;
        this.manifests = manifests;
        this.manifest = manifest;
        this.records = records;
        this.log = records.log();
        this.clock = clock;
        batch = new RecordBatch(records);
    }

    /** Under the read lock. In the backup of an earlier release no zeros follow, so only its length tells of an owner. */
    boolean mayBeBehind() throws IOException {
        Segment tail = log.tail();
        return hasWordAt(tail, tail.end()) ? tail.bytes().getLong(tail.end()) != 0 : hasGrown(tail);
    }

    private static boolean hasWordAt(Segment segment, int offset) {
        return offset + Long.BYTES <= segment.bytes().capacity();
    }

    /** A closed store's last segment is cut short, until an owner opens it. */
    private boolean hasGrown(Segment segment) throws IOException {
        int mappedBytes = segment.bytes().capacity();
        return mappedBytes < segment.capacity()
                && disk.attributes(segment.name()).size() > mappedBytes;
    }

    /** Under the write lock. It stops at the end that it finds first, or a quick owner would keep it going for ever. */
    void catchUp() throws IOException {
        if (hasGrown(log.tail())) {
            remap(log.tail());
        }
        try {
            long end = loadNext() ? lookAhead() : log.end();
            for (boolean isLoaded = true; log.end() < end && (isLoaded || loadNext()); isLoaded = false) {
                pass(batch.spare());
            }
            applyBatch();
        } finally {
            while (!ahead.isEmpty()) {
                ahead.remove().release();
            }
        }
    }

    private void remap(Segment tail) throws IOException {
        Segment longer = SegmentFiles.openListed(disk, manifest, tail.row());
        longer.takeOver(tail);
        longer.setEnd(tail.end());
        log.endWith(longer);
        tail.release();
        manifests.read();
    }

    private boolean loadNext() throws IOException {
        Segment tail = log.tail();
        int end = tail.end();
        if (shapeAt(tail, end) == 0) {
            return false;
        }
        tail.setEnd(tail.bytes().capacity());
        try {
            return batch.spare().load(tail, tail.start() + end);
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
        if (hasGrown(segment)) {
            throw new LostTrackException("an owner has opened the store, and made its last segment longer");
        }
        return 0;
    }

    /** Where the log ends, going by the records' lengths alone. */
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
            segment = next;
            offset = Segment.HEADER_BYTES;
        }
        return segment.start() + offset;
    }

    /** Null if a power cut has taken it, so that the log ends at the seal. */
    private @Nullable Segment following(Segment sealed, long sealPosition) throws IOException {
        Segment next = SegmentFiles.openFollowing(disk, manifest, sealed);
        if (next != null) {
            ahead.add(next);
        }
        Manifest newest = manifests.read();
        if (next == null && newest.forced() > sealPosition) {
            throw new LostTrackException("the owner has cleaned a segment away before it was read");
        }
        return next;
    }

    private void pass(Entry entry) {
        long shape = entry.shape();
        if (entry.kind() == RecordLayout.SEAL) {
            log.makeRoomFor(ahead.element());
            ahead.element().setEnd(Segment.HEADER_BYTES);
            log.add(ahead.remove());
            return;
        }
        log.tail().setEnd(log.tail().end() + entry.recordBytes());
        boolean isCommit = entry.kind() == RecordLayout.COMMIT;
        if (isCommit) {
            clock.replayed(entry.version());
            commit(entry.copyValue());
        }
        if ((shape & (GROUPED | STARTS_GROUP)) != GROUPED) {
            count = 0;
            positions = positions.length > KEPT_POSITIONS ? new long[KEPT_POSITIONS] : positions;
        }
        if (RecordLayout.has(shape, GROUPED)) {
            positions = count < positions.length ? positions : Arrays.copyOf(positions, 2 * count);
            positions[count++] = entry.position();
        } else if (!isCommit) {
            keep();
        }
    }

    /** The commit's value is pairs of positions, from and up to, that inner groups rolled back. */
    private void commit(byte[] excluded) {
        int passed = 0;
        for (int i = 0; i < count; i++) {
            while ((passed + 1) * Long.BYTES <= excluded.length
                    && Bytes.getLong(excluded, passed * Long.BYTES) <= positions[i]) {
                passed++;
            }
            if (passed % 2 == 0) {
                if (!records.load(positions[i], batch.spare())) {
                    throw new InternalError("a record that was whole cannot be read again");
                }
                keep();
            }
        }
    }

    private void keep() {
        clock.replayed(batch.spare().version());
        batch.keep();
        if (batch.isFull()) {
            applyBatch();
        }
    }

    private void applyBatch() {
        if (batch.count() > 1) {
            batch.warmSlotsAndRecords();
        }
        for (int i = 0; i < batch.count(); i++) {
            Replay.apply(records, batch.entry(i), batch.hash(i));
        }
        batch.clear();
    }
}
