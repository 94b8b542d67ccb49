package dev.tapekv.internal.store.reader;

import static dev.tapekv.internal.disk.DiskErrors.explain;

import dev.tapekv.DamagedDataException;
import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.disk.ReaderLease;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.PeriodicTask;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store that another process may own, straight from its files. Each access sees all writes that were acknowledged
 * before it was opened. The owner never waits for it. Any thread may call, and its own threads are daemons.
 */
public final class StoreReader implements AutoCloseable {
    private static final long FOLLOW_NANOS = 100_000_000;
    private static final long ORDER_NANOS = 1_000_000_000;

    private static final int MAX_ATTEMPTS = 10;
    /** It doubles, so that the attempts span the second in which a member may be swapping its files. */
    private static final long FIRST_PAUSE_NANOS = 2_000_000;

    private final ReadOnlyDisk disk;
    private final ReaderLease lease;
    private final StoreOptions options;
    private final LongSupplier nanoClock;
    private final StoreLock lock = new StoreLock();
    /** Held, before the store's lock, to follow the owner or to replace the view. */
    private final ReentrantLock upkeep = new ReentrantLock(true);

    private final PeriodicTask followTask = new PeriodicTask("tapekv-follow", FOLLOW_NANOS, this::follow, e -> {});
    private final PeriodicTask orderTask = new PeriodicTask("tapekv-order", ORDER_NANOS, this::order, e -> {});

    /** Changes under both locks. Null if the last attempt to open one failed. */
    private volatile @Nullable LogView view;

    private volatile long followedNanos;
    /** The count of {@link #emptiedFiles} up to which none was the view's. */
    private volatile long harmlessEmptied;

    private volatile long viewsOpened;
    private volatile boolean closed;

    private StoreReader(Path folder, StoreOptions options) {
        this.options = options;
        disk = new ReadOnlyDisk(folder);
        lease = new ReaderLease(folder);
        nanoClock = options.nanoClock();
    }

    /** Throws a {@link TapeKvException} with one line that names the cause. */
    public static StoreReader open(Path folder, StoreOptions options) {
        StoreReader reader = new StoreReader(folder, options);
        try {
            reader.checkFolder();
            reader.read().close();
        } catch (RuntimeException | Error e) {
            reader.close();
            throw e;
        }
        if (options.backgroundThreads()) {
            reader.followTask.start();
            reader.orderTask.start();
        }
        return reader;
    }

    private void checkFolder() {
        try {
            // An owner's refusal of a folder with other files would advise an empty one.
            boolean mayBeStore = disk.list().stream()
                    .anyMatch(name -> name.equals(ManifestFile.NAME) || Segment.isSegmentName(name));
            if (!mayBeStore || !ManifestFile.exists(disk)) {
                throw new TapeKvException(disk.describe("") + " holds no store, and a reader does not create one");
            }
        } catch (IOException e) {
            throw cannotRead(e);
        }
    }

    /** Takes the lock for reading. Close the result soon, on the same thread. */
    public ReadAccess read() {
        for (int attempt = 1; ; attempt++) {
            int stripe = lock.lockRead();
            LogView current = view;
            try {
                if (current != null && isUsable(current) && !current.tail.mayBeBehind()) {
                    return current.readers[stripe];
                }
            } catch (IOException | InternalError toBeMetAgain) {
                // Under the write lock, where the view can be put out of use.
            }
            lock.unlockRead(stripe);
            try {
                if (current != null && catchUp(current, stripe)) {
                    return current.readers[stripe];
                }
            } catch (IOException | DamagedDataException | InternalError e) {
                if (attempt >= MAX_ATTEMPTS) {
                    throw cannotRead(e);
                }
            }
            replace(current);
        }
    }

    private boolean isUsable(LogView current) {
        return !current.isSpoiled() && hasAllFiles();
    }

    /**
     * The owner empties only files that it deleted a whole lease ago, and a view has none that was deleted before it was
     * last followed. The count comes first, because a look at the clock would slow a get.
     */
    private boolean hasAllFiles() {
        return lease.emptiedFiles() == harmlessEmptied
                || nanoClock.getAsLong() - followedNanos < lease.lengthNanos() / 2;
    }

    /** If it returns true, the caller holds the read lock. */
    private boolean catchUp(LogView current, int stripe) throws IOException {
        boolean done = false;
        lock.lockWrite();
        try {
            if (view == current && isUsable(current)) {
                current.change(current.tail::catchUp);
                done = true;
            }
            return done;
        } finally {
            if (done) {
                lock.downgrade(stripe);
            } else {
                lock.unlockWrite();
            }
        }
    }

    /** As far as this reader knows the store. */
    public record Sizes(long keys, long expiringKeys, long liveBytes, long logBytes, long indexBytes) {}

