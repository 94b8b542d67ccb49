package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.order.TreeCursor;

/** The keys of a range, taken from the tree a batch at a time, so that looking their records up overlaps the misses. */
public final class RangeReader {
    private static final int USUAL_KEY_BYTES = 24;
    /** A batch of long keys ends early. */
    private static final int MAX_BATCH_BYTES = 16 << 10;

    private final LiveRecords records;
    private final TreeCursor cursor;
    private final CacheWarmer warmer = new CacheWarmer();
    private final Slice key = new Slice();
    private final int[] offsets;
    private final long[] hashes;
    private final long[] slots;
    private byte[] keys;
    private int expected;
    private int count;
    private int shown;

    /** Fetches no more than the {@code expected} number of records unless more keys are taken. */
    public RangeReader(LiveRecords records, int space, TreeCursor cursor, int expected) {
        this.records = records;
        key.inSpace(space);
        this.cursor = cursor;
        this.expected = expected;
        int capacity = Math.max(1, Math.min(expected, PrefetchKeys.CAPACITY));
        offsets = new int[capacity + 1];
        hashes = new long[capacity];
        slots = new long[capacity];
        keys = new byte[(capacity + 1) * USUAL_KEY_BYTES];
    }

    /** Moves to the next key, and returns false if the range has no more. */
    public boolean next() {
        if (shown == count && !fetch()) {
            return false;
        }
        keyAt(shown).setLikelySlot(slots[shown++]);
        return true;
    }

    /** Good until the next call of {@link #next}. */
    public Slice key() {
        return key;
    }

    private Slice keyAt(int index) {
        return key.wrap(keys, offsets[index], offsets[index + 1] - offsets[index]);
    }

    private boolean fetch() {
        int wanted = expected > 0 ? Math.min(expected, hashes.length) : hashes.length;
        shown = 0;
        for (count = 0; count < wanted && offsets[count] < MAX_BATCH_BYTES && cursor.next(); count++) {
            keys = cursor.withRoomForKey(keys, offsets[count]);
            offsets[count + 1] = offsets[count] + cursor.copyKey(keys, offsets[count]);
            hashes[count] = records.hash(keyAt(count));
        }
        expected -= count;
        warmer.slotsAndRecords(records, hashes, slots, count, true);
        return count > 0;
    }
}
