package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.CacheLineLoader;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;

/** The index's memory: 8-byte slots outside the heap, numbered straight through, handed out a page at a time. */
final class IndexPages implements AutoCloseable {
    static final int SLOT_BITS = 13;
    static final int SLOTS = 1 << SLOT_BITS;
    static final int PAGE_BYTES = SLOTS * Long.BYTES;

    private static final int CHUNK_PAGE_BITS = 6;
    private static final int CHUNK_SLOT_BITS = CHUNK_PAGE_BITS + SLOT_BITS;
    private static final int CHUNK_BYTES = MemoryBlocks.BLOCK_BYTES;

    private final Disk disk;
    final MemoryBlocks blocks;
    private ByteBuffer[] chunks;
    private int count;

    IndexPages(Disk disk) {
        this(disk, new MemoryBlocks(), 0);
        blocks.add(disk.allocate(PAGE_BYTES), false);
        chunks = blocks.buffers();
    }

    /** Takes over blocks that hold so many pages. */
    IndexPages(Disk disk, MemoryBlocks blocks, int count) {
        this.disk = disk;
        this.blocks = blocks;
        this.count = count;
        chunks = blocks.buffers();
    }

    static long slot(int page, int indexInPage) {
        return (long) page << SLOT_BITS | (indexInPage & (SLOTS - 1));
    }

    static int pageOf(long slot) {
        return (int) (slot >>> SLOT_BITS);
    }

    long get(long slot) {
        return chunks[(int) (slot >>> CHUNK_SLOT_BITS)].getLong(offsetInChunk(slot));
    }

    void set(long slot, long value) {
        chunks[(int) (slot >>> CHUNK_SLOT_BITS)].putLong(offsetInChunk(slot), value);
    }

    void startLoading(CacheLineLoader loader, int bytesEach) {
        loader.start(chunks, bytesEach);
    }

    void addTo(CacheLineLoader loader, long slot) {
        loader.add((int) (slot >>> CHUNK_SLOT_BITS), offsetInChunk(slot), CHUNK_BYTES);
    }

    private static int offsetInChunk(long slot) {
        return ((int) slot << 3) & (CHUNK_BYTES - 1);
    }

    int count() {
        return count;
    }

    void copy(int page, ByteBuffer target) {
        target.put(chunks[page >>> CHUNK_PAGE_BITS].slice(offsetInChunk(slot(page, 0)), PAGE_BYTES));
    }

    /** Returns the number of a new, empty page. */
    int add() {
        int chunk = count >>> CHUNK_PAGE_BITS;
        if (chunk == chunks.length) {
            blocks.add(disk.allocate(CHUNK_BYTES), false);
            chunks = blocks.buffers();
        } else if (chunk == 0 && count * PAGE_BYTES == chunks[0].capacity()) {
            // The first chunk starts small, so that a small store is.
            blocks.move(0, disk.allocate(Math.min(CHUNK_BYTES, 4 * chunks[0].capacity())))
                    .close();
        }
        return count++;
    }

    @Override
    public void close() {
        blocks.close();
    }
}
