package dev.tapekv.internal.store.order;

import dev.tapekv.internal.store.format.Slice;
import java.util.Arrays;

/**
 * Changes on their way into the tree. They are applied roughly in key order, so that neighbours share their cache
 * misses; changes to one key keep the order in which they were made.
 */
final class ChangeBatch {
    /** In place of an expiry. */
    static final long REMOVED = Long.MIN_VALUE;

    private static final int INDEX_BITS = 20;
    private static final int SORTED_BYTES = 5;
    /** Keys that are still alike after so many rounds of sorting stay as they came. */
    private static final int SORT_ROUNDS = 4;

    private static final int INITIAL_CHANGES = 64;
    private static final int KEPT_CHANGES = 16 << 10;
    /** A batch of longer keys is full sooner. */
    private static final int USUAL_KEY_BYTES = 32;

    private byte[] keys = {};
    /** Where each key starts, and where the last one ends. */
    private int[] offsets = {};

    private long[] expiries = {};
    /** A few bytes of a key to sort by, above the change's index. */
    private long[] order = {};

    private int count;
    private int applied;

    ChangeBatch() {
        allocate();
    }

    private void allocate() {
        keys = new byte[INITIAL_CHANGES * USUAL_KEY_BYTES];
        offsets = new int[INITIAL_CHANGES + 1];
        expiries = new long[INITIAL_CHANGES];
        order = new long[INITIAL_CHANGES];
    }

    void add(Slice key, long expiry) {
        int offset = offsets[count];
        if (count == expiries.length) {
            offsets = Arrays.copyOf(offsets, 2 * count + 1);
            expiries = Arrays.copyOf(expiries, 2 * count);
        }
        if (key.length() > keys.length - offset) {
            keys = Arrays.copyOf(keys, Math.max(2 * keys.length, offset + key.length()));
        }
        System.arraycopy(key.array(), key.offset(), keys, offset, key.length());
        expiries[count++] = expiry;
        offsets[count] = offset + key.length();
    }

    /** In changes of usual keys. */
    int weight() {
        return Math.max(count, offsets[count] / USUAL_KEY_BYTES);
    }

    int unapplied() {
        return count - applied;
    }

    /** From 0 to 1. */
    double progress() {
        return (double) applied / count;
    }

    /** Applies some more, and returns whether that was all, in which case the batch is empty again. */
    boolean applyTo(KeyTree tree, int maxChanges) {
        if (applied == 0) {
            sort();
        }
        for (int end = Math.min(count, applied + maxChanges); applied < end; applied++) {
            int change = changeAt(applied);
            if (expiries[change] == REMOVED) {
                tree.remove(keys, offsets[change], lengthOf(change));
            } else {
                tree.put(keys, offsets[change], lengthOf(change), expiries[change]);
            }
        }
        if (applied < count) {
            return false;
        }
        count = 0;
        applied = 0;
        return true;
    }

    /** Gives back the heap that a burst of writes took. */
    void trimIfEmpty() {
        if (count == 0 && (expiries.length > KEPT_CHANGES || keys.length > KEPT_CHANGES * USUAL_KEY_BYTES)) {
            allocate();
        }
    }

    private int changeAt(int place) {
        return (int) order[place] & ((1 << INDEX_BITS) - 1);
    }

    private int lengthOf(int change) {
        return offsets[change + 1] - offsets[change];
    }

    private void sort() {
        if (order.length < count) {
            order = new long[expiries.length];
        }
        for (int i = 0; i < count; i++) {
            order[i] = i;
        }
        sort(0, count, 0, SORT_ROUNDS);
    }

    /** Sorts by the first few bytes in which these keys differ, and then each run that is alike in those. */
    private void sort(int from, int to, int alikeBytes, int rounds) {
        if (to - from < 8 || rounds == 0) {
            return;
        }
        int skipped = commonBytes(from, to, alikeBytes);
        for (int place = from; place < to; place++) {
            int change = changeAt(place);
            long head = 0;
            for (int at = offsets[change] + skipped, i = 0; i < SORTED_BYTES; i++) {
                head = head << Byte.SIZE | (at + i < offsets[change + 1] ? keys[at + i] & 0xFF : 0);
            }
            order[place] = head << INDEX_BITS | change;
        }
        Arrays.sort(order, from, to);
        for (int start = from, end = from; start < to; start = end) {
            while (end < to && order[end] >>> INDEX_BITS == order[start] >>> INDEX_BITS) {
                end++;
            }
            sort(start, end, skipped + SORTED_BYTES, rounds - 1);
        }
    }

    private int commonBytes(int from, int to, int alikeBytes) {
        int first = offsets[changeAt(from)];
        int common = lengthOf(changeAt(from));
        for (int place = from + 1; place < to && common > alikeBytes; place++) {
            int other = offsets[changeAt(place)];
            common = Math.min(common, lengthOf(changeAt(place)));
            int mismatch = Arrays.mismatch(keys, first, first + common, keys, other, other + common);
            common = mismatch < 0 ? common : mismatch;
        }
        return Math.max(common, alikeBytes);
    }
}
