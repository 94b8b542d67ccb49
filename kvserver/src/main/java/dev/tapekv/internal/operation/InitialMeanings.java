package dev.tapekv.internal.operation;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import org.jspecify.annotations.Nullable;

/**
 * Where the first release's operations depart from {@code types}. A cluster at the initial feature level must do exactly
 * the same, or its members would part ways.
 */
final class InitialMeanings {
    private InitialMeanings() {}

    /** Reads the old value, which counts toward the limit on a batch's work. */
    static boolean wouldReplace(Keys keys, Slice key) {
        try {
            return keys.findAny(key);
        } catch (DamagedDataException e) {
            return true;
        }
    }

    /** Writes a record, and takes a version, even if the expiry has passed. */
    static long put(Keys keys, Slice key, Slice value, long expiresAtMillis, @Nullable Slice mediaType) {
        return keys.writer().put(key, value, expiresAtMillis, mediaType);
    }

    /** Takes a new version even if there is no expiry to remove. */
    static long persistFound(Keys keys, Slice key) {
        return keys.writer().putCopy(key, keys.entry(), Keys.NEVER);
    }
}
