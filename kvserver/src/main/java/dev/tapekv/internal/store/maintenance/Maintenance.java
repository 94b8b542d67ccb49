package dev.tapekv.internal.store.maintenance;

import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.cleaner.Cleaner;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.StoreLock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The work that writers leave over: expiry, cleaning, and giving space back. */
public final class Maintenance {
    /** Writers look at how cleaning is doing once in so many bytes. */
    private static final int CHECK_BYTES = 16 << 10;

    private static final long IDLE_NANOS = 2_000_000_000L;
    private static final long AMPLE_REST_NANOS = Long.MAX_VALUE / 4;
    static final long COURTESY_NANOS = 1_000_000;

    private final StoreLock lock;
    private final LiveRecords records;
    private final ExclusiveAccess writer;
    private final DiskBudget budget;
    private final Cleaner cleaner;
    private final Expirer expirer;
    private final ClockCorrection correction;
    private final Syncer syncer;
    private final SegmentReclaimer reclaimer;

    /** Guarded by the store's lock. */
    private long writtenSinceStepBytes;
    /** Likewise. */
    private long uncheckedBytes;
    /** What writers have yet to clean. */
    private final AtomicLong owedBytes = new AtomicLong();

    private volatile boolean stopped;
    private volatile long lastWriteNanos = System.nanoTime();
    private long lastRoundNanos = lastWriteNanos;
    private long plannedMovedBytes;

    public Maintenance(
            StoreLock lock,
            LiveRecords records,
            ExclusiveAccess writer,
            DiskBudget budget,
            Cleaner cleaner,
            Expirer expirer,
            ClockCorrection correction,
            Syncer syncer,
            SegmentReclaimer reclaimer) {
        this.lock = lock;
        this.records = records;
        this.writer = writer;
        this.budget = budget;
        this.cleaner = cleaner;
        this.expirer = expirer;
        this.correction = correction;
        this.syncer = syncer;
        this.reclaimer = reclaimer;
    }

    /** Under the write lock. Returns whether the writer must {@link #catchUp} once it has let go. */
    public boolean afterWrite(long appendedBytes) {
        writtenSinceStepBytes += appendedBytes;
        uncheckedBytes += appendedBytes;
        if (uncheckedBytes < Math.min(CHECK_BYTES, budget.smallSegmentBytes() / 16)) {
            return false;
        }
        writer.enterUnindexed(); // Until then, a put would count as garbage.
        long owed = uncheckedBytes * cleaner.helpPace();
        uncheckedBytes = 0;
        owedBytes.addAndGet(owed);
        return owed > 0 || budget.isOutrun();
    }

    /** The job of the cleaner's own thread. */
    @SuppressWarnings("ThreadPriorityCheck")
    public void clean() {
        while (!stopped && cleanSome(isIdle()) > 0) {
            Thread.yield(); // A request that shares the core would otherwise wait for the scheduler's next tick.
        }
    }

    /** One {@link Cleaner#step}. A new pass must not take the room that puts count on. */
    public long cleanSome(boolean idle) {
        if (!cleaner.isUnderWay()) {
            freeRoomFor(0);
        }
        return cleaner.step(idle);
    }

    /** Waits for the disk, if so many bytes need the room of segments that have been cleaned. Without the store's lock. */
    public void freeRoomFor(long bytes) {
        if (budget.hasRetired() && isShortOfRoom(() -> budget.isTightFor(bytes))) {
            giveSpaceBack(true);
        }
    }

    private boolean isIdle() {
        return writtenSinceStepBytes == 0 && System.nanoTime() - lastWriteNanos > IDLE_NANOS;
    }

    /**
     * Runs {@code work} at a moment when no survivor is being filled. Call it without the store's lock. Returns false, without
     * running it, if the store has failed.
     */
    public boolean betweenCleanings(Runnable work) {
        return cleaner.betweenPasses(work);
    }

    /** Under the write lock. */
    public void stop() {
        stopped = true;
    }

    /** Works until nothing is due. {@code settle} also cleans, as if writes had ceased, and lets expiry take no rest. */
    public void round(boolean settle) {
        lock.lockWrite();
        long reserveFileBytes;
        boolean tight;
        try {
            if (stopped) {
                return;
            }
            long now = System.nanoTime();
            expirer.plan(settle ? AMPLE_REST_NANOS : now - lastRoundNanos);
            lastRoundNanos = now;
            budget.reconsider();
            reserveFileBytes = budget.reserveFileWanted();
            tight = !budget.isPlentiful();
        } finally {
            lock.unlockWrite();
        }
        if (reserveFileBytes > 0) {
            budget.growReserveFile(reserveFileBytes);
        }
        for (boolean more = true; more; ) {
            giveSpaceBack(settle || tight);
            more = step(settle);
            more |= settle && cleaner.step(true) > 0;
            more |= !stopped && correction.advance();
        }
        giveSpaceBack(settle || tight);
    }

    private boolean step(boolean settle) {
        boolean contended;
        boolean worked;
        lock.lockWrite();
        try {
            writer.open();
            if (stopped) {
                return false;
            }
            boolean written = writtenSinceStepBytes > 0;
            if (written) {
                lastWriteNanos = System.nanoTime();
            }
            if (System.nanoTime() - lastWriteNanos > IDLE_NANOS) {
                budget.wantSpare(false);
            }
            writer.enterUnindexed();
            if (settle && plannedMovedBytes != cleaner.movedBytes()) { // It may have moved keys that were due.
                plannedMovedBytes = cleaner.movedBytes();
                expirer.plan(AMPLE_REST_NANOS);
            }
            worked = expirer.step();
            contended = written || lock.hasWaiters();
            writtenSinceStepBytes = -writer.appendedBytes(); // Its own deletes do not make the store busy.
        } finally {
            writer.close();
        }
        if (worked && contended && !settle) {
            LockSupport.parkNanos(COURTESY_NANOS);
        }
        return worked;
    }

    /** Unless it is urgent, retired segments wait for the manifest that is written each second anyway. */
    private void giveSpaceBack(boolean urgently) {
        if (urgently) {
            budget.spare().adjust();
        }
        records.clears().freeDiscarded();
        if ((urgently || budget.hasMuchRetired()) && reclaimer.awaitsManifest(syncer.durableCleanings())) {
            syncer.writeManifest();
        }
        reclaimer.tidy(syncer.durableCleanings());
    }

    /**
     * Has a writer that outruns the cleaner's thread take steps itself, so that garbage stays bounded. If the disk is nearly
     * full, it also waits for the manifest that frees the victims. That is the one time that a writer waits for the disk
     * unasked, and the other choice would be to refuse deletes.
     */
    public void catchUp() {
        for (long left = owedBytes.getAndSet(0), passed = 1; left > 0 && passed > 0; left -= passed) {
            passed = stepMakingRoom();
        }
        while (isOutrun()) {
            giveSpaceBack(true);
            if (!isOutrun() || stepMakingRoom() == 0) {
                return;
            }
        }
    }

    private long stepMakingRoom() {
        long passed = cleaner.step(false);
        if (passed > 0 || !cleaner.lacksRoom()) {
            return passed;
        }
        giveSpaceBack(true);
        return cleaner.step(false);
    }

    private boolean isOutrun() {
        return isShortOfRoom(budget::isOutrun);
    }

    private boolean isShortOfRoom(BooleanSupplier shortage) {
        lock.lockWrite();
        try {
            if (stopped || budget.isPlentiful()) {
                return false;
            }
            budget.measure();
            return shortage.getAsBoolean();
        } finally {
            lock.unlockWrite();
        }
    }
}
