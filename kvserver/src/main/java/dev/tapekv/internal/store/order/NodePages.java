package dev.tapekv.internal.store.order;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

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

    private static final int CHUNK_BYTES = MemoryBlocks.BLOCK_BYTES;
    static final int CHUNK_UNITS = CHUNK_BYTES / UNIT_BYTES;
    static final int CHUNK_SHIFT = Integer.numberOfTrailingZeros(CHUNK_UNITS);

    private final Disk disk;
    final MemoryBlocks blocks;
    private ByteBuffer[] chunks;

    /** Set while a checkpoint reads the pages. */
    @Nullable
    TreeSnapshot snapshot;

    /** A bit for each unit, also for those that the first chunk lacks. */
    private final BitSet taken;

    private int firstFree;
    private long usedBytes;
    private long allocatedBytes;

    NodePages(Disk disk) {
        this(disk, new MemoryBlocks(), new BitSet());
    }

    /** Takes over blocks in which these units are in use. */
    NodePages(Disk disk, MemoryBlocks blocks, BitSet takenUnits) {
        this.disk = disk;
        this.blocks = blocks;
        chunks = blocks.buffers();
        allocatedBytes = Arrays.stream(chunks).mapToLong(ByteBuffer::capacity).sum();
        usedBytes = (long) takenUnits.cardinality() << UNIT_SHIFT;
        taken = takenUnits;
        taken.set(FIRST_CHUNK_BYTES / UNIT_BYTES, CHUNK_UNITS);
    }

    static int capacityOf(int chunk) {
        return chunk == 0 ? FIRST_CHUNK_BYTES : CHUNK_BYTES;
    }

    BitSet takenUnits() {
        BitSet units = (BitSet) taken.clone();
        units.clear(FIRST_CHUNK_BYTES / UNIT_BYTES, CHUNK_UNITS);
        return units;
    }

    /** By chunk: all of it, but for the unused end of the last. */
    int[] bytesWorthSaving() {
        int[] bytes = Arrays.stream(chunks).mapToInt(ByteBuffer::capacity).toArray();
        if (bytes.length > 0) {
            int first = firstPageOfLastChunk();
            int lastTaken = taken.previousSetBit(first + (bytes[bytes.length - 1] >>> UNIT_SHIFT) - 1);
            bytes[bytes.length - 1] = Math.max(0, lastTaken + 1 - first) << UNIT_SHIFT;
        }
        return bytes;
    }

    /** Call it before changing a page that is not new. */
    void beforeChange(int page, int pageBytes) {
        if (snapshot != null) {
            snapshot.preserve(page, pageBytes);
        }
    }

    long usedBytes() {
        return usedBytes;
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
        beforeChange(page, pageBytes);
        taken.clear(page, page + (pageBytes >>> UNIT_SHIFT));
        firstFree = Math.min(firstFree, page);
        usedBytes -= pageBytes;
    }

    private void addChunk() {
        blocks.add(disk.allocate(capacityOf(chunks.length)), false);
        allocatedBytes += capacityOf(chunks.length);
        chunks = blocks.buffers();
    }

    /** Whether the pages in use would fit in the chunks before the last, with a fifth of those to spare, and may move. */
    boolean hasSpareChunk() {
        return snapshot == null && chunks.length > 1 && usedBytes < (allocatedBytes - CHUNK_BYTES) / 5 * 4;
    }

    int firstPageOfLastChunk() {
        return (chunks.length - 1) << CHUNK_SHIFT;
    }

    /** No page of it may be in use. */
    void releaseLastChunk() {
        blocks.removeLast();
        chunks = blocks.buffers();
        allocatedBytes -= capacityOf(chunks.length);
    }

    @Override
    public void close() {
        if (snapshot != null) {
            snapshot.close();
        }
        while (chunks.length > 0) {
            releaseLastChunk();
        }
    }
}
