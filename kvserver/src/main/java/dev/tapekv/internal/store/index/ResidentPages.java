package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import java.nio.MappedByteBuffer;

/**
 * The pages of one segment that were lately seen in memory, which spares hot keys a system call. Threads share it without
 * a lock: a bit that is lost costs that call, and a stale one costs a page fault.
 */
final class ResidentPages {
    private static final int PAGE_SHIFT = 12;

    private final Segment segment;
    private final MappedByteBuffer bytes;
    private final int endOffset;
    private final long[] seen;

    /** What lies past {@code endOffset} was written since, and counts as being in memory. */
    ResidentPages(Segment segment, MappedByteBuffer bytes, int endOffset) {
        this.segment = segment;
        this.bytes = bytes;
        this.endOffset = endOffset;
        seen = new long[(endOffset >> PAGE_SHIFT) / Long.SIZE + 1];
    }

    Segment segment() {
        return segment;
    }

    boolean hasRecord(long position) {
        int offset = segment.offsetOf(position);
        return offset + Long.BYTES > endOffset
                || (has(offset, offset + Long.BYTES) && has(offset, endOfRecord(offset)));
    }

    /** Reads just the record's pages, where a fault would read far ahead. The segment must be pinned. */
    void loadRecord(long position, int likelyBytes) {
        int offset = segment.offsetOf(position);
        try {
            load(offset, Math.min(endOffset, offset + Math.max(Long.BYTES, likelyBytes)));
            load(offset, endOfRecord(offset));
        } catch (InternalError faultInMapping) {
            markSeen(offset, endOffset); // So that the lookup goes on, meets the fault too, and reports it.
        }
    }

    /** Of a very long record, only the start: for the rest, reading ahead is right. */
    private int endOfRecord(int offset) {
        long shape = bytes.getLong(offset);
        int length = RecordLayout.isPlausible(shape) ? RecordLayout.recordBytes(shape) : Long.BYTES;
        return Math.min(endOffset, offset + Math.min(length, 2 * Entry.MAX_INLINE_VALUE_BYTES));
    }

    private boolean has(int from, int to) {
        for (int page = from >> PAGE_SHIFT; page <= (to - 1) >> PAGE_SHIFT; page++) {
            if ((seen[page / Long.SIZE] & 1L << page) == 0) {
                if (!bytes.slice(from, to - from).isLoaded()) {
                    return false;
                }
                markSeen(from, to);
            }
        }
        return true;
    }

    private void load(int from, int to) {
        if (!has(from, to)) {
            bytes.slice(from, to - from).load();
            markSeen(from, to);
        }
    }

    private void markSeen(int from, int to) {
        for (int page = from >> PAGE_SHIFT; page <= (to - 1) >> PAGE_SHIFT; page++) {
            seen[page / Long.SIZE] |= 1L << page;
        }
    }
}
