package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.PrefetchKeys.CAPACITY;

import dev.tapekv.internal.store.format.Slice;

/**
 * Puts that are in the log and not yet in the index. Entering one costs two cache misses, one after the other; entering
 * many together costs little more. Whoever is about to use the index enters them first, under the write lock.
 */
public final class PendingIndexUpdates {
    /** The put of a longer key does not wait here. */
    public static final int MAX_KEY_BYTES = 256;

    private final LiveRecords records;
    private final CacheWarmer warmer = new CacheWarmer();
    private final long[] hashes = new long[CAPACITY];
    private final long[] slots = new long[CAPACITY];
    private final long[] positions = new long[CAPACITY];
    private final long[] shapes = new long[CAPACITY];

    /** One after the other. Reading them back from the log would fault its pages into a second mapping. */
    private final byte[] keys = new byte[CAPACITY * MAX_KEY_BYTES];

    private final int[] keyOffsets = new int[CAPACITY + 1];
    private final Slice key = new Slice();
    private int count;

    public PendingIndexUpdates(LiveRecords records) {
        this.records = records;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    /** For a put that does not expire. */
    public void add(Slice putKey, long position, long shape) {
        hashes[count] = records.hash(putKey);
        positions[count] = position;
        shapes[count] = shape;
        System.arraycopy(putKey.array(), putKey.offset(), keys, keyOffsets[count], putKey.length());
        keyOffsets[count + 1] = keyOffsets[count] + putKey.length();
        if (++count == CAPACITY) {
            enter();
        }
    }

    public void enter() {
        warmer.slotsAndRecords(records, hashes, slots, count, false);
        for (int i = 0; i < count; i++) {
            key.wrap(keys, keyOffsets[i], keyOffsets[i + 1] - keyOffsets[i]).inSpace(LiveRecords.spaceOf(hashes[i]));
            key.setLikelySlot(slots[i]);
            records.link(hashes[i], records.slotOf(key, hashes[i]), positions[i], shapes[i], key, 0);
        }
        count = 0; // Only on success: reads must fail rather than miss a put, and entering twice is harmless.
    }
}
