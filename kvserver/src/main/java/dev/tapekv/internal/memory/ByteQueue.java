package dev.tapekv.internal.memory;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Bytes that wait in chunks off the heap. An empty queue holds none. Adding fails as its quota does. For one thread. */
public final class ByteQueue {
    private final ChunkPool pool;
    private final MemoryQuota quota;
    private @Nullable Chunk head;
    private @Nullable Chunk tail;
    /** Of the first byte, in the head. Every later chunk but the tail is full. */
    private int headOffset;

    private int size;
    /** Where the last {@link #copy} began, so that going through a long queue piece by piece takes linear time. */
    private @Nullable Chunk visited;
    /** From the start of the head to that of {@link #visited}. */
    private int visitedOffset;

    public ByteQueue(ChunkPool pool, MemoryQuota quota) {
        this.pool = pool;
        this.quota = quota;
    }

    public int size() {
        return size;
    }

    public void addLast(ByteBuffer source) {
        while (source.hasRemaining()) {
            int filled = (headOffset + size) % Chunk.BYTES;
            if (filled == 0) {
                Chunk added = pool.takeOffHeap(quota);
                if (tail == null) {
                    head = added;
                } else {
                    tail.next = added;
                }
                tail = added;
            }
            int count = Math.min(source.remaining(), Chunk.BYTES - filled);
            bufferOf(tail).put(filled, source, source.position(), count);
            source.position(source.position() + count);
            size += count;
        }
    }

    public void addFirst(byte[] source, int offset, int count) {
        for (int left = count; left > 0; ) {
            if (headOffset == 0) {
                Chunk added = pool.takeOffHeap(quota);
                added.next = head;
                visited = null;
                tail = head == null ? added : tail;
                head = added;
                headOffset = Chunk.BYTES;
            }
            int part = Math.min(left, headOffset);
            left -= part;
            headOffset -= part;
            size += part;
            bufferOf(head).put(headOffset, source, offset + left, part);
        }
    }

    /** Leaves the bytes in the queue. */
    public void copy(int from, byte[] target, int targetOffset, int count) {
        if (count == 0) {
            return;
        }
        if (visited == null || visitedOffset > headOffset + from) {
            visited = head;
            visitedOffset = 0;
        }
        for (; headOffset + from - visitedOffset >= Chunk.BYTES; visitedOffset += Chunk.BYTES) {
            visited = requireNonNull(visited).next;
        }
        int offset = headOffset + from - visitedOffset;
        int done = 0;
        for (Chunk chunk = visited; done < count; chunk = requireNonNull(chunk).next) {
            int part = Math.min(count - done, Chunk.BYTES - offset);
            bufferOf(chunk).get(offset, target, targetOffset + done, part);
            done += part;
            offset = 0;
        }
    }

    public void removeFirst(int count) {
        size -= count;
        headOffset += count;
        while (head != null && (headOffset >= Chunk.BYTES || size == 0)) {
            Chunk done = head;
            head = done.next;
            visited = null;
            headOffset = size == 0 ? 0 : headOffset - Chunk.BYTES;
            pool.giveBack(done, quota);
        }
        if (head == null) {
            tail = null;
        }
    }

    private static ByteBuffer bufferOf(@Nullable Chunk chunk) {
        return requireNonNull(requireNonNull(chunk).offHeap);
    }
}
