package dev.tapekv.internal.store.checkpoint;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.SavedIndexes;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.support.MemoryBlocks;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.store.support.Warnings;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a store's checkpoint fresh, as far as that is worth its cost. Call it without the store's lock. */
public final class Checkpointer {
    private static final int MEMORY_PAGE_BYTES = 4096;
    private static final long COURTESY_NANOS = 2_000_000;
    /** What the directory, the alignment of blocks and a few changes may add. */
    private static final int SLACK_BYTES = 8 << 10;

    private static final int ALWAYS_KEPT_BYTES = 64 << 10;

    private final Disk disk;
    private final LiveRecords records;
    private final StoreLock lock;
    private final Syncer syncer;
    private final DiskBudget budget;
    private final CheckpointFiles files;
    private final Consumer<Runnable> atRest;
    private final Warnings warnings;
    private final CheckpointSchedule schedule;

    /** Of the checkpoint that is on the disk. */
    private @Nullable Cut cut;
    /** The size that the indexes had at that cut, or 0 if it lacks a tree. */
    private long savedBytes;

    private boolean usesFile;
    private volatile boolean stopped;

    /** How things stand, at one moment. */
    private record Lag(long checkpointBytes, long replayBytes, long staleBytes, long logBytes, long putRoom) {
        /** Pages are not given back as keys go, so after many deletes a replay can be the shorter read. */
        boolean beatsReplay() {
            return checkpointBytes <= 2 * logBytes + ALWAYS_KEPT_BYTES;
        }
    }

    /**
     * @param loaded the checkpoint that the store was opened from
     * @param atRest runs its argument under the write lock, with all puts indexed and the cleaner between passes
     */
    public Checkpointer(
            Disk disk,
            LiveRecords records,
            @Nullable Checkpoint loaded,
            StoreLock lock,
            Syncer syncer,
            DiskBudget budget,
            Consumer<Runnable> atRest,
            StoreOptions options) {
        this.disk = disk;
        this.records = records;
        this.lock = lock;
        this.syncer = syncer;
        this.budget = budget;
        this.atRest = atRest;
        files = budget.checkpoints();
        warnings = options.warnings();
        schedule = new CheckpointSchedule(options.smallSegmentBytes());
        cut = loaded == null ? null : loaded.cut();
        savedBytes = expectedBytes();
        usesFile = files.finishedBytes() > MemoryBlocks.BLOCK_BYTES;
    }

    /** The background task, once a second. */
    public synchronized void tick() {
        leaveFile();
        Lag lag = measure();
        dropIfInTheWay(lag);
        if (schedule.tick(lag.checkpointBytes, lag.replayBytes, lag.staleBytes)) {
            boolean isAffordable = lag.beatsReplay() && lag.putRoom >= 3 * lag.checkpointBytes;
            if (!isAffordable || !write(lag, true, this::yieldBetweenSteps) || savedBytes == 0) {
                schedule.missed();
            }
        }
    }

    /** Lets a request that shares the core go first. Returns whether to go on. */
    @SuppressWarnings("ThreadPriorityCheck")
    private boolean yieldBetweenSteps() {
        Thread.yield();
        return !stopped;
    }

    /** Deletes the checkpoint if it is no longer worth its space. */
    public synchronized void tidy() {
        dropIfInTheWay(measure());
    }

    /** Before a writer has to, and before the cleaner works hard for the room that the checkpoint takes. */
    private void dropIfInTheWay(Lag lag) {
        if (lag.putRoom < files.bytes() || !lag.beatsReplay()) {
            files.drop();
        }
    }

    /** Takes one now if there is room, and returns whether it did. {@code betweenSteps} may use the store. */
    public synchronized boolean take(Runnable betweenSteps) {
        leaveFile();
        Lag lag = measure();
        return lag.putRoom >= lag.checkpointBytes
                && write(lag, true, () -> {
                    betweenSteps.run();
                    return !stopped;
                });
    }

    /** Makes the background task give up what it is doing. */
    public void stop() {
        stopped = true;
    }

    /** Once writes have ceased. It is not forced: should a power cut tear it, its checksums tell. */
    public synchronized void takeLast() {
        Lag lag = measure();
        if (cut != null
                && lag.staleBytes <= SLACK_BYTES + lag.checkpointBytes / 16
                && cut.isCurrent(syncer.manifest(), records.log())) {
            return;
        }
        if (!lag.beatsReplay() || !budget.hasRoomFor(lag.checkpointBytes)) {
            files.drop();
        }
        if (lag.beatsReplay() && budget.hasRoomFor(lag.checkpointBytes)) {
            write(lag, false, () -> true);
        }
    }

    private long expectedBytes() {
        return SavedIndexes.bytesFor(records) + Cut.bytesFor(records.log().segmentCount()) + SLACK_BYTES;
    }

    private Lag measure() {
        lock.lockWrite();
        try {
            Log log = records.log();
            budget.measure();
            long bytes = expectedBytes();
            cut = files.finishedBytes() == 0 ? null : cut;
            long replayBytes = cut == null ? log.recordBytes() : cut.uncoveredBytes(log);
            long otherBytes = cut == null ? 0 : cut.removedBytes(log) + Math.abs(bytes - savedBytes);
            return new Lag(bytes, replayBytes, replayBytes + otherBytes, log.recordBytes(), budget.putRoom());
        } finally {
            lock.unlockWrite();
        }
    }

    private boolean write(Lag lag, boolean forcing, BooleanSupplier mayGoOn) {
        try {
            Cut taken;
            boolean hasAllTrees;
            SectionWriter out;
            try (DiskFile file = files.begin(lag.checkpointBytes)) {
                out = new SectionWriter(file, forcing);
                BooleanSupplier isWanted = () -> mayGoOn.getAsBoolean() && files.grewTo(out.bytes());
                try (CheckpointWriter writer =
                        new CheckpointWriter(disk, records, lock, out, lag.checkpointBytes, isWanted)) {
                    taken = writer.write(syncer::describeLog, atRest);
                    hasAllTrees = writer.hasAllTrees();
                }
                if (taken == null) {
                    return false;
                }
                out.finish();
            }
            // No power cut may take a record that the checkpoint points at, or the time at which it lacks a key.
            if (!syncer.writeManifest() || !files.publish(out.bytes())) {
                return false;
            }
            cut = taken;
            savedBytes = hasAllTrees ? lag.checkpointBytes : 0;
            return true;
        } catch (IOException e) {
            warnings.warn("a checkpoint was not saved, so the next start has more of the log to replay", e);
            return false;
        } finally {
            files.dropUnfinished();
        }
    }

    /**
     * Moves the blocks that the open has mapped to memory of their own. Otherwise the file would keep its disk space
     * after it is replaced, and a page that the kernel dropped would be read again without a check.
     */
    private void leaveFile() {
        while (usesFile && !stopped) {
            Mapping own = disk.allocate(MemoryBlocks.BLOCK_BYTES);
            for (int at = 0; at < MemoryBlocks.BLOCK_BYTES; at += MEMORY_PAGE_BYTES) {
                own.buffer().put(at, (byte) 0); // The faults are most of the cost, and need no lock.
            }
            Mapping left;
            lock.lockWrite();
            try {
                left = SavedIndexes.moveOffFile(records, own);
            } finally {
                lock.unlockWrite();
            }
            usesFile = left != null;
            (left != null ? left : own).close();
            LockSupport.parkNanos(COURTESY_NANOS);
        }
    }
}
