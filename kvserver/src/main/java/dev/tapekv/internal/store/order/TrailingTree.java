package dev.tapekv.internal.store.order;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A tree that writers do not wait for. Their changes gather in one batch while another thread merges the batch before
 * it, without the store's lock. A writer that gets too far ahead merges too, in small steps.
 *
 * <p>Whoever adds to or hands over the gathering batch has the store to itself, or holds its read lock and keeps other
 * readers from doing the same. A reader that has {@linkplain #catchUp caught up} needs no more than the store's lock,
 * since nothing is left to merge until the next write.
 */
public final class TrailingTree implements AutoCloseable {
    /** What a reader that comes often may have to merge, a few times over. */
    private static final int MIN_BATCH_CHANGES = 4 << 10;

    /** Large batches merge faster. They take up to 6% of a small heap. */
    private static final int MAX_BATCH_CHANGES = (int)
            Math.max(MIN_BATCH_CHANGES, Math.min(128 << 10, Runtime.getRuntime().maxMemory() >> 12));

    private static final int STEP_CHANGES = 2 << 10;
    private static final int PACE_CHANGES = 256;
    private static final int AWAITED_BATCHES = 256;
    private static final long RETRY_NANOS = 5_000_000_000L;

    private final Disk disk;
    private final KeyTree tree;
    private Runnable wakeMerger;

    /** Guards the tree and {@link #merging}. Fair, or the merging thread would keep a writer out for a whole batch. */
    private final ReentrantLock mergeLock = new ReentrantLock(true);

    private ChangeBatch gathering = new ChangeBatch();
    private ChangeBatch merging = new ChangeBatch();
    private volatile boolean isMerging;
    private volatile double mergeProgress;

    /** The gathering batch is handed over at this weight, and reaches twice that at most. */
    private int batchChanges = MIN_BATCH_CHANGES;

    private int nextPaceWeight = PACE_CHANGES;
    private int smallBatchesLeft;
    private volatile boolean current = true;
    private volatile boolean closed;
    private volatile @Nullable Throwable failure;
    private long failedNanos;

    public TrailingTree(Disk disk, Runnable wakeMerger) {
        this(disk, new KeyTree(disk), wakeMerger);
    }

    private TrailingTree(Disk disk, KeyTree tree, Runnable wakeMerger) {
        this.disk = disk;
        this.tree = tree;
        this.wakeMerger = wakeMerger;
    }

    /** Takes over the chunks of a {@link #snapshot}. Writers merge for themselves until it is given a merger. */
    public static TrailingTree restore(Disk disk, MemoryBlocks chunks, ByteBuffer description) {
        TrailingTree restored = new TrailingTree(disk, new KeyTree(disk, chunks, description), () -> {});
        ChangeBatch.forEachIn(description, restored::add);
        return restored;
    }

    /** Before other threads use the tree. */
    public void setMerger(Runnable wake) {
        wakeMerger = wake;
    }

    /** The tree with all changes so far, merged or not; null if it has failed. Call it under the write lock. */
    public @Nullable TreeSnapshot snapshot() {
        mergeLock.lock();
        try {
            if (closed) {
                return null;
            }
            ByteBuffer description = tree.describe(merging.bytes() + gathering.bytes());
            merging.copyTo(description);
            gathering.copyTo(description);
            tree.pages.snapshot = new TreeSnapshot(disk, tree.pages, mergeLock, description.flip());
            return tree.pages.snapshot;
        } finally {
            mergeLock.unlock();
        }
    }

    /** About what a snapshot takes. It leaves out the unused end of the last chunk. */
    public long snapshotBytes() {
        long chunkBytes = Math.max(tree.pages.usedBytes(), bytes() - MemoryBlocks.BLOCK_BYTES);
        return chunkBytes + merging.bytes() + gathering.bytes();
    }

    /** See {@link MemoryBlocks#moveOffFile}. Call it under the write lock. */
    public @Nullable Mapping moveOffFile(Mapping target) {
        mergeLock.lock();
        try {
            return tree.pages.blocks.moveOffFile(target);
        } finally {
            mergeLock.unlock();
        }
    }

    public TrailingTree newEmpty() {
        return new TrailingTree(disk, wakeMerger);
    }

    /** Adds a key or changes its expiry, which is 0 for never. Like {@link #remove}, it never throws. */
    public void put(Slice key, long expiresAtMillis) {
        add(key, expiresAtMillis == 0 ? Node.NEVER : Math.max(1, expiresAtMillis));
    }

    public void remove(Slice key) {
        add(key, ChangeBatch.REMOVED);
    }

    private void add(Slice key, long expiry) {
        if (closed) {
            return;
        }
        if (current) {
            current = false;
        }
        try {
            gathering.add(key, expiry);
        } catch (OutOfMemoryError e) {
            fail(e);
        }
        if (gathering.weight() >= nextPaceWeight) {
            keepPace();
        }
    }

    private void keepPace() {
        while (isOutrun()) {
            mergeLock.lock();
            try {
                if (isOutrun()) { // The other thread has usually done a step meanwhile.
                    mergeStep();
                }
            } finally {
                mergeLock.unlock();
            }
        }
        if (isFull() && handOver()) {
            wakeMerger.run();
        }
        nextPaceWeight = gathering.weight() + PACE_CHANGES;
    }

    private boolean isOutrun() {
        return isMerging && gathering.weight() > batchChanges * (1 + mergeProgress);
    }

    /** Whether enough has gathered to be worth a {@link #handOver}. */
    public boolean isFull() {
        return gathering.weight() >= batchChanges;
    }

    /** Leaves what has gathered to {@link #mergeAll}, unless that is still busy or there is nothing. */
    public boolean handOver() {
        if (isMerging || gathering.unapplied() == 0 || closed) {
            return false;
        }
        ChangeBatch empty = merging;
        merging = gathering;
        gathering = empty;
        batchChanges = smallBatchesLeft > 0 ? MIN_BATCH_CHANGES : Math.min(2 * batchChanges, MAX_BATCH_CHANGES);
        smallBatchesLeft = Math.max(0, smallBatchesLeft - 1);
        nextPaceWeight = PACE_CHANGES;
        mergeProgress = 0;
        isMerging = true;
        return true;
    }

    /** Merges what was handed over, and returns whether there was any. It needs no lock. */
    public boolean mergeAll() {
        boolean any = isMerging;
        while (isMerging) {
            mergeStep();
        }
        return any;
    }

    /** Takes about a millisecond. */
    private void mergeStep() {
        mergeLock.lock();
        try {
            if (isMerging) {
                boolean done = merging.applyTo(tree, STEP_CHANGES);
                mergeProgress = done ? 1 : merging.progress();
                isMerging = !done;
            }
        } catch (RuntimeException | OutOfMemoryError | InternalError e) {
            fail(e);
        } finally {
            mergeLock.unlock();
        }
    }

    /** Whether {@link #catchUp} would take no more than about ten milliseconds. */
    public boolean isNearlyCurrent() {
        return gathering.weight() + (isMerging ? merging.unapplied() : 0) <= 5 * MIN_BATCH_CHANGES;
    }

    /** Keeps the batches small for a reader that is about to come back, so that no rate of writes can starve it. */
    public void keepBatchesSmall() {
        smallBatchesLeft = AWAITED_BATCHES;
    }

    /** The tree, if it holds every change. */
    public @Nullable KeyTree ifCurrent() {
        return current ? tree : null;
    }

    /** Merges all that is left. Afterwards there is a tree {@link #ifCurrent}, or a {@link #failure}. */
    public void catchUp() {
        smallBatchesLeft = 1;
        mergeLock.lock();
        try {
            do {
                mergeAll();
            } while (handOver());
            batchChanges = MIN_BATCH_CHANGES;
            current = !closed;
        } finally {
            mergeLock.unlock();
        }
    }

    /** Gives back the heap that batches no longer need. */
    public void trimBatches() {
        if (!isMerging) {
            gathering.trimIfEmpty();
            merging.trimIfEmpty();
        }
    }

    /** A guess, since it takes no lock. */
    public boolean mayShrink() {
        return !closed && tree.pages.hasSpareChunk();
    }

    /** Gives back some memory that deletes have freed, and returns whether it did. Call it under the write lock. */
    public boolean shrink() {
        mergeLock.lock();
        try {
            return !closed && tree.shrink();
        } finally {
            mergeLock.unlock();
        }
    }

    public long bytes() {
        return tree.pages.allocatedBytes();
    }

    /** What has made the tree give up and close, such as a lack of memory. */
    public @Nullable Throwable failure() {
        return failure;
    }

    /** Whether it failed so long ago that a new tree is worth a try. */
    public boolean failedLongAgo() {
        return failure != null && System.nanoTime() - failedNanos > RETRY_NANOS;
    }

    private void fail(Throwable cause) {
        failedNanos = System.nanoTime();
        failure = cause;
        close();
    }

    @Override
    public void close() {
        mergeLock.lock();
        try {
            closed = true;
            current = false;
            isMerging = false;
            tree.close();
        } finally {
            mergeLock.unlock();
        }
    }
}
