package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.format.RecordLayout.ALIGNMENT;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import java.util.Arrays;

/** A segment as plain 8-byte words, for finding a way through damage. What cannot be read reads as zeros. */
final class SegmentWords {
    static final int NOT_FOUND = -1;

    private static final int PAGE_BYTES = 4096;
    /** How many bytes one search may checksum in vain before it gives up on large records. */
    private static final long PATIENCE_BYTES = 4L << 30;

    final Segment segment;
    private final byte[] page = new byte[PAGE_BYTES];
    private final Entry candidate = new Entry();
    private int pageOffset = -PAGE_BYTES;

    SegmentWords(Segment segment) {
        this.segment = segment;
    }

    int size() {
        return segment.bytes().capacity();
    }

    long at(int offset) {
        if (offset < pageOffset || offset >= pageOffset + PAGE_BYTES) {
            pageOffset = offset & -PAGE_BYTES;
            copy(pageOffset, page, PAGE_BYTES);
        }
        return Bytes.getLong(page, offset - pageOffset);
    }

    void copy(int offset, byte[] target, int count) {
        int present = Math.max(0, Math.min(count, size() - offset));
        try {
            segment.bytes().get(Math.min(offset, size()), target, 0, present);
            Arrays.fill(target, present, count, (byte) 0);
        } catch (InternalError faultInMapping) {
            Arrays.fill(target, 0, count, (byte) 0);
        }
    }

    /** Whether a record of this shape could start here. */
    boolean fits(int offset, long shape) {
        return RecordLayout.isPlausible(shape) && RecordLayout.recordBytes(shape) <= size() - offset;
    }

    /** One random word in 300 passes for a shape, mostly of megabytes. A true record has another, or nothing, after it. */
    boolean isWorthChecking(int offset, long shape) {
        if (!isLarge(shape)) {
            return true;
        }
        long following = at(offset + RecordLayout.recordBytes(shape));
        return following == 0 || RecordLayout.isPlausible(following);
    }

    /** The offset of the first whole record from here on. A checksum holds only where it was written. */
    int findRecord(int fromOffset) {
        long wastedBytes = 0;
        for (int offset = fromOffset; offset < size(); offset += ALIGNMENT) {
            long shape = at(offset);
            if (fits(offset, shape)
                    && (wastedBytes < PATIENCE_BYTES || !isLarge(shape))
                    && isWorthChecking(offset, shape)) {
                if (candidate.load(segment, segment.start() + offset)) {
                    return offset;
                }
                wastedBytes += RecordLayout.recordBytes(shape);
            }
        }
        return NOT_FOUND;
    }

    boolean isBlankFrom(int fromOffset) {
        for (int offset = fromOffset; offset < size(); offset += ALIGNMENT) {
            if (at(offset) != 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean isLarge(long shape) {
        return RecordLayout.valueBytes(shape) > Entry.MAX_INLINE_VALUE_BYTES;
    }
}
