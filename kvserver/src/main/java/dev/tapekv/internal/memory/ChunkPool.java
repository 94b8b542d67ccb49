package dev.tapekv.internal.memory;

import org.jspecify.annotations.Nullable;

/** Lends buffers to connections, so that an idle one holds none and a busy one allocates none. One thread uses it. */
public final class ChunkPool {
    private static final int MAX_SPARE_CHUNKS = 128;

    /** For bytes that are read only to be checked. */
    public final byte[] scratch = new byte[Chunk.BYTES];

    private @Nullable Chunk spare;
    private int spareCount;

    public Chunk take(MemoryQuota quota) {
        quota.reserve(Chunk.BYTES);
        Chunk chunk = spare;
        if (chunk == null) {
            return new Chunk();
        }
        spare = chunk.next;
        spareCount--;
        chunk.next = null;
        return chunk;
    }

    public void giveBack(Chunk chunk, MemoryQuota quota) {
        quota.release(Chunk.BYTES);
        if (spareCount < MAX_SPARE_CHUNKS) {
            chunk.next = spare;
            spare = chunk;
            spareCount++;
        }
    }
}
