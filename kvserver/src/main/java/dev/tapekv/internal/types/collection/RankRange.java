package dev.tapekv.internal.types.collection;

/** So many elements of an ordered collection, from a rank on. */
public record RankRange(long first, long count) {
    public static final RankRange EMPTY = new RankRange(0, 0);

    /** From one rank up to another. */
    public static RankRange between(long first, long end) {
        return first < end ? new RankRange(first, end - first) : EMPTY;
    }

    /** Both indexes are inclusive, and negative ones count from the end. */
    public static RankRange ofIndexes(long start, long stop, long size) {
        return between(
                start < 0 ? Math.max(0, start + size) : start, (stop < 0 ? stop + size : Math.min(stop, size - 1)) + 1);
    }

    /** The same elements, with ranks that count from the other end. */
    public RankRange mirrored(long size) {
        return between(size - first - count, size - first);
    }

    /** A part of this, whose ranks count from this one's first. */
    public RankRange limit(RankRange part) {
        return limit(part.first, part.count);
    }

    /** A part of this. A negative offset leaves nothing, and a negative limit is none. */
    public RankRange limit(long offset, long limit) {
        if (offset < 0 || offset >= count) {
            return EMPTY;
        }
        return new RankRange(first + offset, limit < 0 ? count - offset : Math.min(limit, count - offset));
    }
}
