package dev.tapekv.internal.store.maintenance;

import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.StoreLock;
import java.util.concurrent.locks.LockSupport;

/** The work that writers leave over: expiry, compaction while they are idle, and giving space back. */
public final class Maintenance {
    private static final int STEP_BYTES = 64 << 10;
    private static final long IDLE_NANOS = 2_000_000_000L;
    static final long COURTESY_NANOS = 1_000_000;

    private final StoreLock lock;
    private final LiveRecords records;
    private final ExclusiveAccess writer;
    private final DiskBudget budget;
    private final Compactor compactor;
    private final Expirer expirer;
    private final ClockCorrection correction;
    private final Syncer syncer;
    private final SegmentReclaimer reclaimer;

    /** Guarded by the store's lock. */
    private long writtenSinceStepBytes;

    private volatile boolean stopped;
    private long lastWriteNanos = System.nanoTime();
    private long lastRoundNanos = lastWriteNanos;
    private long lastStepNanos = lastWriteNanos;

    public Maintenance(
            StoreLock lock,
            LiveRecords records,
            ExclusiveAccess writer,
            DiskBudget budget,
            Compactor compactor,
            Expirer expirer,
            ClockCorrection correction,
            Syncer syncer,
            SegmentReclaimer reclaimer) {
        this.lock = lock;
        this.records = records;
        this.writer = writer;
        this.budget = budget;
        this.compactor = compactor;
        this.expirer = expirer;
        this.correction = correction;
        this.syncer = syncer;
        this.reclaimer = reclaimer;
    }

    /** Under the write lock. Returns whether the writer must {@link #catchUp} once it has let go. */
    public boolean afterWrite(long appendedBytes) {
        writtenSinceStepBytes += appendedBytes;
        if (!compactor.owe(appendedBytes)) {
            return false;
        }
        writer.enterUnindexed(); // Compaction tells the live from the dead by the index.
        compactor.keepPace();
        return budget.isOutrun();
    }

    /** Under the write lock. */
    public void stop() {
        stopped = true;
    }

    /** Works until nothing is due. {@code settle} compacts as if writes had ceased, and lets expiry take no rest. */
    public void round(boolean settle) {
        lock.lockWrite();
        long reserveFileBytes;
        boolean tight;
        try {
            if (stopped) {
                return;
            }
            long now = System.nanoTime();
            expirer.rested(settle ? Long.MAX_VALUE / 4 : now - lastRoundNanos);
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
            more |= !stopped && correction.advance();
        }
        giveSpaceBack(settle || tight);
    }

    private boolean step(boolean settle) {
        boolean contended;
        boolean worked;
        lock.lockWrite();
        try {
            if (stopped) {
                return false;
            }
            boolean written = writtenSinceStepBytes > 0;
            if (written) {
                lastWriteNanos = System.nanoTime();
            }
            boolean idle = settle || System.nanoTime() - lastWriteNanos > IDLE_NANOS;
            if (System.nanoTime() - lastWriteNanos > IDLE_NANOS) {
                budget.wantSpare(false);
            }
            writer.enterUnindexed();
            boolean due = compactor.isDue(idle) || (idle && compactor.isUnderWay());
            worked = expirer.step();
            worked |= due && (settle || !writersCompactFaster()) && compactor.step(STEP_BYTES);
            contended = written || lock.hasWaiters();
            writtenSinceStepBytes = 0;
            lastStepNanos = System.nanoTime();
        } finally {
            lock.unlockWrite();
        }
        if (worked && contended && !settle) {
            LockSupport.parkNanos(COURTESY_NANOS);
        }
        return worked;
    }

    /** Then steps taken here would add little, but make them wait for the lock. */
    private boolean writersCompactFaster() {
        long possibleSteps = 1 + (System.nanoTime() - lastStepNanos) / COURTESY_NANOS;
        return writtenSinceStepBytes * Compactor.MIN_PACE >= possibleSteps * STEP_BYTES && budget.isPlentiful();
    }

    /** Unless it is urgent, retired segments wait for the manifest that is written each second anyway. */
    private void giveSpaceBack(boolean urgently) {
        budget.spare().adjust();
        records.freeDiscarded();
        if ((urgently || budget.hasMuchRetired())
                && reclaimer.awaitsManifest(syncer.manifest().head())) {
            syncer.writeManifest();
        }
        reclaimer.tidy(syncer.manifest().head());
    }

    /**
     * The one time that a writer waits for the disk unasked: it is nearly full, and the writer is ahead of compaction.
     * The other choice would be to refuse deletes.
     */
    public void catchUp() {
        for (boolean worked = true; worked; ) {
            giveSpaceBack(true);
            lock.lockWrite();
            try {
                if (stopped) {
                    return;
                }
                writer.enterUnindexed();
                budget.measure();
                worked = budget.isOutrun() && compactor.isDue(false) && compactor.step(STEP_BYTES);
            } finally {
                lock.unlockWrite();
            }
        }
    }
}
