package dev.tapekv.internal.watch;

import dev.tapekv.Change.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A change in bytes. Watches share one, so its arrays must be left alone.
 *
 * @param key empty for a clear
 * @param type as {@code TYPE} gives it; empty unless it is a put
 * @param expiresAtMillis 0 for never
 * @param mediaType empty for none
 */
@SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
public record RawChange(
        Kind kind,
        int database,
        byte[] key,
        byte @Nullable [] value,
        String type,
        long version,
        long expiresAtMillis,
        String mediaType,
        boolean endsTransaction) {
    public static final String STRING = "string";

    /** What comes before the contents, for a reader that may have had some of them already. */
    public static final RawChange START_OVER = new RawChange(Kind.CLEAR, 0, new byte[0], null, "", 0, 0, "", true);

    private static final int OVERHEAD_BYTES = 96;

    public RawChange endingTransaction(boolean ends) {
        return new RawChange(kind, database, key, value, type, version, expiresAtMillis, mediaType, ends);
    }

    public RawChange withoutValue() {
        return value == null
                ? this
                : new RawChange(kind, database, key, null, type, version, expiresAtMillis, mediaType, endsTransaction);
    }

    public long heapBytes() {
        return (long) OVERHEAD_BYTES + key.length + mediaType.length() + (value == null ? 0 : value.length);
    }
}
