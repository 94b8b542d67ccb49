package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Changes to a hash index, in order, outside the heap. Each is two numbers, from their top bits:
 *
 * <pre>
 * [tag:22][zero:5][old address:37]   [zero:14][home:13][new address:37]
 * </pre>
 *
 * An insert has no old address and a removal no new one: they have 0, where no record lies.
 */
final class SlotChanges implements AutoCloseable {
    static final int CHANGE_BYTES = 2 * Long.BYTES;
    static final long NO_ADDRESS = 0;

    private static final int FIRST_BLOCK_BYTES = 64 << 10;
    /** Some seconds of writes at the full rate. */
    private static final int MAX_BLOCKS = 64;

    private final Disk disk;
    private final MemoryBlocks blocks = new MemoryBlocks();
    private int block;
    private int offset;
    private boolean overflowed;

    SlotChanges(Disk disk) {
        this.disk = disk;
    }

    static ByteBuffer put(ByteBuffer target, long hash, long oldAddress, long newAddress) {
        return target.putLong(HashIndex.tagBitsOf(hash) | oldAddress)
                .putLong((hash & (IndexPages.SLOTS - 1)) << HashIndex.ADDRESS_BITS | newAddress);
    }

    /** Never throws: a write must not fail for a checkpoint's sake. */
    void add(long hash, long oldAddress, long newAddress) {
        if (overflowed || (block == blocks.buffers().length && !grow())) {
            overflowed = true;
            return;
        }
        ByteBuffer buffer = put(blocks.buffers()[block].position(offset), hash, oldAddress, newAddress);
        offset = buffer.position();
        if (!buffer.hasRemaining()) {
            block++;
            offset = 0;
        }
    }

    private boolean grow() {
        try {
            if (block < MAX_BLOCKS) {
                blocks.add(disk.allocate(block == 0 ? FIRST_BLOCK_BYTES : MemoryBlocks.BLOCK_BYTES), false);
            }
            return block < MAX_BLOCKS;
        } catch (OutOfMemoryError | IllegalStateException noMemory) {
            return false;
        }
    }

    boolean hasOverflowed() {
        return overflowed;
    }

    /** Empties this. The pieces are good until the next {@link #add}. */
    List<ByteBuffer> take() {
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int i = 0; i < block || (i == block && offset > 0); i++) {
            ByteBuffer buffer = blocks.buffers()[i];
            pieces.add(buffer.slice(0, i == block ? offset : buffer.capacity()));
        }
        block = 0;
        offset = 0;
        return pieces;
    }

    /** Throws an {@link IllegalArgumentException} if they are not changes to this index. */
    static void apply(ByteBuffer changes, HashIndex index) {
        while (changes.hasRemaining()) {
            long before = changes.getLong();
            long after = changes.getLong();
            long hash = HashIndex.tagBitsOf(before) | after >>> HashIndex.ADDRESS_BITS;
            if (HashIndex.addressOf(before) == NO_ADDRESS) {
                index.insert(hash, HashIndex.addressOf(after));
                continue;
            }
            long slot = index.find(hash, HashIndex.addressOf(before));
            if (slot == NONE) {
                throw new IllegalArgumentException("a change to a slot that is not there");
            } else if (HashIndex.addressOf(after) == NO_ADDRESS) {
                index.remove(slot);
            } else {
                index.setAddress(slot, HashIndex.addressOf(after));
            }
        }
    }

    @Override
    public void close() {
        blocks.close();
    }
}
