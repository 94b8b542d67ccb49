package dev.tapekv.internal.store.order;

import dev.tapekv.internal.store.format.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks or counts the keys of a range that have not expired, while the tree does not change. {@code from} is inclusive
 * and {@code to} exclusive, in either direction.
 */
public final class TreeCursor {
    private final KeyTree tree;
    private final long nowMillis;
    private final Node leaf;
    private final Node inner;
    private final int step;

    /** By level: the page that the cursor is in, and its index there. */
    private final int[] pages;

    private final int[] indexes;

    /** Where the walk stops: the first place in its direction that is not in the range. */
    private int stopPage = NodePages.NONE;

    private int stopIndex;
    private boolean finished;

    public TreeCursor(KeyTree tree, Slice from, @Nullable Slice to, boolean reverse, long nowMillis) {
        this.tree = tree;
        this.nowMillis = nowMillis;
        leaf = new Node(tree.pages);
        inner = new Node(tree.pages);
        step = reverse ? -1 : 1;
        pages = new int[tree.height()];
        indexes = new int[tree.height()];
        finished = isEmpty(tree, from, to);
        if (finished) {
            return;
        }
        Slice stop = reverse ? from : to;
        if (stop != null) {
            seek(stop);
            stopPage = pages[0];
            stopIndex = reverse ? indexes[0] - 1 : indexes[0];
        }
        seek(reverse ? to : from);
        indexes[0] -= reverse ? 0 : 1;
    }

    /** A cursor that starts after the first {@code skip} keys of its direction, which takes as long as a count. */
    public static TreeCursor skipping(
            KeyTree tree, Slice from, @Nullable Slice to, boolean reverse, long skip, long nowMillis) {
        TreeCursor cursor = new TreeCursor(tree, from, to, reverse, nowMillis);
        if (skip > 0 && !cursor.finished) {
            long first = count(tree.pages, tree.root(), null, from, nowMillis);
            long end = count(tree.pages, tree.root(), null, to, nowMillis);
            cursor.finished = skip >= end - first;
            if (!cursor.finished) {
                cursor.seekRank(reverse ? end - 1 - skip : first + skip);
                cursor.indexes[0] -= cursor.step;
            }
        }
        return cursor;
    }

    /** Goes to the key that has so many before it in the whole tree. There must be one. */
    private void seekRank(long rank) {
        long left = rank;
        int page = tree.root();
        for (int level = pages.length - 1; level >= 0; level--) {
            Node node = (level == 0 ? leaf : inner).on(page);
            int index = 0;
            for (long keys; (keys = keysUnder(node, index)) <= left; index++) {
                left -= keys;
            }
            pages[level] = page;
            indexes[level] = index;
            page = level == 0 ? page : node.child(index);
        }
    }

    private long keysUnder(Node node, int index) {
        boolean noneExpired = node.expiry(index) > nowMillis;
        if (node.level() == 0) {
            return noneExpired ? 1 : 0;
        }
        return noneExpired ? node.keyCount(index) : count(tree.pages, node.child(index), null, null, nowMillis);
    }

    private static boolean isEmpty(KeyTree tree, Slice from, @Nullable Slice to) {
        return tree.height() == 0 || (to != null && !from.isBefore(to));
    }

    /** Goes to the first key that is not less, which may be one past the end of its leaf. Null is past every key. */
    private void seek(@Nullable Slice key) {
        int page = tree.root();
        for (int level = pages.length - 1; level > 0; level--) {
            pages[level] = page;
            indexes[level] = childIndex(inner.on(page), key);
            page = inner.child(indexes[level]);
        }
        pages[0] = page;
        leaf.prefetch(page);
        indexes[0] = ceilingIndex(leaf.on(page), key);
    }

    private static int childIndex(Node node, @Nullable Slice key) {
        return key == null ? node.count() - 1 : node.childIndex(key.array(), key.offset(), key.length());
    }

    private static int ceilingIndex(Node node, @Nullable Slice key) {
        int found = key == null ? node.count() : node.search(key.array(), key.offset(), key.length());
        return found >= 0 ? found : ~found;
    }

    /** Moves to the next key, and returns false if the range has no more. */
    public boolean next() {
        while (!finished) {
            int index = indexes[0] += step;
            if (index == stopIndex && pages[0] == stopPage) {
                finished = true;
            } else if (index < 0 || index >= leaf.count()) {
                finished = !enterNextLeaf();
            } else if (leaf.expiry(index) > nowMillis) {
                return true;
            }
        }
        return false;
    }

    private boolean enterNextLeaf() {
        int level = 1;
        for (; level < pages.length; level++) {
            indexes[level] += step;
            if (indexes[level] >= 0 && indexes[level] < inner.on(pages[level]).count()) {
                break;
            }
        }
        if (level == pages.length) {
            return false;
        }
        for (; level > 1; level--) {
            pages[level - 1] = inner.child(indexes[level]);
            inner.on(pages[level - 1]);
            indexes[level - 1] = step > 0 ? 0 : inner.count() - 1;
        }
        pages[0] = inner.child(indexes[1]);
        leaf.prefetch(pages[0]);
        leaf.on(pages[0]);
        indexes[0] = step > 0 ? -1 : leaf.count();
        return true;
    }

    /** Returns the array, or a longer copy of it, with the room at that offset that {@link #copyKey} needs. */
    public byte[] withRoomForKey(byte[] target, int offset) {
        int neededBytes = offset + leaf.keyBytes(indexes[0]) + Node.KEY_SLACK_BYTES;
        return neededBytes <= target.length ? target : Arrays.copyOf(target, 2 * neededBytes);
    }

    /** Returns the key's length. */
    public int copyKey(byte[] target, int offset) {
        return leaf.copyKey(indexes[0], target, offset);
    }

    /** Looks at two paths from the root, and into the nodes of the range that hold an expired key. */
    public static long count(KeyTree tree, Slice from, @Nullable Slice to, long nowMillis) {
        return isEmpty(tree, from, to) ? 0 : count(tree.pages, tree.root(), from, to, nowMillis);
    }

    private static long count(NodePages pages, int page, @Nullable Slice from, @Nullable Slice to, long nowMillis) {
        Node node = new Node(pages).on(page);
        long count = 0;
        if (node.level() == 0) {
            for (int i = from == null ? 0 : ceilingIndex(node, from), end = ceilingIndex(node, to); i < end; i++) {
                count += node.expiry(i) > nowMillis ? 1 : 0;
            }
            return count;
        }
        int first = from == null ? 0 : childIndex(node, from);
        int last = childIndex(node, to);
        for (int i = first; i <= last; i++) {
            Slice childFrom = i == first ? from : null;
            Slice childTo = i == last ? to : null;
            boolean isWhole = childFrom == null && childTo == null && node.expiry(i) > nowMillis;
            count += isWhole ? node.keyCount(i) : count(pages, node.child(i), childFrom, childTo, nowMillis);
        }
        return count;
    }
}
