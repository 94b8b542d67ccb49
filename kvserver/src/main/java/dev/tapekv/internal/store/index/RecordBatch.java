package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;

/** Consecutive records with their hashes, so that a walk along the log overlaps its misses in the index. */
public final class RecordBatch {
    private final LiveRecords records;
    private final Entry[] entries = new Entry[PrefetchKeys.CAPACITY];
    private final long[] hashes = new long[PrefetchKeys.CAPACITY];
    private final long[] slots = new long[PrefetchKeys.CAPACITY];
    private final CacheWarmer warmer = new CacheWarmer();
    private int count;

    public RecordBatch(LiveRecords records) {
        this.records = records;
        Arrays.setAll(entries, i -> new Entry());
    }

    /** The entry to load next; it joins the batch with {@link #keep}. */
    public Entry spare() {
        return entries[count];
    }

    public void keep() {
        hashes[count] = records.hashOf(entries[count]);
        count++;
    }

    public boolean isFull() {
        return count == entries.length;
    }

    public int count() {
        return count;
    }

    public Entry entry(int index) {
        return entries[index];
    }

    public long hash(int index) {
        return hashes[index];
    }

    public void warmSlots() {
        warmer.slots(records, hashes, count);
    }

    /** With the records that these would replace. */
    public void warmSlotsAndRecords() {
        warmer.slotsAndRecords(records, hashes, slots, count, false);
    }

    public void clear() {
        count = 0;
    }
}
