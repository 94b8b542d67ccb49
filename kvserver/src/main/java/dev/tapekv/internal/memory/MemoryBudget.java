package dev.tapekv.internal.memory;

import dev.tapekv.LimitExceededException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that all connections together may hold for requests and replies. Any thread may call. */
public final class MemoryBudget {
    /** A larger reservation leaves the last eighth alone, so that ordinary requests still fit beside huge ones. */
    public static final int SMALL_BYTES = 256 << 10;

    /** A client that has made no progress for this long loses its memory, or its place, to one that needs it. */
    public static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** How often a listener asks {@link #mustGiveWay} of the connections that hold memory. */
    public static final long STALL_CHECK_NANOS = STALLED_NANOS / 2;

    private static final long MAX_DEFAULT_BYTES = 1L << 30;

    private final long capacityBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    public MemoryBudget(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Half of the largest heap, and at most 1 GiB. */
    public static MemoryBudget ofHeap() {
        return new MemoryBudget(Math.min(Runtime.getRuntime().maxMemory() / 2, MAX_DEFAULT_BYTES));
    }

    public boolean tryReserve(long bytes) {
        return tryReserve(bytes, 0);
    }

    /** For one who holds some already, and may so become large by small steps. */
    public boolean tryReserve(long bytes, long heldBytes) {
        long ceiling = ceilingFor(heldBytes + bytes);
        while (true) {
            long used = usedBytes.get();
            if (used + bytes > ceiling) {
                return false;
            }
            if (usedBytes.compareAndSet(used, used + bytes)) {
                return true;
            }
        }
    }

    /** Whether a reservation of this size could succeed if nobody else held anything. */
    public boolean couldFit(long bytes) {
        return bytes <= ceilingFor(bytes);
    }

    /**
     * Whether a connection must be closed now, before the budget is spent. Once it is, a thread that needs memory can evict
     * only the connections that it serves itself.
     */
    public boolean mustGiveWay(long heldBytes, long stalledNanos) {
        return heldBytes > 0 && stalledNanos >= STALLED_NANOS && usedBytes() > capacityBytes / 4 * 3;
    }

    /** Reserves past the capacity. The caller must bound how much it takes this way. */
    public void overdraw(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    public void release(long bytes) {
        usedBytes.addAndGet(-bytes);
    }

    public long capacityBytes() {
        return capacityBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /** The error for a request that did not fit. */
    public LimitExceededException exceeded() {
        return new LimitExceededException("the request or its reply does not fit in the " + (capacityBytes >> 20)
                + " MiB that all connections share; try again, or give the server more heap (-Xmx)");
    }

    private long ceilingFor(long bytes) {
        return bytes <= SMALL_BYTES ? capacityBytes : capacityBytes - capacityBytes / 8;
    }
}
