package dev.tapekv.internal.store;

import static dev.tapekv.internal.disk.DiskErrors.explain;

import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.access.KeyWatch;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.SharedAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.IndexCheckpoint;
import dev.tapekv.internal.store.index.KeyOrder;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.maintenance.ClockCorrection;
import dev.tapekv.internal.store.maintenance.Compactor;
import dev.tapekv.internal.store.maintenance.Expirer;
import dev.tapekv.internal.store.maintenance.Maintenance;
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
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A persistent map of bytes to bytes: an append-only log, and an index into it. Any thread may call. One writes at a
 * time, and readers run in parallel. Its own threads are daemons.
 */
public final class Store implements AutoCloseable {
    /** Where a replica keeps what is not the store's, inside the store's folder. */
    public static final String REPLICA_FOLDER = ManifestFile.REPLICA_FOLDER;

    private static final long SECOND_NANOS = 1_000_000_000L;

    private final Disk disk;
    private final StoreOptions options;
    private final boolean syncAlways;
    private final StoreLock lock = new StoreLock();
    // These change only in replaceFiles, while the store is closed.
    private FailureLatch failure;
    private LiveRecords records;
    private KeyOrder order;
    private DiskBudget budget;
    private SegmentAllocator allocator;
    private Syncer syncer;
    private SegmentReclaimer reclaimer;
    private Compactor compactor;
    private Expirer expirer;
    private StoreClock clock;
    private ClockCorrection correction;
    private Maintenance maintenance;
    private ExclusiveAccess writer;
    private final SharedAccess[] readers = new SharedAccess[StoreLock.STRIPES];
    private PeriodicTask orderTask;
    private PeriodicTask commitTask;
    private PeriodicTask manifestTask;
    private PeriodicTask maintenanceTask;
    /** Shared by callers that work on the files outside the store's lock, so that close can wait for them. */
    private final ReadWriteLock filesInUse = new ReentrantReadWriteLock();
    /** The log's end after the latest write that a caller made. */
    private final AtomicLong written = new AtomicLong();

    private volatile boolean closed;
    /** Guarded by {@link #filesInUse}. */
    private boolean filesClosed;

    /**
     * Opens the store in a folder, or creates one if that is empty or missing.
     *
     * @throws TapeKvException with one line that names the cause
     */
    public static Store open(Path folder, StoreOptions options) {
        return open(new LocalDisk(folder), options);
    }

    static Store open(Disk disk, StoreOptions options) {
        try {
            ManifestFile.exists(disk); // Before the lock file is created in what may be somebody else's folder.
            if (!options.isReplica() && disk.list().contains(REPLICA_FOLDER)) {
                throw new TapeKvException(disk.describe("") + " belongs to a member of a cluster; start it with --node"
                        + " and --cluster, or delete its '" + REPLICA_FOLDER + "' folder to make it a single store");
            }
            disk.lock();
            try {
                if (!ManifestFile.exists(disk)) {
                    ManifestFile.create(disk, Manifest.ofNewStore(options.hashSeed()));
                }
                return new Store(disk, ManifestFile.read(disk), options);
            } catch (IOException | RuntimeException | Error e) {
                disk.close();
                throw e;
            }
        } catch (IOException e) {
            throw new TapeKvException("cannot open " + disk.describe("") + ": " + explain(e), e);
        }
    }

    private Store(Disk disk, Manifest manifest, StoreOptions options) throws IOException {
        this.disk = disk;
        this.options = options;
        syncAlways = options.syncAlways();
        load(manifest);
    }

