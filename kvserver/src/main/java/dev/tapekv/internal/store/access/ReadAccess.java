package dev.tapekv.internal.store.access;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import java.util.function.Consumer;

/**
 * The store, while its lock is held: no write happens until {@link #close}. Only the thread that took it may use it,
 * briefly, and it must not take a second one meanwhile. Lookups allocate nothing.
 */
public interface ReadAccess extends AutoCloseable {
    /**
     * Fills {@code entry} if the key is present and has not expired.
     *
     * @throws DamagedDataException if the key's record fails its checksum
     */
    boolean get(Slice key, Entry entry);

    /**
     * A {@link #get} that may leave the checksum of a large value for later. If {@link Entry#isUnchecked}, nothing in the
     * entry may be used or shown until a {@linkplain Entry#pin pin} of it has been read to its end.
     */
    boolean getUnchecked(Slice key, Entry entry);

    /** Pulls what lookups of these keys will touch into the CPU's cache, with the misses overlapping. Empties it. */
    void prefetch(PrefetchKeys keys);

    /**
     * Shows {@code visitor} about {@code count} entries, and returns the cursor to go on from. A scan starts and ends at
     * cursor 0, may repeat keys, and shows every key that was present throughout, across growth and restarts. Cursors
     * are below 2<sup>53</sup>; any number is safe to pass. The visitor must not write. Damaged records are passed over,
     * and counted in {@link Entry#damagedSkipped}.
     */
    long scan(long cursor, int count, Entry entry, Consumer<Entry> visitor);

    /** Fills {@code entry} with a key that {@code random} picks; false if there is none. */
    boolean sample(long random, Entry entry);

    /** The number of keys, expired ones that have not been swept yet included. */
    long size();

    /** The store's time in epoch milliseconds. It never goes backwards, and stands still during a write access. */
    long now();

    @Override
    void close();
}
