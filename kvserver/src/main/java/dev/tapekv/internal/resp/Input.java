package dev.tapekv.internal.resp;

import dev.tapekv.internal.memory.Chunk;
import dev.tapekv.internal.memory.MemoryQuota;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a connection has received and not yet executed. During its turn they usually lie in the shared buffer.
 * What is left after it moves to a pooled chunk, or to an array that grows as a large request arrives.
 */
final class Input {
    private static final byte[] NOTHING = {};

    /** An array is at most this many times the bytes that have arrived, whatever length was declared. */
    private static final int MAX_GROWTH = 4;

    private final SharedBuffers buffers;
    private final MemoryQuota quota;
    private @Nullable Chunk chunk;
    private boolean ownsArray;
    private byte[] bytes = NOTHING;
    private int start;
    private int end;

    Input(SharedBuffers buffers, MemoryQuota quota) {
        this.buffers = buffers;
        this.quota = quota;
    }

    byte[] bytes() {
        return bytes;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    int size() {
        return end - start;
    }

    void consumeTo(int offset) {
        start = offset;
    }

    /** @param expectedBytes the size that the first request is known to reach, or 0 */
    void append(ByteBuffer received, int expectedBytes) {
        int count = received.remaining();
        if (size() <= Chunk.BYTES) {
            moveTo(buffers.input);
        } else if (count > bytes.length - end) {
            makeRoom(size() + count, expectedBytes);
        }
        received.get(bytes, end, count);
        end += count;
    }

    /** An {@link #append} outside the connection's turn, when another may be using the shared buffer. */
    void appendOutOfTurn(ByteBuffer received) {
        int count = received.remaining();
        if (count > bytes.length - end) {
            makeRoom(size() + count, 0);
        }
        received.get(bytes, end, count);
        end += count;
    }

    /** Ends the connection's turn: leaves the shared buffer, and keeps no more memory than the rest needs. */
    void settle(int expectedBytes) {
        if (size() == 0) {
            discard();
        } else if (size() <= Chunk.BYTES) {
            if (chunk == null) {
                Chunk taken = buffers.chunks.take(quota);
                moveTo(taken.bytes);
                chunk = taken;
            }
        } else if (!ownsArray || size() < bytes.length / (2 * MAX_GROWTH)) {
            moveToNewArray(capacityFor(size(), expectedBytes));
        }
    }

    void discard() {
        start = end;
        moveTo(NOTHING);
    }

    private void makeRoom(int neededBytes, int expectedBytes) {
        if (neededBytes <= bytes.length - bytes.length / 8) {
            slideTo(bytes);
        } else {
            moveToNewArray(capacityFor(neededBytes, expectedBytes));
        }
    }

    /** Steps up to the expected size, so that the last copy of a large value is from an array a quarter as long. */
    private static int capacityFor(int neededBytes, int expectedBytes) {
        if (expectedBytes < neededBytes + neededBytes / 4) {
            return neededBytes + neededBytes / 4;
        }
        int capacity = expectedBytes + SharedBuffers.IO_BYTES;
        while (capacity / MAX_GROWTH >= neededBytes) {
            capacity /= MAX_GROWTH;
        }
        return capacity;
    }

    private void moveToNewArray(int capacity) {
        // The old array is about to go, and half of the heap is outside the budget for moments like this.
        disownArray();
        quota.reserve(capacity);
        try {
            moveTo(new byte[capacity]);
        } catch (OutOfMemoryError e) {
            quota.release(capacity);
            throw e;
        }
        ownsArray = true;
    }

    private void disownArray() {
        if (ownsArray) {
            ownsArray = false;
            quota.release(bytes.length);
            buffers.forget(bytes);
        }
    }

    private void moveTo(byte[] target) {
        disownArray();
        slideTo(target);
        if (chunk != null) {
            buffers.chunks.giveBack(chunk, quota);
            chunk = null;
        }
    }

    private void slideTo(byte[] target) {
        System.arraycopy(bytes, start, target, 0, size());
        bytes = target;
        end = size();
        start = 0;
    }
}
