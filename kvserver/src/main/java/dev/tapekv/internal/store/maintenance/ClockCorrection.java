package dev.tapekv.internal.store.maintenance;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.space.LogNotExtendedException;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets the store's time back once the clock has been. First a {@link TombstoneSweep} goes over the log in steps, while
 * the time stands still; then the log is forced and the manifest takes the earlier time. A crash before that leaves the
 * later time, and the work is done again. Any thread may call, without the store's lock.
 */
public final class ClockCorrection {
    /** What the caller that first meets the jump does itself, so that a small store is right at once. */
    private static final int FIRST_STEPS = 32;

    private static final long NEVER = -1;

    private final StoreLock lock;
    private final LiveRecords records;
    private final ExclusiveAccess writer;
    private final SegmentAllocator allocator;
    private final StoreClock clock;
    private final Syncer syncer;
    private final FailureLatch failure;
    private final AtomicLong corrections = new AtomicLong();

    /** Guarded by the store's lock. */
    private @Nullable TombstoneSweep sweep;
    // Each holds for as long as the time stands at it.
    private volatile long preparingMillis = NEVER;
    private volatile long sweptMillis = NEVER;

    public ClockCorrection(
            StoreLock lock,
            LiveRecords records,
            ExclusiveAccess writer,
            SegmentAllocator allocator,
            StoreClock clock,
            Syncer syncer,
            FailureLatch failure) {
        this.lock = lock;
        this.records = records;
        this.writer = writer;
        this.allocator = allocator;
        this.clock = clock;
        this.syncer = syncer;
        this.failure = failure;
    }

    public long corrections() {
        return corrections.get();
    }

    /** Whether a writer that has just asked for the time must {@link #begin} before it uses it. */
    public boolean isDue() {
        return clock.wasFarAhead() && preparingMillis != clock.latestMillis();
    }

    /** Follows the clock now if that is quick, and otherwise leaves the rest to {@link #advance}. */
    public void begin() {
        if (prepare()) {
            advance();
        }
    }

    /** Has the sweep made, here if that is quick and otherwise by {@link #advance}. Returns whether it is done. */
    public boolean prepare() {
        long millis = clock.latestMillis();
        if (preparingMillis != millis) {
            for (int steps = 0; steps < FIRST_STEPS && trySweeping(); steps++) {
                giveWay();
            }
            preparingMillis = millis;
            if (sweptMillis != millis && clock.latestMillis() == millis) {
                warn(millis, "; it stands still while the keys that have expired are deleted, and is then set back");
            }
        }
        return sweptMillis == millis;
    }

    /** Does a step of whatever is due, and returns whether to call again at once. */
    public boolean advance() {
        boolean following = StoreClock.isFarAhead(clock.latestMillis(), clock.sourceMillis());
        if (!following && preparingMillis != clock.latestMillis()) {
            return false;
        }
        if (trySweeping()) {
            giveWay();
            return true;
        }
        if (following && sweptMillis == clock.latestMillis() && !failure.hasFailed()) {
            try {
                commit(clock::sourceMillis);
            } catch (DiskFullException | LogNotExtendedException noRoom) {
                // The next round of maintenance tries again.
            }
        }
        return false;
    }

    /** Does all that is left, for a replica. Returns false if the manifest could not be opened. */
    public boolean setBack(long millis) {
        if (!StoreClock.isFarAhead(clock.latestMillis(), millis)) {
            return true;
        }
        while (!sweepLocking()) {
            giveWay();
        }
        return commit(() -> millis);
    }

    private boolean commit(LongSupplier target) {
        long from = clock.latestMillis();
        boolean done = syncer.setTimeBack(target, this::sweepStep, () -> {
            sweep = null;
            preparingMillis = NEVER;
            sweptMillis = NEVER;
        });
        if (done) {
            corrections.incrementAndGet();
            warn(
                    from,
                    ", and is set back to " + Instant.ofEpochMilli(clock.latestMillis()) + "; keys that had expired"
                            + " stay gone, and expiries that were set meanwhile keep their dates");
        }
        return done;
    }

    private void warn(long millis, String outcome) {
        failure.warnings()
                .alert("the clock has jumped back: the store's time was " + Instant.ofEpochMilli(millis) + outcome);
    }

    /** Returns whether a further step could do more now. Without room, compaction has to make some first. */
    private boolean trySweeping() {
        try {
            return !failure.hasFailed() && !sweepLocking();
        } catch (DiskFullException | LogNotExtendedException noRoom) {
            return false;
        }
    }

    private boolean sweepLocking() {
        lock.lockWrite();
        try {
            return sweepStep();
        } finally {
            lock.unlockWrite();
        }
    }

    private boolean sweepStep() {
        failure.check();
        writer.enterUnindexed();
        if (sweep == null || sweep.millis() != clock.latestMillis()) {
            sweep = new TombstoneSweep(records, writer, allocator, clock.latestMillis());
        }
        try {
            boolean atEnd = sweep.step();
            sweptMillis = atEnd ? sweep.millis() : sweptMillis;
            return atEnd;
        } catch (InternalError e) {
            throw failure.fail(e);
        }
    }

    private void giveWay() {
        if (lock.hasWaiters()) {
            LockSupport.parkNanos(Maintenance.COURTESY_NANOS);
        }
    }
}
