package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.index.KeyOrders;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;

/** The read access of all threads that count themselves on one stripe of the lock. */
public final class SharedAccess extends AbstractReadAccess {
    private static final long RUNNING = -1;

    private final KeyOrders order;
    private final StoreLock lock;
    private final int stripe;
    private final long stoppedMillis;

    public SharedAccess(LiveRecords records, KeyOrders order, StoreClock clock, StoreLock lock, int stripe) {
        this(records, order, clock, lock, stripe, RUNNING);
    }

    private SharedAccess(
            LiveRecords records, KeyOrders order, StoreClock clock, StoreLock lock, int stripe, long stoppedMillis) {
        super(records, order, clock);
        this.order = order;
        this.stoppedMillis = stoppedMillis;
        this.lock = lock;
        this.stripe = stripe;
    }

    /** A view in which the time stands still, as it does for a writer. It shares this one's hold of the lock. */
    public ReadAccess withTimeStopped() {
        return new SharedAccess(records, order, clock, lock, stripe, now());
    }

    @Override
    public long now() {
        return stoppedMillis == RUNNING ? clock.now() : stoppedMillis;
    }

    @Override
    public void close() {
        lock.unlockRead(stripe);
    }
}
