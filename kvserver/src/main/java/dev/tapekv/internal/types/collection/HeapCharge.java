package dev.tapekv.internal.types.collection;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.memory.MemoryQuota;

/** The heap that one command works in, charged to its connection until this is closed. */
public final class HeapCharge implements AutoCloseable {
    private static final int STEP_BYTES = 16 << 10;

    /** A cluster's leader runs commands for no connection, and so under no quota. */
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 4;

    private final MemoryQuota quota;
    private long reservedBytes;
    private long usedBytes;

    public HeapCharge(MemoryQuota quota) {
        this.quota = quota;
    }

    /** Throws a {@code LimitExceededException} if the server has no room for so many more bytes. */
    public void add(long bytes) {
        usedBytes += bytes;
        if (usedBytes > reservedBytes + STEP_BYTES) {
            if (usedBytes > MAX_BYTES) {
                throw new LimitExceededException("a command may work in at most a quarter of the server's heap");
            }
            quota.reserve(usedBytes - reservedBytes);
            reservedBytes = usedBytes;
        }
    }

    @Override
    public void close() {
        if (reservedBytes > 0) {
            quota.release(reservedBytes);
        }
    }
}
