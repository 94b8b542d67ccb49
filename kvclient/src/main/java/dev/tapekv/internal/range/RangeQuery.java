package dev.tapekv.internal.range;

import dev.tapekv.KeyRange;

/**
 * Asks for the first page of a range. The page ends with the range, at {@code limit} rows, or with the row that takes it
 * to {@code maxBytes}.
 */
public record RangeQuery(KeyRange range, int limit, Content content, int maxBytes) {
    public static final int DEFAULT_MAX_BYTES = 1 << 20;

    /** What a row counts toward {@code maxBytes}, besides its key and, unless keys alone are read, its value. */
    public static final int ROW_OVERHEAD_BYTES = 32;

    /** Sent as its ordinal: only ever append. */
    public enum Content {
        /** Reads no record, and so lists the keys of damaged ones too. */
        KEYS,
        /** All but the value, which is still checked. */
        METADATA,
        /** Leaves out only a value that is longer than the whole page may be. */
        VALUES
    }

    public RangeQuery {
        if (limit < 1 || maxBytes < 1) {
            throw new IllegalArgumentException(
                    "a page must have room for a row, but is limited to " + limit + " rows and " + maxBytes + " bytes");
        }
    }

    public RangeQuery(KeyRange range, int limit, Content content) {
        this(range, limit, content, DEFAULT_MAX_BYTES);
    }
}
