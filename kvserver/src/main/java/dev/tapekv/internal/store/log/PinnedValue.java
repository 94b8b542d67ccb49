package dev.tapekv.internal.store.log;

import dev.tapekv.DamagedDataException;

/**
 * A large value, or a range of one, read front to back straight from the log, without the store's lock. It stays as it
 * was, whatever is written or cleaned meanwhile, and holds its segments' disk space until closed. Any thread may use it.
 */
public abstract class PinnedValue implements AutoCloseable {
    private final int from;
    private final int to;
    private int next;
    private boolean closed;

    PinnedValue(int from, int to) {
        this.from = from;
        this.to = to;
        next = from;
    }

    public final int length() {
        return to - from;
    }

    public final synchronized int remaining() {
        return to - next;
    }

    /**
     * Copies up to {@code maxBytes} more, and returns how many.
     *
     * @throws DamagedDataException at the latest in place of the last bytes, if the value has decayed
     */
    public final synchronized int read(byte[] target, int targetOffset, int maxBytes) {
        if (closed) {
            throw new IllegalStateException("the pinned value is closed");
        }
        int count = Math.min(maxBytes, remaining());
        copy(next, target, targetOffset, count);
        next += count;
        return count;
    }

    /** Each call goes on where the last one ended. */
    abstract void copy(int offsetInValue, byte[] target, int targetOffset, int count);

    abstract void release();

    @Override
    public final synchronized void close() {
        if (!closed) {
            closed = true;
            release();
        }
    }
}
