package dev.tapekv.internal.memory;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lends buffers to connections, so that an idle one holds none and a busy one allocates none. Bytes that may wait long get
 * buffers off the heap, where the collector need not pause to move them. Those are kept for good, and only the quotas bound
 * them. One thread uses it.
 */
public final class ChunkPool {
    private static final int MAX_SPARE_CHUNKS = 128;
    private static final int SLAB_BYTES = 16 * Chunk.BYTES;
    private static final byte[] NO_BYTES = {};

    /** For bytes that are read only to be checked. */
    public final byte[] scratch = new byte[Chunk.BYTES];

    private @Nullable Chunk spare;
    private int spareCount;
    private @Nullable Chunk spareOffHeap;

    public Chunk take(MemoryQuota quota) {
        quota.reserve(Chunk.BYTES);
        return take();
    }

    Chunk takeOffHeap(MemoryQuota quota) {
        quota.reserve(Chunk.BYTES);
        return takeOffHeap();
    }

    public void giveBack(Chunk chunk, MemoryQuota quota) {
        quota.release(Chunk.BYTES);
        keep(chunk);
    }

    /** For a chunk whose length is set. */
    public void moveOffHeap(Chunk chunk) {
        if (chunk.offHeap == null) {
            Chunk other = takeOffHeap();
            requireNonNull(other.offHeap).put(0, chunk.bytes, 0, chunk.length);
            chunk.swapBuffers(other);
            keep(other);
        }
    }

    public void moveOnHeap(Chunk chunk) {
        ByteBuffer offHeap = chunk.offHeap;
        if (offHeap != null) {
            Chunk other = take();
            offHeap.get(0, other.bytes, 0, chunk.length);
            chunk.swapBuffers(other);
            keep(other);
        }
    }

    private Chunk take() {
        Chunk chunk = spare;
        if (chunk == null) {
            return new Chunk(new byte[Chunk.BYTES], null);
        }
        spare = chunk.next;
        spareCount--;
        chunk.next = null;
        return chunk;
    }

    private Chunk takeOffHeap() {
        if (spareOffHeap == null) {
            ByteBuffer slab = ByteBuffer.allocateDirect(SLAB_BYTES);
            for (int offset = 0; offset < SLAB_BYTES; offset += Chunk.BYTES) {
                keep(new Chunk(NO_BYTES, slab.slice(offset, Chunk.BYTES)));
            }
        }
        Chunk chunk = requireNonNull(spareOffHeap);
        spareOffHeap = chunk.next;
        chunk.next = null;
        return chunk;
    }

    private void keep(Chunk chunk) {
        if (chunk.offHeap != null) {
            chunk.next = spareOffHeap;
            spareOffHeap = chunk;
        } else if (spareCount < MAX_SPARE_CHUNKS) {
            chunk.next = spare;
            spare = chunk;
            spareCount++;
        }
    }
}