    public Sizes sizes() {
        try (ReadAccess unused = read()) {
            LogView current = Objects.requireNonNull(view);
            LiveRecords records = current.records;
            long hashBytes = records.usedIndexes().stream()
                    .mapToLong(HashIndex::memoryBytes)
                    .sum();
            return new Sizes(
                    records.keyCount(),
                    records.expiringKeys(),
                    records.liveBytes(),
                    records.log().recordBytes(),
                    hashBytes + current.order.treeBytes());
        }
    }

    /** Counts the times that the store has been read afresh. */
    public long viewsOpened() {
        return viewsOpened;
    }

    /** To be noted before an access, for {@link #mustRepeat}. */
    public long emptiedFiles() {
        return lease.emptiedFiles();
    }

    /**
     * Whether the outcome of an access is worthless, be it a result or a failure. This process may have been stopped in the
     * middle of it, for so long that the owner emptied the files that it was reading.
     */
    public boolean mustRepeat(long emptiedFilesBefore) {
        if (lease.emptiedFiles() == emptiedFilesBefore) {
            return false;
        }
        takePendingFault();
        return true;
    }

    /** The JVM reports a fault in a mapping when the thread next returns from native code, which must not be the user's. */
    @SuppressWarnings("ThreadPriorityCheck")
    private static void takePendingFault() {
        try {
            Thread.yield();
        } catch (InternalError expected) {
            // The checksum has told already.
        }
    }

    /** Does nothing if another thread has replaced that view already. */
    private void replace(@Nullable LogView old) {
        upkeep.lock();
        try {
            if (closed) {
                throw new StoreClosedException("the store is closed");
            }
            if (view == old) {
                dropView();
                view = openView();
            }
        } catch (IOException e) {
            throw cannotRead(e);
        } finally {
            upkeep.unlock();
        }
    }

    private void dropView() throws IOException {
        LogView old = view;
        takePendingFault();
        lock.lockWrite();
        view = null;
        if (old != null) {
            old.order.stop();
        }
        lock.unlockWrite();
        if (old != null) {
            old.close();
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock.
    private LogView openView() throws IOException {
        for (int attempt = 1; ; attempt++) {
            lease.close(); // Its file may have been replaced with the store.
            renewLease();
            harmlessEmptied = lease.emptiedFiles();
            followedNanos = nanoClock.getAsLong();
            Manifest before = null;
            try {
                before = ManifestFile.read(disk);
                // The lease is kept up, or the owner would never let a very large store be read to its end.
                LogView opened = LogView.open(disk, lock, options, orderTask::wake, (done, total) -> renewLease());
                viewsOpened++;
                return opened;
            } catch (IOException | DamagedDataException | InternalError e) {
                takePendingFault();
                if (attempt == MAX_ATTEMPTS || closed || (e instanceof DamagedDataException && isStill(before))) {
                    throw cannotRead(e);
                }
                LockSupport.parkNanos(FIRST_PAUSE_NANOS << (attempt - 1));
            }
        }
    }

    private void renewLease() {
        lease.renew(System.currentTimeMillis());
    }

    private boolean isStill(@Nullable Manifest before) {
        try {
            return ManifestFile.read(disk).equals(before);
        } catch (IOException | DamagedDataException e) {
            return false;
        }
    }

    /** The background task: keeps the work of a call small, and gives the owner its disk space back. */
    public void follow() {
        upkeep.lock();
        try {
            LogView current = view;
            long startMillis = System.currentTimeMillis();
            long startNanos = nanoClock.getAsLong();
            long emptied = lease.emptiedFiles();
            if (current != null && hasAllFiles() && tryFollowing(current) && hasAllFiles()) {
                followedNanos = startNanos;
                harmlessEmptied = emptied;
            } else {
                dropView(); // The next call opens another, so a reader that is not used costs nothing.
            }
            if (!closed) {
                lease.renew(startMillis);
            }
        } catch (IOException e) {
            options.warnings().warn("a reader cannot close a file", e);
        } finally {
            upkeep.unlock();
        }
    }

    private static boolean tryFollowing(LogView current) {
        try {
            current.followOwner();
            return true;
        } catch (IOException | RuntimeException | InternalError lostTrack) {
            return false;
        }
    }

    private void order() {
        LogView current = view;
        if (current != null) {
            current.order.round();
            current.records.clears().freeDiscarded();
        }
    }

    private TapeKvException cannotRead(Throwable cause) {
        if (cause instanceof TapeKvException ours) {
            return ours;
        }
        String reason = cause instanceof IOException io ? explain(io) : cause.toString();
        return new TapeKvException("cannot read " + disk.describe("") + ": " + reason, cause);
    }

    /** Waits for open accesses. Closing again does nothing. */
    @Override
    public void close() {
        closed = true;
        upkeep.lock();
        try (disk;
                lease) {
            dropView();
        } catch (IOException e) {
            throw cannotRead(e);
        } finally {
            upkeep.unlock();
            followTask.stop();
            orderTask.stop();
        }
    }
}