    private void load(Manifest manifest) throws IOException {
        failure = new FailureLatch(options.warnings());
        clock = new StoreClock(options.clock(), manifest.timeMillis(), manifest.lastVersion());
        records = Recovery.run(disk, manifest, clock, options);
        Log log = records.log();
        try {
            budget = new DiskBudget(disk, records, options);
            allocator = new SegmentAllocator(disk, log, budget, manifest.storeId(), options, this::wakeMaintenance);
        } catch (IOException e) {
            releaseMemory();
            throw e;
        }
        syncer = new Syncer(disk, lock, log, clock, failure, manifest);
        reclaimer = new SegmentReclaimer(disk, budget, log.tail(), options.warnings());
        compactor = new Compactor(records, allocator, budget, clock, failure, this::retire);
        expirer = new Expirer(records, clock);

        order = new KeyOrder(records, lock, options, () -> orderTask.wake());
        writer = new ExclusiveAccess(records, order, clock, allocator, failure, this::endWrite);
        correction = new ClockCorrection(lock, records, writer, allocator, clock, syncer, failure);
        maintenance = new Maintenance(lock, records, writer, budget, compactor, expirer, correction, syncer, reclaimer);
        Arrays.setAll(readers, stripe -> new SharedAccess(records, order, clock, lock, stripe));
        orderTask = new PeriodicTask("tapekv-order", SECOND_NANOS, order::round, failure::fail);

        commitTask = new PeriodicTask("tapekv-commit", SECOND_NANOS, this::forceWritten, failure::fail);
        manifestTask = new PeriodicTask("tapekv-manifest", SECOND_NANOS, syncer::writeManifest, failure::fail);
        maintenanceTask =
                new PeriodicTask("tapekv-maintenance", SECOND_NANOS / 4, () -> maintenance.round(false), failure::fail);
        if (!options.isReplica()) {
            followClock();
        }
        if (options.backgroundThreads()) {
            manifestTask.start();
            maintenanceTask.start();
            orderTask.start();
            if (syncAlways) {
                commitTask.start();
            }
        }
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

    /** Takes the lock for reading. Close the result soon, on the same thread. */
    public ReadAccess read() {
        int stripe = lock.lockRead();
        if (closed) {
            lock.unlockRead(stripe);
            throw closedException();
        }
        if (writer.hasUnindexed()) {
            lock.unlockRead(stripe);
            lockIndexed();
            lock.downgrade(stripe);
        }
        return readers[stripe];
    }

    /** Takes the lock for writing. Close the result soon, on the same thread. */
    public WriteAccess write() {
        lockIndexed();
        writer.open();
        if (correction.isDue()) {
            lock.unlockWrite();
            usingFiles(correction::begin);
            lockIndexed();
            writer.open();
        }
        return writer;
    }

    /** A put in an access of its own. When many follow each other, it is much the quicker way. Returns its version. */
    public long put(Slice key, Slice value) {
        lockOpen();
        try (ExclusiveAccess access = writer) {
            access.open();
            return access.putUnindexed(key, value);
        }
    }

    private void lockOpen() {
        lock.lockWrite();
        if (closed) {
            lock.unlockWrite();
            throw closedException();
        }
    }

    private void lockIndexed() {
        lockOpen();
        try {
            writer.enterUnindexed();
        } catch (RuntimeException e) {
            lock.unlockWrite();
            throw e;
        }
    }

    /** Call it with an access open, so that no put slips in between what that has read and the watch. */
    public KeyWatch watch(Slice key) {
        return writer.watches().add(records.hash(key));
    }

    private void endWrite() {
        boolean outrun = false;
        try {
            if (writer.appendedBytes() > 0) {
                written.lazySet(records.log().end());
                outrun = maintenance.afterWrite(writer.appendedBytes());
            }
        } finally {
            lock.unlockWrite();
        }
        records.freeDiscardedIfMany();
        if (outrun) {
            catchUp();
        }
    }

    private void catchUp() {
        try {
            usingFiles(() -> maintenance.catchUp());
        } catch (TapeKvException closedOrFailed) {
            // The caller's write is done. The next one is told.
        }
    }

    private void retire(Segment segment) {
        reclaimer.add(segment);
        wakeMaintenance();
    }

    private void wakeMaintenance() {
        maintenanceTask.wake();
    }

    /**
     * What an answer must wait for. Take it after closing the access that made the answer, a reading one too, since it
     * may have seen a write that is not yet forced. Unless the store syncs always, it is durable from the start.
     */
    public long ticket() {
        return syncAlways ? written.get() : 0;
    }

    /**
     * Whether a ticket's answer may be sent. If not, a force is on its way, and the {@link #onDurable} listeners run
     * when it ends. Never blocks.
     *
     * @throws TapeKvException if it never will be, because a force failed
     */
    public boolean isDurable(long ticket) {
        if (ticket <= syncer.durablePosition()) {
            return true;
        }
        failure.check();
        commitTask.wake();
        return false;
    }

    /** Blocks until a ticket's answer may be given. Call it without an access open. */
    public void awaitDurable(long ticket) {
        if (ticket > syncer.durablePosition()) {
            usingFiles(() -> syncer.force(ticket, written::get));
        }
    }

    private void forceWritten() {
        while (written.get() > syncer.durablePosition()) {
            syncer.force(written.get(), written::get);
        }
    }

    /** Runs {@code wakeUp}, which must be quick, after each force, whether it succeeded or not. Returns its removal. */
    public Runnable onDurable(Runnable wakeUp) {
        syncer.listeners().add(wakeUp);
        return () -> syncer.listeners().remove(wakeUp);
    }

    /** Blocks until everything written so far is durable, in either mode. Call it without an access open. */
    public void force() {
        usingFiles(() -> syncer.writeManifest());
    }

    /** Whether a time is so far ahead of a clock that it is to be set back, rather than wait for it. */
    public static boolean isFarAhead(long timeMillis, long clockMillis) {
        return StoreClock.isFarAhead(timeMillis, clockMillis);
    }

    /**
     * For a replica whose time stands still: starts on what {@link #setTimeBack} has to do, mostly in the background, and
     * returns whether that is done. Call it without an access open.
     */
    public boolean prepareToSetTimeBack() {
        boolean[] ready = {false};
        usingFiles(() -> ready[0] = correction.prepare());
        return ready[0];
    }

    /** For a replica, whose cluster has agreed on a far earlier time. Keys that have expired stay gone. */
    public void setTimeBack(long millis) {
        usingFiles(() -> {
            if (!correction.setBack(millis)) {
                throw new TapeKvException("the store's time cannot be set back yet");
            }
        });
    }

    /** Does now, and to the end, the expiry and compaction that would follow once writes settle. */
    public void runMaintenance() {
        usingFiles(() -> maintenance.round(true));
        order.round();
    }

    /** Call it without an access open. */
    public Snapshot snapshot() {
        try (ReadAccess unused = read()) {
            return new Snapshot(records.log(), syncer.describeLog());
        }
    }

    /** About how many bytes puts may still take. Call it without an access open. */
    public long putRoomBytes() {
        try (WriteAccess unused = write()) {
            budget.measure();
            return budget.putRoom();
        }
    }

    /** Takes no lock, so it may be called with an access open. */
    public StoreStats stats() {
        return new StoreStats(
                records.index().size(),
                Math.max(0, records.expiringKeys()),
                records.liveBytes(),
                compactor.deadBytes(),
                budget.folderBytes(),
                records.index().memoryBytes(),
                order.treeBytes(),
                records.log().segmentCount(),
                compactor.retiredSegments(),
                compactor.movedBytes(),
                expirer.expiredKeys() + compactor.expiredKeys(),
                compactor.lostKeys(),
                syncer.forces(),
                syncer.forceNanos(),
                correction.corrections(),
                clock.aheadMillis(),
                compactor.isUnderWay(),
                budget.isRefusingPuts(),
                failure.hasFailed());
    }

    /** Work that was begun before a close may still run: the close waits for it, and then leaves nothing to force. */
    private void usingFiles(Runnable work) {
        filesInUse.readLock().lock();
        try {
            if (filesClosed) {
                failure.check();
            } else {
                work.run();
            }
        } finally {
            filesInUse.readLock().unlock();
        }
    }

    /** Waits for open accesses, forces the log and saves the index. Closing again does nothing. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        stopWork();
        SegmentAllocator last = allocator;
        filesInUse.writeLock().lock();
        try (disk;
                last) {
            try {
                leaveClean();
            } finally {
                filesClosed = true;
                reclaimer.abandon();
                releaseMemory();
            }
        } catch (IOException e) {
            throw new TapeKvException("cannot close " + disk.describe("") + ": " + explain(e), e);
        } finally {
            filesInUse.writeLock().unlock();
        }
    }

    /**
     * Gives up the contents for those that {@code swap} puts in the folder, as a replica that has fallen behind does.
     * Meanwhile the store is closed, and it stays so if this throws. The folder stays locked.
     */
    public synchronized void replaceFiles(Runnable swap) throws IOException {
        if (closed) {
            throw closedException();
        }
        stopWork();
        filesInUse.writeLock().lock();
        try {
            filesClosed = true;
            reclaimer.abandon();
            releaseMemory();
            allocator.close();
            writer.watches().noteAllPut();
            swap.run();
            written.set(0);
            load(ManifestFile.read(disk));
            filesClosed = false;
            closed = false;
        } finally {
            filesInUse.writeLock().unlock();
        }
    }

    private void stopWork() {
        lock.lockWrite();
        closed = true;
        maintenance.stop();
        lock.unlockWrite();
        order.stop();
        orderTask.stop();
        maintenanceTask.stop();
        manifestTask.stop();
        commitTask.stop();
    }

    private void leaveClean() throws IOException {
        boolean described = syncer.writeManifest();
        writer.enterUnindexed();
        budget.wantSpare(false);
        budget.spare().adjust();
        reclaimer.tidy(syncer.manifest().head());
        budget.allocated(-SegmentReclaimer.trim(disk, records.log().tail(), options.warnings()));
        if (described && budget.hasRoomFor(IndexCheckpoint.bytesFor(records))) {
            try {
                IndexCheckpoint.save(disk, syncer.manifest(), records);
            } catch (IOException e) {
                options.warnings().warn("the index was not saved, so the next start rebuilds it", e);
                disk.delete(IndexCheckpoint.NAME);
            }
        }
    }

    private void releaseMemory() {
        records.log().segments().forEach(Segment::release);
        records.close();
    }

    private static StoreClosedException closedException() {
        return new StoreClosedException("the store is closed");
    }
}
