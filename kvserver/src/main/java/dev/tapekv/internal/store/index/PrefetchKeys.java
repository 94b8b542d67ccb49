package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Slice;

/**
 * Keys that are about to be looked up, for {@code ReadAccess.prefetch}. Sixteen cache misses in flight cost about as
 * much as four one after another. To be reused by one thread.
 */
public final class PrefetchKeys {
    public static final int CAPACITY = 32;

    private final Slice[] keys = new Slice[CAPACITY];
    private final long[] hashes = new long[CAPACITY];
    private final long[] slots = new long[CAPACITY];
    private final CacheWarmer warmer = new CacheWarmer();
    private int count;
    private boolean valuesWanted;

    /** The slice must stay as it is until the prefetch. Keys past the capacity are ignored. */
    public void add(Slice key) {
        valuesWanted = true;
        addForWrite(key);
    }

    /** For a key whose present value is unlikely to be read. */
    public void addForWrite(Slice key) {
        if (count < CAPACITY) {
            keys[count++] = key;
        }
    }

    public boolean isFull() {
        return count == CAPACITY;
    }

    public void run(LiveRecords records) {
        try {
            warm(records);
        } finally {
            count = 0;
            valuesWanted = false;
        }
    }

    private void warm(LiveRecords records) {
        if (count > 1 || (count == 1 && records.coldReads().mayBeNeeded())) {
            for (int i = 0; i < count; i++) {
                hashes[i] = records.hash(keys[i]);
            }
            warmer.slotsAndRecords(records, hashes, slots, count, valuesWanted);
            for (int i = 0; i < count; i++) {
                keys[i].setLikelySlot(slots[i]);
            }
        }
    }
}
