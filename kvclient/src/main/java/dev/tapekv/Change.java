package dev.tapekv;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One committed change, as a {@link Watch} gives it. Each call of {@link #key} or {@link #value} decodes a new copy. Any
 * thread may use a change, and keep it. Applications do not implement this interface: it may gain methods.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public interface Change<K, V> {
    /** What happened. */
    enum Kind {
        /** The key was given a value, or another expiry. */
        PUT,
        /** The key was deleted. */
        DELETE,
        /** The key's time ran out. */
        EXPIRE,
        /** The store deleted the key to make room. */
        EVICT,
        /** Every key is gone. */
        CLEAR
    }

    /** Returns what happened. */
    Kind kind();

    /** Returns the key, or null for a {@link Kind#CLEAR}. */
    @Nullable
    K key();

    /**
     * Returns the value of a {@link Kind#PUT}, and otherwise null. The watch of a prefix also gives puts without a value: those
     * of a collection, and changes to a part of a long string that has gone since. The watch of a map leaves them out.
     */
    @Nullable
    V value();

    /** Returns what a put's key holds: {@code string}, {@code hash}, {@code list}, {@code set}, {@code zset} or {@code stream}. */
    Optional<String> type();

    /** Returns the version of the write, which is the same on every member of a cluster. */
    long version();

    /** Returns when a put's key expires, if it does. */
    Optional<Instant> expiresAt();

    /**
     * Returns false if the next change was committed together with this one. A lone write is a transaction of its own, and a
     * cluster may commit several transactions as one.
     */
    boolean endsTransaction();
}
