package dev.tapekv.internal.resp;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.operation.ForceWait;
import dev.tapekv.internal.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a connection's replies until the writes that they may reveal are durable. It waits for one ticket at a
 * time, so a client that never stops writing still gets its earlier replies.
 */
final class DurabilityGate {
    private final Store store;
    private long releasedOffset;
    private long awaitedOffset;
    private long awaitedTicket;
    private long newestOffset;
    private long newestTicket;
    private boolean liftedForGood;

    DurabilityGate(Store store) {
        this.store = store;
    }

    /**
     * After a failed force, no reply that may reveal a write can ever pass. If none is in doubt, this lifts the gate and
     * returns the failure, once. The connection must then refuse its requests.
     */
    @Nullable
    TapeKvException liftIfForceFailed(long writtenOffset) {
        if (liftedForGood || releasedOffset < writtenOffset) {
            return null;
        }
        try {
            isDurable(store.ticket());
            return null;
        } catch (TapeKvException forceFailed) {
            liftedForGood = true;
            return forceFailed;
        }
    }

    /** Returns the offset up to which the output may be sent. */
    long release(long writtenOffset) {
        if (liftedForGood) {
            return writtenOffset;
        }
        if (writtenOffset > newestOffset) {
            newestOffset = writtenOffset;
            newestTicket = store.ticket();
        }
        while (isHolding()) {
            if (awaitedOffset == releasedOffset) {
                awaitedOffset = newestOffset;
                awaitedTicket = newestTicket;
            }
            if (!isDurable(awaitedTicket)) {
                break;
            }
            releasedOffset = awaitedOffset;
        }
        return releasedOffset;
    }

    boolean isHolding() {
        return releasedOffset < newestOffset;
    }

    /** Whether {@link #release} would let more through. */
    boolean canRelease() {
        return isDurable(awaitedTicket);
    }

    /** It cannot tell writes from reads. A failure closes the connection, which tells its client that all are in doubt. */
    private boolean isDurable(long ticket) {
        return ForceWait.isOver(store, ticket, false);
    }
}
