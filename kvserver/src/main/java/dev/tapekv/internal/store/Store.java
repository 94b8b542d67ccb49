package dev.tapekv.internal.store;

import static dev.tapekv.internal.disk.DiskErrors.explain;

import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.access.KeyWatch;
import dev.tapekv.internal.store.access.LogScan;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.feed.History;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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

    private final Disk disk;
    private final StoreOptions options;
    private final boolean syncAlways;
    private final StoreLock lock = new StoreLock();
    /** Changes only in {@link #replaceFiles}, while the store is closed. */
    private StoreParts parts;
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
        parts = new StoreParts(disk, manifest, options, lock, this::endWrite, this::forceWritten);
        parts.startTasks();
    }

    /** Takes the lock for reading. Close the result soon, on the same thread. */
    public ReadAccess read() {
        int stripe = lock.lockRead();
        if (closed) {
            lock.unlockRead(stripe);
            throw closedException();
        }
        if (parts.writer.hasUnindexed()) {
            lock.unlockRead(stripe);
            lockIndexed();
            lock.downgrade(stripe);
        }
        return parts.readers[stripe];
    }

    /** Whether some record may be on the disk alone, so that {@link ReadAccess#allowWaiting} matters. Needs no lock. */
    public boolean mayBeCold() {
        return parts.records.coldReads().mayBeNeeded();
    }

    /** Takes the lock for writing. Close the result soon, on the same thread. */
    public WriteAccess write() {
        lockIndexed();
        parts.writer.open();
        if (parts.correction.isDue()) {
            lock.unlockWrite();
            usingFiles(parts.correction::begin);
            lockIndexed();
            parts.writer.open();
        }
        return parts.writer;
    }

    /** Call it before a write on a thread that may block: see {@link StoreLock#backOffIfCrowded}. */
    public void backOffIfCrowded() {
        lock.backOffIfCrowded();
    }

    /** A put in an access of its own. When many follow each other, it is much the quicker way. Returns its version. */
    public long put(Slice key, Slice value) {
        lockOpen();
        try (ExclusiveAccess access = parts.writer) {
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
            parts.writer.enterUnindexed();
        } catch (RuntimeException e) {
            lock.unlockWrite();
            throw e;
        }
    }

    /** Call it with an access open, so that no put slips in between what that has read and the watch. */
    public KeyWatch watch(Slice key) {
        return parts.writer.watches().add(parts.records.hash(key));
    }

    /** For watches. It is closed with the store, and another takes its place if the files are replaced. */
    public History history() {
        try (ReadAccess unused = read()) {
            return parts.history;
        }
    }

    /** About the newest version given out. It takes no lock. */
    public long lastVersion() {
        return parts.writer.lastVersion();
    }

    private void endWrite() {
        boolean outrun = false;
        try {
            if (parts.writer.appendedBytes() > 0) {
                written.lazySet(parts.records.log().end());
                parts.sweeper.afterWrite(parts.writer.appendedBytes());
                outrun = parts.maintenance.afterWrite(parts.writer.appendedBytes());
            }
        } finally {
            lock.unlockWrite();
        }
        parts.history.afterWrite();
        parts.records.clears().freeDiscardedIfMany();
        if (outrun) {
            catchUp();
        }
    }

    private void catchUp() {
        try {
            usingFiles(() -> parts.maintenance.catchUp());
        } catch (TapeKvException closedOrFailed) {
            // The caller's write is done. The next one is told.
        }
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
        if (ticket <= parts.syncer.durablePosition()) {
            return true;
        }
        parts.failure.check();
        parts.commitTask.wake();
        return false;
    }

    /** Blocks until a ticket's answer may be given. Call it without an access open. */
    public void awaitDurable(long ticket) {
        if (ticket > parts.syncer.durablePosition()) {
            usingFiles(() -> parts.syncer.force(ticket, written::get));
        }
    }

    private void forceWritten() {
        while (written.get() > parts.syncer.durablePosition()) {
            parts.syncer.force(written.get(), written::get);
        }
    }

    /** Runs {@code wakeUp}, which must be quick, after each force, whether it succeeded or not. Returns its removal. */
    public Runnable onDurable(Runnable wakeUp) {
        parts.syncer.listeners().add(wakeUp);
        return () -> parts.syncer.listeners().remove(wakeUp);
    }

    /** Blocks until everything written so far is durable, in either mode. Call it without an access open. */
    public void force() {
        usingFiles(() -> parts.syncer.writeManifest());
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
        usingFiles(() -> ready[0] = parts.correction.prepare());
        return ready[0];
    }

    /** For a replica, whose cluster has agreed on a far earlier time. Keys that have expired stay gone. */
    public void setTimeBack(long millis) {
        usingFiles(() -> {
            if (!parts.correction.setBack(millis)) {
                throw new TapeKvException("the store's time cannot be set back yet");
            }
        });
    }

    /**
     * For a replica, which deletes no expired key by itself: some that are due by this clock, for its leader to {@linkplain
     * WriteAccess#drop drop}. Call it often, without an access open.
     */
    public List<Slice> dueKeys(long clockMillis) {
        try (WriteAccess unused = write()) {
            return parts.expirer.dueKeys(clockMillis);
        }
    }

    /** For a replica whose leader logs no expiries: they leave no record, until the next call of {@link #dueKeys}. */
    public void expireWithoutRecords() {
        try (WriteAccess unused = write()) {
            parts.expirer.unlinkFromNowOn();
        }
    }

    /** Does now, and to the end, the expiry and compaction that would follow once writes settle. */
    public void runMaintenance() {
        usingFiles(() -> {
            parts.maintenance.round(true);
            parts.records.coldReads().survey(lock, true);
            parts.sweeper.round(); // The parts of keys that have just expired, too.
            parts.maintenance.round(true);
        });
        parts.order.round();
        usingFiles(parts.checkpointer::tidy);
    }

    public boolean evictsWhenFull() {
        return options.evictsWhenFull();
    }

    /** Whether a replica that is a cache has become so full that its leader should {@link #evict}. */
    public boolean wantsEviction() {
        return parts.cleaner.wantsEviction();
    }

    /** Deletes some of the keys that have not been used lately, through an access whose writes are replicated. */
    public void evict(WriteAccess access) {
        parts.cleaner.evict(access);
    }

    /** Takes one step of the cleaning that would follow once writes settle, so that a test can act in between. */
    void stepCleaner() {
        usingFiles(() -> parts.maintenance.cleanSome(true));
    }

    /** For tests: takes a checkpoint now if there is room, and returns whether it did. They may write between its steps. */
    boolean checkpoint(Runnable betweenSteps) {
        return parts.checkpointer.take(betweenSteps);
    }

    /** Call it without an access open. */
    public Snapshot snapshot() {
        try (ReadAccess unused = read()) {
            return new Snapshot(parts.records.log(), parts.syncer.describeLog());
        }
    }

    /** Call it without an access open. */
    public LogScan scanLog() {
        LogScan scan = new LogScan(disk);
        try {
            for (boolean more = true; more; ) {
                try (ReadAccess unused = read()) {
                    more = scan.markSome(parts.records);
                }
            }
            return scan;
        } catch (RuntimeException | Error e) {
            scan.close();
            throw e;
        }
    }

    /** About how many bytes puts may still take. Call it without an access open. */
    public long putRoomBytes() {
        try (WriteAccess unused = write()) {
            parts.budget.measure();
            return parts.budget.putRoom();
        }
    }

    /** For a write that must not be refused: waits for the room that cleaning has won, if so many bytes need it. */
    public void freeRoomFor(long bytes) {
        usingFiles(() -> parts.maintenance.freeRoomFor(bytes));
    }

    /** Takes no lock, so it may be called with an access open. */
    public StoreStats stats() {
        return parts.stats();
    }

    /** Work that was begun before a close may still run: the close waits for it, and then leaves nothing to force. */
    private void usingFiles(Runnable work) {
        filesInUse.readLock().lock();
        try {
            if (filesClosed) {
                parts.failure.check();
            } else {
                work.run();
            }
        } finally {
            filesInUse.readLock().unlock();
        }
    }

    /** Waits for open accesses, forces the log and takes a checkpoint. Closing again does nothing. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        stopWork();
        SegmentAllocator last = parts.allocator;
        filesInUse.writeLock().lock();
        try (disk;
                last) {
            try {
                parts.leaveClean();
            } finally {
                filesClosed = true;
                parts.reclaimer.abandon();
                parts.releaseMemory();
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
            parts.reclaimer.abandon();
            parts.releaseMemory();
            parts.allocator.close();
            parts.writer.watches().noteAllPut();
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
        parts.history.close();
        parts.maintenance.stop();
        parts.sweeper.stop();
        lock.unlockWrite();
        parts.stopTasks();
    }

    private static StoreClosedException closedException() {
        return new StoreClosedException("the store is closed");
    }
}
