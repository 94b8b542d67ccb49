package dev.tapekv.internal.store.access;

import java.util.HashMap;
import java.util.Map;

/**
 * Notices puts to one key, whoever makes them. Versions cannot tell that an absent key has been there in between; this
 * can. A put that is rolled back counts too. Any thread may call, and one must close it.
 */
public final class KeyWatch implements AutoCloseable {
    private final Registry registry;
    private final Tally tally;
    private final long putsAtStart;

    private KeyWatch(Registry registry, Tally tally) {
        this.registry = registry;
        this.tally = tally;
        putsAtStart = tally.puts;
    }

    public boolean sawPut() {
        synchronized (registry) {
            return tally.puts != putsAtStart;
        }
    }

    @Override
    public void close() {
        registry.remove(tally);
    }

    private static final class Tally {
        final long keyHash;
        int watchCount;
        long puts;

        Tally(long keyHash) {
            this.keyHash = keyHash;
        }
    }

    /** A store's open watches. */
    public static final class Registry {
        private static final int FILTER_SLOTS = 4096;

        /** Spares most puts the monitor and the map. They read it under the store's lock, which adding holds too. */
        private final int[] watchCounts = new int[FILTER_SLOTS];

        private final Map<Long, Tally> tallies = new HashMap<>();
        private boolean inUse;

        public synchronized KeyWatch add(long keyHash) {
            Tally tally = tallies.computeIfAbsent(keyHash, Tally::new);
            tally.watchCount++;
            watchCounts[slotOf(keyHash)]++;
            inUse = true;
            return new KeyWatch(this, tally);
        }

        boolean isInUse() {
            return inUse;
        }

        void notePut(long keyHash) {
            if (inUse && watchCounts[slotOf(keyHash)] > 0) {
                count(keyHash);
            }
        }

        private synchronized void count(long keyHash) {
            Tally tally = tallies.get(keyHash);
            if (tally != null) {
                tally.puts++;
            }
        }

        /** The store's contents are replaced, and nobody knows what was put meanwhile. */
        public synchronized void noteAllPut() {
            tallies.values().forEach(tally -> tally.puts++);
        }

        private synchronized void remove(Tally tally) {
            watchCounts[slotOf(tally.keyHash)]--;
            if (--tally.watchCount == 0) {
                tallies.remove(tally.keyHash);
            }
            inUse = !tallies.isEmpty();
        }

        private static int slotOf(long keyHash) {
            return Long.hashCode(keyHash) & (FILTER_SLOTS - 1);
        }
    }
}
