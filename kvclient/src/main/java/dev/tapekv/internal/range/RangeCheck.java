package dev.tapekv.internal.range;

import dev.tapekv.KeyRange;
import java.util.List;

/**
 * Holds if a range has {@code count} keys, whose versions add up as before. That shows it unchanged since it was read: a
 * key that was written since has a greater version than any that it could replace, and one that a power cut or a restore
 * took back has a lesser.
 */
public record RangeCheck(KeyRange range, long count, long versionSum) {
    /** The keys that the checks of one batch may go through, under the store's lock. */
    public static final int MAX_VISITED_KEYS = 1 << 20;

    private static final long ANY_VERSION = Long.MAX_VALUE;

    /** For one who has only counted the range. */
    public static RangeCheck ofCount(KeyRange range, long count) {
        return new RangeCheck(range, count, ANY_VERSION);
    }

    public static RangeCheck of(KeyRange range, List<Row> rows) {
        return new RangeCheck(
                range, rows.size(), wrap(rows.stream().mapToLong(Row::version).sum()));
    }

    public boolean matches(long sumOfVersions) {
        return wrap(sumOfVersions) == versionSum;
    }

    /** Keeps a sum that has overflowed positive, and apart from {@link #ANY_VERSION}. */
    private static long wrap(long sum) {
        return sum & (ANY_VERSION >>> 1);
    }

    public boolean onlyCounts() {
        return versionSum == ANY_VERSION;
    }
}
