package dev.tapekv.internal.store.order;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A B+tree of keys, sorted as unsigned bytes, each with its expiry. An inner node knows how many keys each child holds,
 * and when the first of them expires. One thread changes it; any number may read it through a {@link TreeCursor} while
 * none does. If a change throws, for want of memory, the tree is fit only to be closed.
 */
public final class KeyTree implements AutoCloseable {
    /** Every node but the root has two entries or more. */
    static final int MAX_HEIGHT = 48;

    final NodePages pages;
    private int root = NodePages.NONE;
    private int height;
    private long earliestExpiry = Node.NEVER;

    private final Slice key = new Slice();
    private final Node sibling;
    private NodeBuilder builder;
    private NodeBuilder parentBuilder;

    /** By level: the node on the way to {@link #key}, and its index in its parent. */
    private final Node[] path = new Node[MAX_HEIGHT];

    private final int[] indexInParent = new int[MAX_HEIGHT];

    /** The builders refer to these pages until the change is done. */
    private final int[] replaced = new int[MAX_HEIGHT + 1];

    private int replacedCount;

    public KeyTree(Disk disk) {
        this(new NodePages(disk));
    }

    /** Takes over the blocks of a tree that was {@linkplain #describe described} so. */
    KeyTree(Disk disk, MemoryBlocks blocks, ByteBuffer description) {
        this(new NodePages(disk, blocks, BitSet.valueOf(takeBytes(description))));
        root = description.getInt();
        height = description.getInt();
        earliestExpiry = description.getLong();
    }

    private KeyTree(NodePages pages) {
        this.pages = pages;
        sibling = new Node(pages);
        builder = new NodeBuilder(pages, key);
        parentBuilder = new NodeBuilder(pages, key);
        Arrays.setAll(path, level -> new Node(pages));
    }

    /** {@code [bitmapBytes:4][bitmap of units in use][root:4][height:4][earliestExpiry:8]}, and so much room. */
    ByteBuffer describe(int moreBytes) {
        byte[] taken = pages.takenUnits().toByteArray();
        ByteBuffer description = Bytes.buffer(taken.length + 3 * Integer.BYTES + Long.BYTES + moreBytes);
        return description
                .putInt(taken.length)
                .put(taken)
                .putInt(root)
                .putInt(height)
                .putLong(earliestExpiry);
    }

    private static ByteBuffer takeBytes(ByteBuffer source) {
        int count = source.getInt();
        return source.position(source.position() + count).slice(source.position() - count, count);
    }

    int root() {
        return root;
    }

    /** 0 before the first key. */
    int height() {
        return height;
    }

    public boolean hasExpiredAt(long nowMillis) {
        return earliestExpiry <= nowMillis;
    }

    /** Adds a key, or changes its expiry, which may be {@link Node#NEVER}. */
    void put(byte[] bytes, int offset, int length, long expiry) {
        if (height == 0) {
            root = path[0].create(0, NodePages.UNIT_BYTES, bytes, 0).page();
            height = 1;
        }
        key.wrap(bytes, offset, length);
        Node leaf = descend();
        int index = leaf.search(bytes, offset, length);
        if (index >= 0) {
            long oldExpiry = leaf.expiry(index);
            if (oldExpiry == expiry) {
                return;
            }
            if (oldExpiry != Node.NEVER && expiry != Node.NEVER) {
                leaf.setExpiry(index, expiry);
                countRemoved(oldExpiry);
                countAdded(expiry);
                return;
            }
            leaf.remove(index);
            countRemoved(oldExpiry);
        }
        insert(leaf, index >= 0 ? index : ~index, expiry);
    }

    private void insert(Node leaf, int index, long expiry) {
        countAdded(expiry);
        if (leaf.accepts(key.array(), key.offset(), key.length(), expiry)) {
            leaf.insert(index, key.array(), key.offset(), key.length(), expiry);
            return;
        }
        builder.start(0);
        builder.add(leaf, 0, index);
        builder.addNewKey(expiry);
        builder.add(leaf, index, leaf.count());
        replace(indexInParent[0], 1);
    }

    void remove(byte[] bytes, int offset, int length) {
        if (height == 0) {
            return;
        }
        key.wrap(bytes, offset, length);
        Node leaf = descend();
        int index = leaf.search(bytes, offset, length);
        if (index < 0) {
            return;
        }
        long expiry = leaf.expiry(index);
        leaf.remove(index);
        countRemoved(expiry);
        for (int level = 0; level < height - 1 && path[level].isUnderfull(); level++) {
            mergeWithSibling(level);
            descend();
        }
    }

    /** Only nodes on this path are changed in place. */
    private Node descend() {
        Node node = path[height - 1].on(root);
        pages.beforeChange(root, node.pageBytes());
        for (int level = height - 2; level >= 0; level--) {
            indexInParent[level] = node.childIndex(key.array(), key.offset(), key.length(), indexInParent[level]);
            int child = node.child(indexInParent[level]);
            if (level == 0 && child != path[0].page()) {
                node.prefetch(child);
            }
            node = path[level].on(child);
            pages.beforeChange(child, node.pageBytes());
        }
        return node;
    }

    private void countAdded(long expiry) {
        for (int level = 0; level < height - 1; level++) {
            Node parent = path[level + 1];
            int index = indexInParent[level];
            parent.setKeyCount(index, parent.keyCount(index) + 1);
            if (expiry != Node.NEVER && expiry < parent.expiry(index)) {
                parent.setExpiry(index, expiry);
            }
        }
        earliestExpiry = Math.min(earliestExpiry, expiry);
    }

