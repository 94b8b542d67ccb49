package dev.tapekv.internal.store.order;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The tree's memory: pages of 4 KiB, or a power of two up to 256 KiB for long keys, numbered by their first 4 KiB. The
 * lowest free page is handed out first, so that the last chunk is the one to fall empty.
 */
final class NodePages implements AutoCloseable {
    static final int UNIT_SHIFT = 12;
    static final int UNIT_BYTES = 1 << UNIT_SHIFT;
    static final int MAX_PAGE_BYTES = UNIT_BYTES * Long.SIZE;
    static final int NONE = -1;

    private static final int CHUNK_SHIFT = 10;
    private static final int CHUNK_UNITS = 1 << CHUNK_SHIFT;
    private static final int CHUNK_WORDS = CHUNK_UNITS / Long.SIZE;

    private final Disk disk;
    private final List<Mapping> blocks = new ArrayList<>();
    private ByteBuffer[] chunks = {};

    /** A bit for each unit. No page spans two words. */
    private long[] taken = {};

    private int firstOpenWord;
    private long usedBytes;
    private long allocatedBytes;

    NodePages(Disk disk) {
        this.disk = disk;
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
        int page = allocateBelow(Integer.MAX_VALUE, pageBytes);
        while (page == NONE) {
            addChunk();
            page = allocateBelow(Integer.MAX_VALUE, pageBytes);
        }
        return page;
    }

    /** Returns {@link #NONE} if there is no such room. */
    int allocateBelow(int endPage, int pageBytes) {
        int units = pageBytes >>> UNIT_SHIFT;
        long mask = maskOf(pageBytes);
        while (firstOpenWord < taken.length && taken[firstOpenWord] == -1) {
            firstOpenWord++;
        }
        for (int word = firstOpenWord; word < Math.min(taken.length, endPage / Long.SIZE); word++) {
            for (int bit = Long.numberOfTrailingZeros(~taken[word]) & -units; bit < Long.SIZE; bit += units) {
                if ((taken[word] & mask << bit) == 0) {
                    taken[word] |= mask << bit;
                    usedBytes += pageBytes;
                    return word * Long.SIZE + bit;
                }
            }
        }
        return NONE;
    }

    void free(int page, int pageBytes) {
        taken[page / Long.SIZE] &= ~(maskOf(pageBytes) << (page % Long.SIZE));
        firstOpenWord = Math.min(firstOpenWord, page / Long.SIZE);
        usedBytes -= pageBytes;
    }

    private static long maskOf(int pageBytes) {
        return -1L >>> (Long.SIZE - (pageBytes >>> UNIT_SHIFT));
    }

    private void addChunk() {
        int number = chunks.length;
        ByteBuffer[] moreChunks = Arrays.copyOf(chunks, number + 1);
        long[] moreTaken = Arrays.copyOf(taken, (number + 1) * CHUNK_WORDS);
        // The first chunk is one word's worth, so that a small store's tree is small.
        Mapping block = disk.allocate(number == 0 ? MAX_PAGE_BYTES : CHUNK_UNITS * UNIT_BYTES);
        blocks.add(block);
        moreChunks[number] = block.buffer();
        if (number == 0) {
            Arrays.fill(moreTaken, 1, CHUNK_WORDS, -1);
        }
        chunks = moreChunks;
        taken = moreTaken;
        allocatedBytes += block.buffer().capacity();
    }

    /** Whether the pages in use would fit in the chunks before the last, with a fifth of those to spare. */
    boolean hasSpareChunk() {
        return chunks.length > 1 && usedBytes < (allocatedBytes - CHUNK_UNITS * UNIT_BYTES) / 5 * 4;
    }

    int firstPageOfLastChunk() {
        return (chunks.length - 1) << CHUNK_SHIFT;
    }

    /** No page of it may be in use. */
    void releaseLastChunk() {
        chunks = Arrays.copyOf(chunks, chunks.length - 1);
        taken = Arrays.copyOf(taken, chunks.length * CHUNK_WORDS);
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
