package dev.tapekv.internal.store.order;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The tree's memory: pages of 2 KiB, or a larger power of two, numbered by their first 2 KiB. The lowest free page is
 * handed out first, so that the last chunk is the one to fall empty.
 */
final class NodePages implements AutoCloseable {
    static final int UNIT_SHIFT = 11;
    static final int UNIT_BYTES = 1 << UNIT_SHIFT;
    /** It has room for the largest page, and is all that a small store's tree takes. */
    static final int FIRST_CHUNK_BYTES = 256 << 10;

    static final int NONE = -1;

    private static final int CHUNK_BYTES = 4 << 20;
    private static final int CHUNK_UNITS = CHUNK_BYTES / UNIT_BYTES;
    private static final int CHUNK_SHIFT = Integer.numberOfTrailingZeros(CHUNK_UNITS);

    private final Disk disk;
    private final List<Mapping> blocks = new ArrayList<>();
    private ByteBuffer[] chunks = {};

    /** A bit for each unit, also for those that the first chunk lacks. */
    private final BitSet taken = new BitSet();

    private int firstFree;
    private long usedBytes;
    private long allocatedBytes;

    NodePages(Disk disk) {
        this.disk = disk;
        taken.set(FIRST_CHUNK_BYTES / UNIT_BYTES, CHUNK_UNITS);
    }

    ByteBuffer chunkOf(int page) {
        return chunks[page >>> CHUNK_SHIFT];
    }

    static int offsetOf(int page) {
        return (page & (CHUNK_UNITS - 1)) << UNIT_SHIFT;
    }

    long allocatedBytes() {
        return allocatedBytes;
    }

    int allocate(int pageBytes) {
        int page;
        while ((page = allocateBelow(chunks.length << CHUNK_SHIFT, pageBytes)) == NONE) {
            addChunk();
        }
        return page;
    }

    /** Returns {@link #NONE} if there is no such room. */
    int allocateBelow(int endPage, int pageBytes) {
        int units = pageBytes >>> UNIT_SHIFT;
        firstFree = taken.nextClearBit(firstFree);
        for (int page = firstFree & -units; page < endPage; page = taken.nextClearBit(page + units) & -units) {
            if (isFree(page, units)) {
                taken.set(page, page + units);
                usedBytes += pageBytes;
                return page;
            }
        }
        return NONE;
    }

    private boolean isFree(int page, int units) {
        for (int unit = page; unit < page + units; unit++) {
            if (taken.get(unit)) {
                return false;
            }
        }
        return true;
    }

    void free(int page, int pageBytes) {
        taken.clear(page, page + (pageBytes >>> UNIT_SHIFT));
        firstFree = Math.min(firstFree, page);
        usedBytes -= pageBytes;
    }

    private void addChunk() {
        ByteBuffer[] more = Arrays.copyOf(chunks, chunks.length + 1);
        Mapping block = disk.allocate(chunks.length == 0 ? FIRST_CHUNK_BYTES : CHUNK_BYTES);
        blocks.add(block);
        more[chunks.length] = block.buffer();
        chunks = more;
        allocatedBytes += block.buffer().capacity();
    }

    /** Whether the pages in use would fit in the chunks before the last, with a fifth of those to spare. */
    boolean hasSpareChunk() {
        return chunks.length > 1 && usedBytes < (allocatedBytes - CHUNK_BYTES) / 5 * 4;
    }

    int firstPageOfLastChunk() {
        return (chunks.length - 1) << CHUNK_SHIFT;
    }

    /** No page of it may be in use. */
    void releaseLastChunk() {
        chunks = Arrays.copyOf(chunks, chunks.length - 1);
        Mapping block = blocks.remove(chunks.length);
        allocatedBytes -= block.buffer().capacity();
        block.close();
    }

    @Override
    public void close() {
        while (chunks.length > 0) {
            releaseLastChunk();
        }
    }
}
