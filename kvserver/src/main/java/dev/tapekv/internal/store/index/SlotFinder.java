package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Spaces;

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
        int grouped = 0;
        int found = 0;
        for (int i = 0; i < count; i++) {
            // Parts alternate with their header, whose slot is warm from being written so often.
            if (grouped > 0 && isPart(hashes[i]) && !isPart(group[0])) {
                grouped = 0;
            }
            if (grouped == 0 || isPart(hashes[i]) == isPart(group[0])) {
                group[grouped++] = hashes[i];
            }
            if (grouped == group.length || i == count - 1) {
                warmer.slots(records, group, grouped);
                for (grouped = 0; found <= i; found++) {
                    slots[found] = records.slotAt(hashes[found], positions[found]);
                }
            }
        }
    }

    private static boolean isPart(long hash) {
        return HashIndex.spaceOfHash(hash) == Spaces.PARTS;
    }
}