    /** Call it once the leaf no longer has that expiry. */
    private void countRemoved(long expiry) {
        for (int level = 0; level < height - 1; level++) {
            Node parent = path[level + 1];
            int index = indexInParent[level];
            parent.setKeyCount(index, parent.keyCount(index) - 1);
            if (expiry != Node.NEVER && expiry == parent.expiry(index)) {
                parent.setExpiry(index, path[level].earliestExpiry());
            }
        }
        if (expiry != Node.NEVER && expiry == earliestExpiry) {
            earliestExpiry = path[height - 1].earliestExpiry();
        }
    }

    /** The two become one node, or share their entries evenly if those are too many. */
    private void mergeWithSibling(int level) {
        Node parent = path[level + 1];
        int left = Math.max(0, indexInParent[level] - 1);
        builder.start(level);
        builder.add(sibling.on(parent.child(left)), 0, sibling.count());
        int leftCount = builder.count();
        builder.add(sibling.on(parent.child(left + 1)), 0, sibling.count());
        if (level > 0) {
            builder.takeKey(leftCount, parent, left + 1);
        }
        replace(left, 2);
    }

    /** Puts what the builder holds in place of some children of the path's node above it, and so on up as needed. */
    private void replace(int firstChild, int children) {
        int level = builder.level();
        boolean isRoot = level == height - 1;
        Node parent = path[level + 1];
        parentBuilder.start(level + 1);
        if (isRoot) {
            replaced[replacedCount++] = root;
            builder.write(parentBuilder);
            finishRoot();
            return;
        }
        for (int i = 0; i < children; i++) {
            replaced[replacedCount++] = parent.child(firstChild + i);
        }
        parentBuilder.add(parent, 0, firstChild);
        builder.write(parentBuilder);
        if (children == 1 && parentBuilder.replaceInPlace(parent, firstChild)) {
            freeReplaced();
            return;
        }
        parentBuilder.takeKey(firstChild, parent, firstChild);
        parentBuilder.add(parent, firstChild + children, parent.count());
        swapBuilders();
        replace(indexInParent[level + 1], 1);
    }

    /** Adds levels until one node is on top, and takes away any that has a single child. */
    private void finishRoot() {
        while (parentBuilder.count() > 1) {
            swapBuilders();
            parentBuilder.start(builder.level() + 1);
            builder.write(parentBuilder);
        }
        freeReplaced();
        Node top = sibling.on(parentBuilder.child(0));
        if (top.level() > 0 && top.count() == 1) {
            pages.free(top.page(), top.pageBytes());
            top.on(top.child(0));
        }
        root = top.page();
        height = top.level() + 1;
    }

    private void swapBuilders() {
        NodeBuilder done = builder;
        builder = parentBuilder;
        parentBuilder = done;
    }

    private void freeReplaced() {
        while (replacedCount > 0) {
            Node node = sibling.on(replaced[--replacedCount]);
            pages.free(node.page(), node.pageBytes());
        }
    }

    /** Removes those of the expired keys that pass a test. No other thread may be using the tree. */
    public void removeExpiredIf(long nowMillis, Predicate<Slice> test) {
        byte[] last = null;
        while (hasExpiredAt(nowMillis) && (last = nextExpired(root, last, nowMillis)) != null) {
            if (test.test(Slice.of(last))) {
                remove(last, 0, last.length);
            }
        }
    }

    /** The least expired key under a page that is greater than {@code after}, if that is given. */
    private byte @Nullable [] nextExpired(int page, byte @Nullable [] after, long nowMillis) {
        Node node = new Node(pages).on(page);
        int first = after == null ? 0 : node.childIndex(after, 0, after.length) + (node.level() == 0 ? 1 : 0);
        for (int i = first; i < node.count(); i++) {
            if (node.expiry(i) > nowMillis) {
                continue;
            }
            if (node.level() == 0) {
                byte[] found = new byte[node.keyBytes(i) + Node.KEY_SLACK_BYTES];
                return Arrays.copyOf(found, node.copyKey(i, found, 0));
            }
            byte[] found = nextExpired(node.child(i), i == first ? after : null, nowMillis);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** Gives back one chunk of memory if deletes have left enough free, and returns whether it did. */
    boolean shrink() {
        if (!pages.hasSpareChunk()) {
            return false;
        }
        int endPage = pages.firstPageOfLastChunk();
        Node top = path[height - 1].on(root);
        boolean moved = moveBelow(endPage, top);
        root = top.page();
        if (!moved || !moveChildrenBelow(endPage, top)) {
            return false;
        }
        pages.releaseLastChunk();
        return true;
    }

    private boolean moveChildrenBelow(int endPage, Node parent) {
        for (int i = 0; parent.level() > 0 && i < parent.count(); i++) {
            if (parent.level() == 1 && parent.child(i) < endPage) {
                continue; // Looking at every leaf would cost a cache miss each.
            }
            Node child = path[parent.level() - 1].on(parent.child(i));
            boolean moved = moveBelow(endPage, child);
            parent.setChild(i, child.page());
            if (!moved || !moveChildrenBelow(endPage, child)) {
                return false;
            }
        }
        return true;
    }

    private boolean moveBelow(int endPage, Node node) {
        if (node.page() < endPage) {
            return true;
        }
        int lower = pages.allocateBelow(endPage, node.pageBytes());
        if (lower != NodePages.NONE) {
            node.moveTo(lower);
        }
        return lower != NodePages.NONE;
    }

    @Override
    public void close() {
        pages.close();
    }
}
