package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.CacheLineLoader;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The index's memory: 8-byte slots outside the heap, numbered straight through, handed out a page at a time. */
final class IndexPages implements AutoCloseable {
    static final int SLOT_BITS = 13;
    static final int SLOTS = 1 << SLOT_BITS;
    static final int PAGE_BYTES = SLOTS * Long.BYTES;

    private static final int CHUNK_PAGE_BITS = 6;
    private static final int CHUNK_SLOT_BITS = CHUNK_PAGE_BITS + SLOT_BITS;
    private static final int CHUNK_BYTES = PAGE_BYTES << CHUNK_PAGE_BITS;

    private final Disk disk;
    private final List<Mapping> blocks = new ArrayList<>();
    private ByteBuffer[] chunks;
    private int count;

    IndexPages(Disk disk) {
        this.disk = disk;
        chunks = new ByteBuffer[] {allocate(PAGE_BYTES)};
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

    /** Returns the number of a new, empty page. */
    int add() {
        int chunk = count >>> CHUNK_PAGE_BITS;
        if (chunk == chunks.length) {
            ByteBuffer added = allocate(CHUNK_BYTES);
            chunks = Arrays.copyOf(chunks, chunk + 1);
            chunks[chunk] = added;
        } else if (chunk == 0 && count * PAGE_BYTES == chunks[0].capacity()) {
            // The first chunk starts small, so that a small store is.
            ByteBuffer small = chunks[0];
            chunks[0] = allocate(small.capacity() * 4).put(0, small, 0, small.capacity());
        }
        return count++;
    }

    private ByteBuffer allocate(int bytes) {
        Mapping block = disk.allocate(bytes);
        blocks.add(block);
        return block.buffer();
    }

    @Override
    public synchronized void close() {
        blocks.forEach(Mapping::close);
        blocks.clear();
    }
}
