package dev.tapekv.internal.range;

import dev.tapekv.KeyRange;
import java.util.List;

/**
 * Holds if a range has {@code count} keys, none of them newer than {@code newestVersion}. That proves it unchanged since
 * it was read: a key that was written since has a greater version than any before, and without one, the keys can only
 * have become fewer.
 */
public record RangeCheck(KeyRange range, long count, long newestVersion) {
    /** The keys that the checks of one batch may go through, under the store's lock. */
    public static final int MAX_VISITED_KEYS = 1 << 20;

    private static final long ANY_VERSION = Long.MAX_VALUE;

    /** For one who has only counted the range. */
    public static RangeCheck ofCount(KeyRange range, long count) {
        return new RangeCheck(range, count, ANY_VERSION);
    }

    public static RangeCheck of(KeyRange range, List<Row> rows) {
        return new RangeCheck(
                range, rows.size(), rows.stream().mapToLong(Row::version).max().orElse(0));
    }

    public boolean onlyCounts() {
        return newestVersion == ANY_VERSION;
    }
}
