package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.index.KeyOrder;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;

/** The read access of all threads that count themselves on one stripe of the lock. */
public final class SharedAccess extends AbstractReadAccess {
    private final StoreLock lock;
    private final int stripe;

    public SharedAccess(LiveRecords records, KeyOrder order, StoreClock clock, StoreLock lock, int stripe) {
        super(records, order, clock);
        this.lock = lock;
        this.stripe = stripe;
    }

    @Override
    public long now() {
        return clock.now();
    }

    @Override
    public void close() {
        lock.unlockRead(stripe);
    }
}
