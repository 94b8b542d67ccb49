package dev.tapekv.internal.store.log;

import dev.tapekv.DamagedDataException;

/** How damage is told to users. */
public final class DamageErrors {
    private DamageErrors() {}

    /** For damage that keeps a store from opening: going on past it could bring an older value back. */
    public static DamagedDataException refusal(String file, long offset, String what) {
        return new DamagedDataException(file + " is damaged at offset " + offset + " (" + what
                + "); 'tapekv repair DIR NEW_DIR' saves all that can be saved");
    }

    public static DamagedDataException ofKey(long segmentStart, long offset) {
        return new DamagedDataException("the record of this key is damaged (" + Segment.name(segmentStart) + ", offset "
                + offset + "); overwrite or delete the key, or run 'tapekv verify'");
    }
}
