package dev.tapekv.internal.store.index;

/** Finds the slots of many records whose positions are known, with the cache misses overlapping. For one thread. */
public final class SlotFinder {
    private final LiveRecords records;
    private final CacheWarmer warmer = new CacheWarmer();
    private final long[] group = new long[PrefetchKeys.CAPACITY];

    public SlotFinder(LiveRecords records) {
        this.records = records;
    }

    /** Fills {@code slots} as {@link LiveRecords#slotAt} would. */
    public void find(long[] hashes, long[] positions, int count, long[] slots) {
        for (int from = 0; from < count; from += group.length) {
            int size = Math.min(group.length, count - from);
            System.arraycopy(hashes, from, group, 0, size);
            warmer.slots(records, group, size);
            for (int i = from; i < from + size; i++) {
                slots[i] = records.slotAt(hashes[i], positions[i]);
            }
        }
    }
}
