package dev.tapekv.internal.memory;

/** One connection's share of the {@link MemoryBudget}. What it still holds is given back when it closes. */
public interface MemoryQuota {
    /** For replies that belong to no connection, and whose size the caller bounds. */
    MemoryQuota UNLIMITED = new MemoryQuota() {
        @Override
        public void reserve(long bytes) {}

        @Override
        public void release(long bytes) {}
    };

    /** Throws {@link dev.tapekv.LimitExceededException} if the budget has no room. */
    void reserve(long bytes);

    void release(long bytes);
}
