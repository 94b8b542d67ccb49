package dev.tapekv.internal.store.maintenance;

import static dev.tapekv.internal.store.log.RecordWriter.EMPTY;

import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.DiskBudget.Purpose;
import dev.tapekv.internal.store.space.SegmentAllocator;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes a delete for every key whose last record had expired at one moment, so that no earlier time brings it back. It
 * reads the whole log, since a replay would also find what a replica has taken out of the index without a record. A replica
 * uses up no version, so that each may sweep at its own time. Guarded by the store's write lock, and never runs inside a group.
 */
final class TombstoneSweep {
    private static final int STEP_BYTES = 256 << 10;

    private final LiveRecords records;
    private final ExclusiveAccess writer;
    private final Log log;
    private final SegmentAllocator allocator;
    private final long millis;
    private final Entry entry = new Entry();
    private final RecordWriter record = new RecordWriter();

    /** By the segment's start: how far it has been read. Survivors appear anywhere in the log's order. */
    private final Map<Long, Integer> offsets = new HashMap<>();

    private long endAtLastStep;

    TombstoneSweep(LiveRecords records, ExclusiveAccess writer, SegmentAllocator allocator, long millis) {
        this.records = records;
        this.writer = writer;
        this.log = records.log();
        this.allocator = allocator;
        this.millis = millis;
        this.endAtLastStep = log.end();
    }

    long millis() {
        return millis;
    }

    /** Passes twice what was written since the last step, and some more. Returns whether it has read all. */
    boolean step() {
        long left = STEP_BYTES + 2 * (log.end() - endAtLastStep);
        boolean atEnd = true;
        for (Segment segment : log.segments()) {
            int offset = offsets.getOrDefault(segment.start(), Segment.HEADER_BYTES);
            try {
                while (left > 0 && offset < segment.end()) {
                    // Past damage, any aligned position may start the next record.
                    boolean whole = entry.load(segment, segment.start() + offset);
                    if (whole && entry.isExpiredAt(millis)) {
                        deleteUnlessReplaced();
                    }
                    int passed = whole ? entry.recordBytes() : RecordLayout.ALIGNMENT;
                    offset += passed;
                    left -= passed;
                }
            } finally {
                offsets.put(segment.start(), offset);
            }
            atEnd &= offset >= segment.end();
        }
        endAtLastStep = log.end();
        return atEnd;
    }

    private void deleteUnlessReplaced() {
        long slot = records.slotOf(entry.key(), records.hash(entry.key()));
        if (slot != HashIndex.NONE && records.positionAt(slot) != entry.position()) {
            return;
        }
        if (slot != HashIndex.NONE && !writer.isReplica()) {
            writer.drop(entry.key(), DeleteCause.EXPIRED);
            return;
        }
        record.start(RecordLayout.DELETE, 0, entry.version(), 0, EMPTY, entry.key(), 0);
        record.append(allocator.reserve(record.recordBytes(), Purpose.DELETE), EMPTY);
        if (slot != HashIndex.NONE) {
            records.unlink(slot, entry.key());
        }
    }
}
