package dev.tapekv.internal.store.order;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;

/**
 * Changes on their way into the tree, each as {@code [expiry:8][keyBytes:4][key]} and padded to four bytes. They are
 * applied roughly in key order, so that neighbours share their cache misses; changes to one key keep the order in which
 * they were made.
 */
final class ChangeBatch {
    /** In place of an expiry. */
    static final long REMOVED = Long.MIN_VALUE;

    private static final int KEY_BYTES_OFFSET = Long.BYTES;
    private static final int KEY_OFFSET = KEY_BYTES_OFFSET + Integer.BYTES;
    private static final int ALIGNMENT = 4;

    /** Enough for a batch of 32 MiB. */
    private static final int OFFSET_BITS = 23;

    private static final int SORTED_BYTES = 5;
    /** Keys that are still alike after so many rounds of sorting stay as they came. */
    private static final int SORT_ROUNDS = 4;

    /** A batch of longer keys is full sooner. */
    private static final int USUAL_CHANGE_BYTES = 40;

    private static final int KEPT_BYTES = 512 << 10;
    private static final int PREFETCHED_CHANGES = 64;

    private byte[] changes = {};
    /** A few bytes of a key to sort by, above the offset of its change. */
    private long[] order = {};

    private int end;
    private int count;
    private int applied;

    /** Keeps the compiler from dropping loads whose values nobody needs. */
    @SuppressWarnings("UnusedVariable")
    private int sink;

    void add(Slice key, long expiry) {
        int next = end + changeBytes(key.length());
        if (next > changes.length) {
            changes = Arrays.copyOf(changes, next + next / 2);
        }
        Bytes.putLong(changes, end, expiry);
        Bytes.putInt(changes, end + KEY_BYTES_OFFSET, key.length());
        System.arraycopy(key.array(), key.offset(), changes, end + KEY_OFFSET, key.length());
        end = next;
        count++;
    }

    private static int changeBytes(int keyBytes) {
        return (int) Bytes.roundUp(KEY_OFFSET + keyBytes, ALIGNMENT);
    }

    int bytes() {
        return end;
    }

    /** With those that have been applied, which may well be applied again. */
    void copyTo(ByteBuffer target) {
        target.put(changes, 0, end);
    }

    /** Goes through the rest of a heap buffer that {@link #copyTo} has filled. */
    static void forEachIn(ByteBuffer copied, ObjLongConsumer<Slice> visitor) {
        Slice key = new Slice();
        for (int at = copied.position(); at < copied.limit(); at += changeBytes(key.length())) {
            key.wrap(copied.array(), copied.arrayOffset() + at + KEY_OFFSET, copied.getInt(at + KEY_BYTES_OFFSET));
            visitor.accept(key, copied.getLong(at));
        }
    }

    /** In changes of usual keys. */
    int weight() {
        return Math.max(count, end / USUAL_CHANGE_BYTES);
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
        for (int last = Math.min(count, applied + maxChanges); applied < last; applied++) {
            if (applied % PREFETCHED_CHANGES == 0) {
                prefetch();
            }
            int change = changeAt(applied);
            long expiry = Bytes.getLong(changes, change);
            if (expiry == REMOVED) {
                tree.remove(changes, change + KEY_OFFSET, keyBytes(change));
            } else {
                tree.put(changes, change + KEY_OFFSET, keyBytes(change), expiry);
            }
        }
        if (applied < count) {
            return false;
        }
        end = 0;
        count = 0;
        applied = 0;
        return true;
    }

    /** In key order the changes lie all over the batch, which is larger than the CPU's cache. */
    private void prefetch() {
        int sum = 0;
        for (int place = applied; place < Math.min(count, applied + PREFETCHED_CHANGES); place++) {
            int change = changeAt(place);
            sum += changes[change] + changes[Math.min(end, change + USUAL_CHANGE_BYTES) - 1];
        }
        sink = sum;
    }

    /** Gives back the heap that a burst of writes took. */
    void trimIfEmpty() {
        if (count == 0 && changes.length > KEPT_BYTES) {
            changes = new byte[0];
            order = new long[0];
        }
    }

    private int changeAt(int place) {
        return ((int) order[place] & ((1 << OFFSET_BITS) - 1)) * ALIGNMENT;
    }

    private int keyBytes(int change) {
        return Bytes.getInt(changes, change + KEY_BYTES_OFFSET);
    }

    private void sort() {
        if (order.length < count) {
            order = new long[count + count / 2];
        }
        for (int place = 0, change = 0; place < count; place++, change += changeBytes(keyBytes(change))) {
            order[place] = change / ALIGNMENT;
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
            for (int at = skipped, length = keyBytes(change); at < skipped + SORTED_BYTES; at++) {
                head = head << Byte.SIZE | (at < length ? changes[change + KEY_OFFSET + at] & 0xFF : 0);
            }
            order[place] = (head << OFFSET_BITS) | (change / ALIGNMENT);
        }
        Arrays.sort(order, from, to);
        for (int first = from, next = from; first < to; first = next) {
            while (next < to && order[next] >>> OFFSET_BITS == order[first] >>> OFFSET_BITS) {
                next++;
            }
            sort(first, next, skipped + SORTED_BYTES, rounds - 1);
        }
    }

    private int commonBytes(int from, int to, int alikeBytes) {
        int first = changeAt(from) + KEY_OFFSET;
        int common = keyBytes(changeAt(from));
        for (int place = from + 1; place < to && common > alikeBytes; place++) {
            int other = changeAt(place) + KEY_OFFSET;
            common = Math.min(common, keyBytes(changeAt(place)));
            int mismatch = Arrays.mismatch(changes, first, first + common, changes, other, other + common);
            common = mismatch < 0 ? common : mismatch;
        }
        return Math.max(common, alikeBytes);
    }
}
