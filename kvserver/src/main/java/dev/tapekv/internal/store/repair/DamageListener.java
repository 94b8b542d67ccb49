package dev.tapekv.internal.store.repair;

import java.io.IOException;

/** Told what a {@link StoreChecker} finds, as it goes, so that nothing piles up in memory. */
public interface DamageListener {
    DamageListener IGNORED = new DamageListener() {};

    /** What damage has done to a key. */
    enum Harm {
        /** No value of it is left. */
        LOST,
        /** Its latest value is lost, and an older one is left. */
        STALE,
        /** A collection is left, but some of its elements are lost or stale. */
        INCOMPLETE,
        /** It was last seen before a stretch of the log that cannot be read, which may have changed or deleted it. */
        MAY_BE_STALE
    }

    default void damage(String fileName, long offset, String what) {}

    /** Something that is worth knowing and is no damage, such as a torn tail. */
    default void note(String text) {}

    default void harmedKey(int database, byte[] key, Harm harm) {}

    /** The last moment before a repaired store counts as whole. What must outlive a crash with it is to be forced now. */
    default void complete() throws IOException {}
}
