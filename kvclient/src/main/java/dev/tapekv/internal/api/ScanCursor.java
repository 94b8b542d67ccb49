package dev.tapekv.internal.api;

import org.jspecify.annotations.Nullable;

/**
 * Where a scanning procedure goes on: at a key or, for clients and servers whose cursors are integers, at a place in the
 * order of hashes.
 *
 * @param fromKey null for the order of hashes
 */
@SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
public record ScanCursor(byte @Nullable [] fromKey, long unordered) {
    public static final ScanCursor START = at(new byte[0]);

    public static ScanCursor at(byte[] key) {
        return new ScanCursor(key, 0);
    }

    public static ScanCursor unorderedAt(long cursor) {
        return new ScanCursor(null, cursor);
    }
}
