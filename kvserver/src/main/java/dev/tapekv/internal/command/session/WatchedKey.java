package dev.tapekv.internal.command.session;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;

/** A key, and the version that it must still have. */
public record WatchedKey(Slice key, long version) {
    public static final long ABSENT = 0;

    /** No key has this version. */
    static final long SPOILT = -1;

    public static long versionOf(Slice key, Keys keys) {
        return keys.findAny(key) ? keys.entry().version() : ABSENT;
    }
}
