package dev.tapekv.internal.store;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.access.SharedAccess;
import dev.tapekv.internal.store.checkpoint.Checkpointer;
import dev.tapekv.internal.store.cleaner.Cleaner;
import dev.tapekv.internal.store.feed.History;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.KeyOrders;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.maintenance.ClockCorrection;
import dev.tapekv.internal.store.maintenance.Expirer;
import dev.tapekv.internal.store.maintenance.Maintenance;
import dev.tapekv.internal.store.maintenance.PartsSweeper;
import dev.tapekv.internal.store.recovery.Recovery;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.PeriodicTask;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.Arrays;

/** What a {@link Store} is made of, from the recovery of its files until they are closed or replaced. */
final class StoreParts {
    private static final long SECOND_NANOS = 1_000_000_000L;

    final FailureLatch failure;
    final LiveRecords records;
    final KeyOrders order;
    final DiskBudget budget;
    final SegmentAllocator allocator;
    final Syncer syncer;
    final SegmentReclaimer reclaimer;
    final ClockCorrection correction;
    final Maintenance maintenance;
    final Expirer expirer;
    final PartsSweeper sweeper;
    final ExclusiveAccess writer;
    final SharedAccess[] readers = new SharedAccess[StoreLock.STRIPES];
    final PeriodicTask commitTask;
    final History history;
    final Cleaner cleaner;
    final Checkpointer checkpointer;
    private final StoreClock clock;
    private final PeriodicTask orderTask;
    private final PeriodicTask sweepTask;
    private final PeriodicTask surveyTask;
    private final PeriodicTask manifestTask;
    private final PeriodicTask maintenanceTask;
    private final PeriodicTask spareTask;
    private final PeriodicTask cleanerTask;
    private final PeriodicTask checkpointTask;
    private final Disk disk;
    private final StoreOptions options;

    /**
     * @param endWrite runs when a write access is closed
     * @param forceWritten the task that forces what callers wait for
     */
    StoreParts(
            Disk disk,
            Manifest manifest,
            StoreOptions options,
            StoreLock lock,
            Runnable endWrite,
            Runnable forceWritten)
            throws IOException {
        this.disk = disk;
        this.options = options;
        failure = new FailureLatch(options.warnings());
        clock = new StoreClock(options.clock(), manifest.timeMillis(), manifest.lastVersion());
        Recovery.Result recovered = Recovery.run(disk, manifest, clock, options);
        records = recovered.records();
        Log log = records.log();
        try {
            budget = new DiskBudget(disk, records, options);
            allocator = new SegmentAllocator(disk, log, budget, manifest.storeId(), options, this::onRolled);
        } catch (IOException e) {
            releaseMemory();
            throw e;
        }
        syncer = new Syncer(disk, lock, log, clock, failure, recovered.manifest());
        reclaimer = new SegmentReclaimer(disk, budget, log.tail(), options.warnings());

        order = new KeyOrders(records, lock, options, this::wakeOrder);
        writer = new ExclusiveAccess(records, order, clock, allocator, failure, options.isReplica(), endWrite);
        expirer = new Expirer(records, writer, clock);
        cleaner = new Cleaner(
                disk,
                manifest.storeId(),
                options,
                lock,
                records,
                writer,
                allocator,
                budget,
                clock,
                failure,
                this::retire);
        correction = new ClockCorrection(lock, records, writer, allocator, clock, syncer, failure);
        maintenance = new Maintenance(lock, records, writer, budget, cleaner, expirer, correction, syncer, reclaimer);
        sweeper = new PartsSweeper(lock, records, writer);
        sweepTask = new PeriodicTask("tapekv-sweep", SECOND_NANOS / 4, sweeper::round, failure::fail);
        surveyTask = new PeriodicTask(
                "tapekv-survey", SECOND_NANOS, () -> records.coldReads().survey(lock, false), failure::fail);
        Arrays.setAll(readers, stripe -> new SharedAccess(records, order, clock, lock, stripe));
        orderTask = new PeriodicTask("tapekv-order", SECOND_NANOS, order::round, failure::fail);

        commitTask = new PeriodicTask("tapekv-commit", SECOND_NANOS, forceWritten, failure::fail);
        history = new History(log, writer, lock, syncer, options.syncAlways(), commitTask::wake);
        manifestTask = new PeriodicTask("tapekv-manifest", SECOND_NANOS, syncer::writeManifest, failure::fail);
        maintenanceTask =
                new PeriodicTask("tapekv-maintenance", SECOND_NANOS / 4, () -> maintenance.round(false), failure::fail);
        spareTask = new PeriodicTask("tapekv-spare", SECOND_NANOS, budget.spare()::adjust, failure::fail);
        cleanerTask = new PeriodicTask("tapekv-cleaner", SECOND_NANOS / 4, maintenance::clean, failure::fail);
        checkpointer = new Checkpointer(
                disk, records, recovered.checkpoint(), lock, syncer, budget, work -> atRest(lock, work), options);
        checkpointTask = new PeriodicTask("tapekv-checkpoint", SECOND_NANOS, checkpointer::tick, failure::fail);
        if (!options.isReplica()) {
            followClock();
        }
        admitReaders();
    }

