package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static dev.tapekv.internal.store.index.HashIndex.TAG_BITS;
import static dev.tapekv.internal.store.index.IndexPages.PAGE_BYTES;
import static dev.tapekv.internal.store.index.IndexPages.SLOTS;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.order.KeyTree;
import dev.tapekv.internal.store.order.TrailingTree;
import dev.tapekv.internal.store.order.TreeCursor;
import dev.tapekv.internal.store.order.TreeSnapshot;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What a checkpoint does to a space's hash index and tree, other than {@linkplain IndexCapture capture} the former. */
public final class SavedIndexes {
    private SavedIndexes() {}

    /** Null unless the space has a tree that holds all its keys. */
    private static @Nullable TrailingTree wholeTree(HashIndex index) {
        OrderedIndex ordered = index.ordered;
        return ordered != null && ordered.isBuilt() && ordered.unreadableKeys() == 0 ? ordered.tree : null;
    }

    /** About what saving them all takes. Under the store's lock. */
    public static long bytesFor(LiveRecords records) {
        long bytes = 0;
        for (HashIndex index : records.usedIndexes()) {
            TrailingTree tree = wholeTree(index);
            bytes += IndexCapture.bytesFor(index) + (tree == null ? 0 : tree.snapshotBytes());
        }
        return bytes;
    }

    /** Null if there is no tree worth saving. Under the write lock. */
    public static @Nullable TreeSnapshot snapshotTree(HashIndex index) {
        TrailingTree tree = wholeTree(index);
        return tree == null ? null : tree.snapshot();
    }

    /**
     * Takes over the blocks that hold what a capture has read.
     *
     * @throws IllegalArgumentException if the table does not go with them
     */
    public static HashIndex restore(Disk disk, int space, MemoryBlocks blocks, ByteBuffer pageTable) {
        int count = pageTable.remaining() / IndexCapture.PAGE_ENTRY_BYTES;
        long bytes =
                Arrays.stream(blocks.buffers()).mapToLong(ByteBuffer::capacity).sum();
        HashIndex index = new HashIndex(new IndexPages(disk, blocks, count), space);
        int tag = 0;
        for (int page = 0; page < count; page++) {
            int depth = pageTable.getChar();
            if (depth > TAG_BITS || tag >= 1 << TAG_BITS || tag % (1 << (TAG_BITS - depth)) != 0) {
                break;
            }
            index.assign(page, tag, depth, pageTable.getChar());
            tag += 1 << (TAG_BITS - depth);
        }
        if (tag != 1 << TAG_BITS || pageTable.hasRemaining() || bytes < (long) count * PAGE_BYTES) {
            throw new IllegalArgumentException("the pages do not make an index");
        }
        return index;
    }

    /** Throws an {@link IllegalArgumentException} if they are not changes to this index. */
    public static void applyChanges(HashIndex index, ByteBuffer changes) {
        SlotChanges.apply(changes, index);
    }

    public static void restoreTree(Disk disk, HashIndex index, MemoryBlocks chunks, ByteBuffer description) {
        index.ordered = new OrderedIndex(TrailingTree.restore(disk, chunks, description), true);
    }

    /** Reads no record, so the keys stay in the tree until it is {@linkplain #pruneTree pruned}. */
    public static void removeSlots(HashIndex index, LongPredicate ofAddress) {
        long[] values = new long[SLOTS];
        ByteBuffer copy = Bytes.buffer(PAGE_BYTES);
        for (int page = 0; page < index.pages.count(); page++) {
            index.pages.copy(page, copy.clear());
            copy.flip().asLongBuffer().get(values);
            for (int at = 0; at < SLOTS; at++) {
                long address = HashIndex.addressOf(values[at]);
                // In this order: whether a slot is taken is a branch that cannot be predicted.
                if (ofAddress.test(address) && values[at] != 0) {
                    index.remove(index.find(index.hashOf(values[at], at), address));
                }
            }
        }
    }

    /**
     * After the replay that followed {@link #removeSlots}: takes the expired keys that did not come back out of the tree.
     * If it has other strays, nothing tells which they are, so it is left to be built again.
     */
    public static void pruneTree(LiveRecords records, HashIndex index, long nowMillis) {
        OrderedIndex ordered = index.ordered;
        if (ordered == null) {
            return;
        }
        KeyTree tree = current(ordered);
        if (tree != null && keysIn(tree) > index.size()) {
            tree.removeExpiredIf(nowMillis, key -> !isIndexed(records, key.inSpace(index.space)));
        }
        if (tree == null || keysIn(tree) != index.size()) {
            index.ordered = null;
            ordered.tree.close();
        }
    }

    private static boolean isIndexed(LiveRecords records, Slice key) {
        return records.slotOf(key, records.hash(key)) != NONE;
    }

    private static @Nullable KeyTree current(OrderedIndex ordered) {
        ordered.tree.catchUp();
        return ordered.tree.ifCurrent();
    }

    private static long keysIn(KeyTree tree) {
        return TreeCursor.count(tree, new Slice(), null, 0);
    }

    /** See {@link MemoryBlocks#moveOffFile}. Under the write lock. */
    public static @Nullable Mapping moveOffFile(LiveRecords records, Mapping target) {
        for (HashIndex index : records.usedIndexes()) {
            OrderedIndex ordered = index.ordered;
            Mapping left = index.pages.blocks.moveOffFile(target);
            left = left == null && ordered != null ? ordered.tree.moveOffFile(target) : left;
            if (left != null) {
                return left;
            }
        }
        return null;
    }
}
