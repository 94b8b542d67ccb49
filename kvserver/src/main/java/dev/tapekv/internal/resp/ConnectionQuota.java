package dev.tapekv.internal.resp;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.memory.MemoryQuota;

/** What one connection holds of the budget. When that is spent, stalled connections make way for live ones. */
final class ConnectionQuota implements MemoryQuota {
    private final MemoryBudget budget;
    private final RespConnections connections;
    private long heldBytes;
    private boolean closed;

    ConnectionQuota(MemoryBudget budget, RespConnections connections) {
        this.budget = budget;
        this.connections = connections;
    }

    long heldBytes() {
        return heldBytes;
    }

    @Override
    public void reserve(long bytes) {
        if (closed || bytes == 0) {
            return;
        }
        while (!budget.tryReserve(bytes, heldBytes)) {
            if (!budget.couldFit(heldBytes + bytes)) {
                throw budget.exceeded();
            }
            if (connections.evictStalled(this)) {
                continue;
            }
            // A small request is always served: on credit for a while, and then at the cost of the largest holder.
            boolean small = heldBytes + bytes <= MemoryBudget.SMALL_BYTES;
            if (small && budget.usedBytes() < budget.capacityBytes() + budget.capacityBytes() / 8) {
                budget.overdraw(bytes);
                break;
            }
            if (!small || !connections.evictLargest(this)) {
                throw budget.exceeded();
            }
        }
        heldBytes += bytes;
    }

    @Override
    public void release(long bytes) {
        if (!closed && bytes > 0) {
            heldBytes -= bytes;
            budget.release(bytes);
        }
    }

    void close() {
        release(heldBytes);
        closed = true;
    }
}