    private void admitReaders() {
        try {
            disk.admitReaders();
        } catch (IOException e) {
            options.warnings().warn("a reader that stops will keep the space of deleted segments", e);
        }
    }

    /** Runs {@code work} while the indexes hold exactly what the log does, unless the store has failed. */
    private void atRest(StoreLock lock, Runnable work) {
        maintenance.betweenCleanings(() -> {
            lock.lockWrite();
            try {
                writer.enterUnindexed();
                if (!failure.hasFailed()) {
                    work.run();
                }
            } finally {
                lock.unlockWrite();
            }
        });
    }

    /** Before anybody can write, so that no expiry counts from a time that the clock has left behind. */
    private void followClock() throws IOException {
        try {
            while (correction.advance()) {
                // To the end.
            }
            if (clock.skipLostVersions() && !syncer.writeManifest()) {
                throw new IOException("its manifest cannot be opened");
            }
        } catch (IOException | RuntimeException e) {
            releaseMemory();
            allocator.close();
            throw e;
        }
    }

    private void retire(Segment segment) {
        reclaimer.add(segment);
        maintenanceTask.wake();
    }

    private void onRolled() {
        spareTask.wake();
        cleanerTask.wake();
        maintenanceTask.wake();
    }

    private void wakeOrder() {
        orderTask.wake();
    }

    void startTasks() {
        if (options.backgroundThreads()) {
            manifestTask.start();
            maintenanceTask.start();
            spareTask.start();
            cleanerTask.start();
            checkpointTask.start();
            orderTask.start();
            sweepTask.start();
            surveyTask.start();
            if (options.syncAlways()) {
                commitTask.start();
            }
        }
    }

    void stopTasks() {
        checkpointer.stop();
        checkpointTask.stop();
        order.stop();
        orderTask.stop();
        sweepTask.stop();
        surveyTask.stop();
        cleaner.stop();
        cleanerTask.stop();
        maintenanceTask.stop();
        spareTask.stop();
        manifestTask.stop();
        commitTask.stop();
    }

    StoreStats stats() {
        return new StoreStats(
                records.keyCount(),
                records.expiringKeys(),
                records.liveBytes(),
                cleaner.deadBytes(),
                budget.folderBytes(),
                records.usedIndexes().stream().mapToLong(HashIndex::memoryBytes).sum(),
                order.treeBytes(),
                records.log().segmentCount(),
                cleaner.retiredSegments(),
                cleaner.movedBytes(),
                expirer.expiredKeys(),
                cleaner.evictedKeys(),
                cleaner.lostKeys(),
                syncer.forces(),
                syncer.forceNanos(),
                correction.corrections(),
                clock.aheadMillis(),
                cleaner.isUnderWay(),
                budget.isRefusingPuts(),
                failure.hasFailed());
    }

    void leaveClean() throws IOException {
        boolean described = syncer.writeManifest();
        writer.enterUnindexed();
        budget.wantSpare(false);
        budget.spare().adjust();
        reclaimer.tidy(syncer.durableCleanings());
        budget.allocated(-SegmentReclaimer.trim(disk, records.log().tail(), options.warnings()));
        if (described) {
            checkpointer.takeLast();
        }
    }

    void releaseMemory() {
        records.log().segments().forEach(Segment::release);
        records.close();
    }
}
