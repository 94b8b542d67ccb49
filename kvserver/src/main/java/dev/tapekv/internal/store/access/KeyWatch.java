package dev.tapekv.internal.store.access;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notices puts to one key, whoever makes them. Versions cannot tell that an absent key has been there in between; this
 * can. A put that is rolled back counts too. Any thread may call, and one must close it.
 */
public final class KeyWatch implements AutoCloseable {
    private final Registry registry;
    private final Tally tally;
    private final long putsAtStart;
    private @Nullable Runnable listener;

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

    /**
     * Has a task run whenever the key may have been put or deleted, and when this watch {@linkplain #isObsolete becomes
     * obsolete}. It runs in the middle of the write, so it must be quick, and leave the store alone.
     */
    public void onChange(Runnable task) {
        synchronized (registry) {
            listener = task;
            tally.listeners.add(task);
        }
    }

    /** Whether the store's contents have been replaced, after which this watch sees nothing more. */
    public boolean isObsolete() {
        return registry.obsolete;
    }

    @Override
    public void close() {
        registry.remove(tally, listener);
    }

    private static final class Tally {
        final long keyHash;
        final List<Runnable> listeners = new ArrayList<>(0);
        int watchCount;
        long puts;

        Tally(long keyHash) {
            this.keyHash = keyHash;
        }

        void count(int putCount) {
            puts += putCount;
            for (int i = 0; i < listeners.size(); i++) {
                listeners.get(i).run();
            }
        }
    }

    /** A store's open watches. */
    public static final class Registry {
        private static final int FILTER_SLOTS = 4096;

        /** Spares most puts the monitor and the map. They read it under the store's lock, which adding holds too. */
        private final int[] watchCounts = new int[FILTER_SLOTS];

        private final Map<Long, Tally> tallies = new HashMap<>();
        private boolean inUse;
        private volatile boolean obsolete;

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
                count(keyHash, 1);
            }
        }

        void noteDelete(long keyHash) {
            if (inUse && watchCounts[slotOf(keyHash)] > 0) {
                count(keyHash, 0);
            }
        }

        synchronized void noteClear() {
            tallies.values().forEach(tally -> tally.count(0));
        }

        private synchronized void count(long keyHash, int putCount) {
            Tally tally = tallies.get(keyHash);
            if (tally != null) {
                tally.count(putCount);
            }
        }

        /** The store's contents are replaced, and nobody knows what was put meanwhile. */
        public synchronized void noteAllPut() {
            obsolete = true;
            tallies.values().forEach(tally -> tally.count(1));
        }

        private synchronized void remove(Tally tally, @Nullable Runnable listener) {
            tally.listeners.remove(listener);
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
