package dev.tapekv.internal.resp;

import dev.tapekv.internal.memory.ByteQueue;
import dev.tapekv.internal.memory.MemoryQuota;
import java.nio.ByteBuffer;

/**
 * The bytes that a connection has received and not yet executed. The first of them are in a window that the parser can read, and
 * the others wait off the heap. The window is the shared buffer, for the length of a turn. A request that is longer than that
 * gets an array of its own, once all of it has arrived.
 */
final class Input {
    private final SharedBuffers buffers;
    private final MemoryQuota quota;
    private final ByteQueue waiting;

    private byte[] bytes;
    private int start;
    private int end;

    Input(SharedBuffers buffers, MemoryQuota quota) {
        this.buffers = buffers;
        this.quota = quota;
        this.waiting = new ByteQueue(buffers.chunks, quota);
        this.bytes = buffers.input;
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

    /** In the window and behind it. */
    int size() {
        return end - start + waiting.size();
    }

    boolean isAllInWindow() {
        return waiting.size() == 0;
    }

    void consumeTo(int offset) {
        start = offset;
    }

    void append(ByteBuffer received) {
        int count = received.remaining();
        if (ownsArray() || size() + count > bytes.length) {
            waiting.addLast(received);
        } else {
            fillWindow();
            received.get(bytes, end, count);
            end += count;
        }
    }

    /** An {@link #append} outside the connection's turn, when another may be using the shared buffer. */
    void appendOutOfTurn(ByteBuffer received) {
        waiting.addLast(received);
    }

    /** Brings as much into the shared buffer as fits. Not while a long request has yet to run. */
    void fillWindow() {
        dropSpentArray();
        System.arraycopy(bytes, start, bytes, 0, end - start);
        end -= start;
        start = 0;
        int count = Math.min(waiting.size(), bytes.length - end);
        take(bytes, end, count);
        end += count;
    }

    /** Gives up the window, and fills {@link #bytes} with a copy of what has arrived from this offset on. Returns how much. */
    int showFrom(int from) {
        settle();
        int count = Math.min(waiting.size() - from, bytes.length);
        waiting.copy(from, bytes, 0, count);
        return count;
    }

    /** Makes a window of exactly so many bytes. */
    void gather(int count) {
        settle();
        byte[] array = new byte[count];
        take(array, 0, count);
        quota.reserve(count);
        bytes = array;
        end = count;
    }

    /** Leaves the shared buffer, as every turn must. */
    void settle() {
        dropSpentArray();
        if (!ownsArray()) {
            waiting.addFirst(bytes, start, end - start);
            start = 0;
            end = 0;
        }
    }

    void discard() {
        start = end;
        waiting.removeFirst(waiting.size());
        settle();
    }

    private void take(byte[] target, int offset, int count) {
        waiting.copy(0, target, offset, count);
        waiting.removeFirst(count);
    }

    private boolean ownsArray() {
        return bytes != buffers.input;
    }

    private void dropSpentArray() {
        if (ownsArray() && start == end) {
            quota.release(bytes.length);
            buffers.forget(bytes);
            bytes = buffers.input;
            start = 0;
            end = 0;
        }
    }
}
