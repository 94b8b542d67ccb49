package dev.tapekv.internal.store.support;

import dev.tapekv.internal.disk.Mapping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one index, outside the heap. Just after an open, some of its blocks are private mappings of a checkpoint.
 * Its owner keeps users of the buffers away from every change.
 */
public final class MemoryBlocks implements AutoCloseable {
    /** The size of all blocks but an index's first. */
    public static final int BLOCK_BYTES = 4 << 20;

    private final List<Mapping> blocks = new ArrayList<>();
    private final BitSet ofFile = new BitSet();
    private ByteBuffer[] buffers = {};

    /** Good until a block is added or removed. */
    public ByteBuffer[] buffers() {
        return buffers;
    }

    public synchronized void add(Mapping block, boolean isOfFile) {
        ofFile.set(blocks.size(), isOfFile);
        blocks.add(block);
        ByteBuffer[] more = Arrays.copyOf(buffers, blocks.size());
        more[buffers.length] = block.buffer();
        buffers = more;
    }

    public synchronized void removeLast() {
        buffers = Arrays.copyOf(buffers, blocks.size() - 1);
        ofFile.clear(buffers.length);
        blocks.remove(buffers.length).close();
    }

    /** Moves a block's contents to {@code target}, and returns the old block for the caller to close. */
    public synchronized Mapping move(int index, Mapping target) {
        buffers[index] = target.buffer().put(0, buffers[index], 0, buffers[index].capacity());
        ofFile.clear(index);
        return blocks.set(index, target);
    }

    /** {@linkplain #move Moves} a block that is mapped from a checkpoint; null if none is. */
    public synchronized @Nullable Mapping moveOffFile(Mapping target) {
        return ofFile.isEmpty() ? null : move(ofFile.nextSetBit(0), target);
    }

    @Override
    public synchronized void close() {
        blocks.forEach(Mapping::close);
        blocks.clear();
        ofFile.clear();
    }
}
