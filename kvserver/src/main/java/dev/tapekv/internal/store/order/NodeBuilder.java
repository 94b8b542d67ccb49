package dev.tapekv.internal.store.order;

import dev.tapekv.internal.store.format.Slice;
import java.util.Arrays;

/**
 * Entries in order that are about to become one or more nodes of one level. Splits and merges are both this: gather,
 * then {@link #write}. Keys are not copied, only referred to, so their pages must stay until the whole change is done.
 */
final class NodeBuilder {
    /** So few entries share a page however long their keys are. One more can be halved, with two on each side. */
    private static final int ALWAYS_TOGETHER = 3;

    private final Node source;
    private final Node target;

    /** The one key that is on no page yet; its page is given as {@link NodePages#NONE}. */
    private final Slice newKey;

    private Item[] items = {};
    private int count;
    private int level;
    private byte[] key = new byte[64];
    private byte[] otherKey = new byte[64];

    /** Its key is the first {@code keyBytes} of the one at that page and index. */
    private static final class Item {
        int page;
        int index;
        int keyBytes;
        long expiry;
        int child;
        long keyCount;

        void referTo(int keyPage, int keyIndex, int length) {
            page = keyPage;
            index = keyIndex;
            keyBytes = length;
        }
    }

    NodeBuilder(NodePages pages, Slice newKey) {
        this.source = new Node(pages);
        this.target = new Node(pages);
        this.newKey = newKey;
    }

    void start(int newLevel) {
        level = newLevel;
        count = 0;
    }

    int level() {
        return level;
    }

    int count() {
        return count;
    }

    int child(int index) {
        return items[index].child;
    }

    void add(Node node, int from, int to) {
        for (int i = from; i < to; i++) {
            Item item = next();
            item.referTo(node.page(), i, level > 0 && i == 0 ? 0 : node.keyBytes(i));
            item.expiry = node.expiry(i);
            item.child = level > 0 ? node.child(i) : NodePages.NONE;
            item.keyCount = level > 0 ? node.keyCount(i) : 1;
        }
    }

    void addNewKey(long expiry) {
        Item item = next();
        item.referTo(NodePages.NONE, 0, newKey.length());
        item.expiry = expiry;
        item.keyCount = 1;
    }

    /** Gives an inner entry that had no key, for being the first of its node, the one that its parent has for it. */
    void takeKey(int index, Node parent, int indexInParent) {
        items[index].referTo(parent.page(), indexInParent, indexInParent == 0 ? 0 : parent.keyBytes(indexInParent));
    }

    private Item next() {
        if (count == items.length) {
            items = Arrays.copyOf(items, count + Node.MAX_COUNT / 2);
            for (int i = count; i < items.length; i++) {
                items[i] = new Item();
            }
        }
        return items[count++];
    }

    /** Writes the entries to new pages, and adds an entry for each page to {@code parent}, the first without a key. */
    void write(NodeBuilder parent) {
        write(0, count, parent);
    }

    /** Puts the entries from {@code index} on in place of the one that an inner node has there, if that is quick. */
    boolean replaceInPlace(Node node, int index) {
        if (count > index + 2) {
            return false;
        }
        if (count == index + 2) {
            Item added = items[index + 1];
            key = load(added, key);
            if (!node.accepts(key, 0, added.keyBytes, added.expiry)) {
                return false;
            }
            node.insert(index + 1, key, 0, added.keyBytes, added.expiry);
        }
        for (int i = index; i < count; i++) {
            node.setChild(i, items[i].child, items[i].keyCount, items[i].expiry);
        }
        return true;
    }

    private void write(int from, int to, NodeBuilder parent) {
        int firstKeyed = level > 0 ? from + 1 : from;
        int prefixBytes = firstKeyed < to ? commonBytes(items[firstKeyed], items[to - 1]) : 0;
        long bytes = Node.slotsOffset(prefixBytes);
        for (int i = from; i < to; i++) {
            bytes += Node.entryBytes(level, i < firstKeyed ? 0 : items[i].keyBytes - prefixBytes, items[i].expiry);
        }
        // Smaller pages would each repeat a long prefix.
        boolean fits = bytes <= Math.max(NodePages.UNIT_BYTES, 2L * prefixBytes) && to - from <= Node.MAX_COUNT;
        if (fits || to - from <= ALWAYS_TOGETHER) {
            target.create(level, (int) bytes, key, prefixBytes);
            fillTarget(from, to, parent.next());
        } else {
            write(from, (from + to) >>> 1, parent);
            write((from + to) >>> 1, to, parent);
        }
    }

    private void fillTarget(int from, int to, Item inParent) {
        inParent.child = target.page();
        inParent.keyCount = 0;
        inParent.expiry = Node.NEVER;
        for (int i = from; i < to; i++) {
            Item item = items[i];
            key = load(item, key);
            target.insert(i - from, key, 0, level > 0 && i == from ? 0 : item.keyBytes, item.expiry);
            if (level > 0) {
                target.setChild(i - from, item.child, item.keyCount, item.expiry);
            }
            inParent.keyCount += item.keyCount;
            inParent.expiry = Math.min(inParent.expiry, item.expiry);
        }
        if (from == 0) {
            inParent.referTo(NodePages.NONE, 0, 0);
        } else {
            Item first = items[from];
            // Between leaves, as little of the key as tells it from the one before.
            inParent.referTo(
                    first.page, first.index, level > 0 ? first.keyBytes : commonBytes(items[from - 1], first) + 1);
        }
    }

    /** Leaves the first one's key in {@link #key}. */
    private int commonBytes(Item one, Item other) {
        key = load(one, key);
        otherKey = load(other, otherKey);
        int mismatch = Arrays.mismatch(key, 0, one.keyBytes, otherKey, 0, other.keyBytes);
        return mismatch < 0 ? one.keyBytes : mismatch;
    }

    /** Returns {@code buffer}, or a larger one, with the item's key at its start. */
    private byte[] load(Item item, byte[] buffer) {
        if (item.keyBytes == 0) {
            return buffer;
        }
        boolean isNew = item.page == NodePages.NONE;
        int neededBytes = (isNew ? item.keyBytes : source.on(item.page).keyBytes(item.index)) + Node.KEY_SLACK_BYTES;
        byte[] loaded = buffer.length < neededBytes ? new byte[2 * neededBytes] : buffer;
        if (isNew) {
            System.arraycopy(newKey.array(), newKey.offset(), loaded, 0, item.keyBytes);
        } else {
            source.copyKey(item.index, loaded, 0);
        }
        return loaded;
    }
}
