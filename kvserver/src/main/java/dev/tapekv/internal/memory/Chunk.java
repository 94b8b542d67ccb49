package dev.tapekv.internal.memory;

import dev.tapekv.internal.store.log.PinnedValue;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A pooled buffer, on the heap or off it. In an {@code Output} it is a link of the queue: some bytes, and perhaps a large value
 * after them.
 */
public final class Chunk {
    public static final int BYTES = 16 << 10;

    /** Empty while the chunk is off the heap. */
    public byte[] bytes;

    @Nullable
    ByteBuffer offHeap;

    /** Where the first byte lies in the connection's stream of replies. */
    public long streamOffset;

    /** Set once the chunk is no longer written to. */
    public int length;

    public @Nullable PinnedValue value;

    /** A second pin of a value that is yet to be checked. Until it has been read through, its header is held back. */
    public @Nullable PinnedValue unchecked;

    public int headerBytes;

    public @Nullable Chunk next;

    Chunk(byte[] bytes, @Nullable ByteBuffer offHeap) {
        this.bytes = bytes;
        this.offHeap = offHeap;
    }

    public void copyTo(ByteBuffer target, int from, int count) {
        if (offHeap == null) {
            target.put(bytes, from, count);
        } else {
            target.put(target.position(), offHeap, from, count).position(target.position() + count);
        }
    }

    void swapBuffers(Chunk other) {
        byte[] ownBytes = bytes;
        ByteBuffer ownOffHeap = offHeap;
        bytes = other.bytes;
        offHeap = other.offHeap;
        other.bytes = ownBytes;
        other.offHeap = ownOffHeap;
    }
}
