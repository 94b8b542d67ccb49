package dev.tapekv.internal.store.access;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The store, while its lock is held: no write happens until {@link #close}. Only the thread that took it may use it,
 * briefly, and it must not take a second one meanwhile. Lookups allocate nothing.
 */
public interface ReadAccess extends AutoCloseable {
    long TOO_MANY = -1;

    /**
     * Fills {@code entry} if the key is present and has not expired. The chunks of a large string are read, and checked,
     * only when their bytes are asked for.
     *
     * @throws DamagedDataException if the key's record fails its checksum
     */
    boolean get(Slice key, Entry entry);

    /**
     * A {@link #get} that may leave the checksum of a large value for later. If {@link Entry#isUnchecked}, nothing in the
     * entry may be used or shown until a {@linkplain Entry#pin pin} of it has been read to its end.
     */
    boolean getUnchecked(Slice key, Entry entry);

    /**
     * Until this thread writes or calls {@link #forbidWaiting}, a record that must be read from the disk throws as a tree
     * that is not ready does. Returns false, with nothing to forbid, if all records are in memory.
     */
    default boolean allowWaiting() {
        return false;
    }

    default void forbidWaiting() {}

    /** Does work that can be run again, with {@link #allowWaiting}. */
    default <T> T waiting(Supplier<T> work) {
        boolean allowed = allowWaiting();
        try {
            return work.get();
        } finally {
            if (allowed) {
                forbidWaiting();
            }
        }
    }

    /** Pulls what lookups of these keys will touch into the CPU's cache, with the misses overlapping. Empties it. */
    void prefetch(PrefetchKeys keys);

    /**
     * Shows {@code visitor} about {@code count} entries, and returns the cursor to go on from. A scan starts and ends at
     * cursor 0, may repeat keys, and shows every key that was present throughout, across growth and restarts. Cursors
     * are below 2<sup>53</sup>; any number is safe to pass. The visitor must not write. Damaged records are passed over,
     * and counted in {@link Entry#damagedSkipped}.
     */
    long scan(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor);

    /** Of database 0. */
    default long scan(long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        return scan(0, cursor, count, entry, visitor);
    }

    /**
     * A {@link #scan}, with the same cursors, that leaves the values alone: only {@link Entry#key} may be used. It passes
     * over and counts only the records that are too damaged to name their keys.
     */
    long scanKeys(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor);

    /**
     * A {@link #scanKeys} of one range, which shows {@code count} keys or more at a time. Each call goes through the whole
     * range, so if that holds too much it returns {@link #TOO_MANY}, and what it has shown is to be ignored.
     */
    long scanRange(long cursor, int count, Slice from, @Nullable Slice to, Consumer<Slice> visitor);

    /**
     * Fills {@link Entry#key} with a key that {@code random} picks. It gives up soon, so false means only that there are
     * few keys or none among the expired ones and empty slots.
     */
    boolean sample(int space, long random, Entry entry);

    /**
     * How many keys a range holds, in logarithmic time. Keys sort as unsigned bytes; {@code from} is inclusive, and {@code
     * to} is exclusive, or null for no end. The range is in the space of {@code from}. No expired key counts.
     *
     * @throws DataNotReadyException like every method that takes a range
     */
    long count(Slice from, @Nullable Slice to);

    /**
     * Shows a range's keys in order, until {@code visitor} returns false, and returns whether it got to the end. The
     * visitor must not write, or keep the slice.
     */
    default boolean keys(Slice from, @Nullable Slice to, boolean reverse, Predicate<Slice> visitor) {
        return keys(from, to, reverse, 0, visitor);
    }

    /** Like {@link #keys}, without the first {@code skip} of them, which it passes in logarithmic time. */
    boolean keys(Slice from, @Nullable Slice to, boolean reverse, long skip, Predicate<Slice> visitor);

    /**
     * Like {@link #keys}, with the records, of which about {@code expected} are fetched ahead. Damaged ones are passed
     * over and counted in {@link Entry#damagedSkipped}, as are the {@link #unreadableKeys} at the end of the range.
     */
    boolean entries(
            Slice from, @Nullable Slice to, boolean reverse, int expected, Entry entry, Predicate<Entry> visitor);

    /**
     * How many keys any range may lack, because their records are too damaged to name them.
     *
     * @throws DataNotReadyException as reading a range does
     */
    long unreadableKeys(int space);

    /** The number of keys, expired ones that have not been swept yet included. */
    long size(int space);

    /** Of database 0. */
    default long size() {
        return size(0);
    }

    /** How many of those keys have an expiry. */
    long expiringKeys(int space);

    /** The store's time in epoch milliseconds. It stands still during a write access, and goes back only after a clock that has jumped, never bringing an expired key back. */
    long now();

    @Override
    void close();
}
