package dev.tapekv.internal.store.index;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.order.KeyTree;
import dev.tapekv.internal.store.order.TrailingTree;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who brings a space's tree of keys up to date. A database that is never asked for order has no tree. A reader does a
 * little work itself, and leaves more than that to the store's own thread, which it then waits for off the lock.
 *
 * <p>Readers and that thread share the store's read lock, so this object's monitor keeps them from each other.
 */
public final class KeyOrder {
    /** About ten milliseconds of building. */
    private static final int MAX_KEYS_BUILT_BY_READER = 16 << 10;

    private static final int BUILD_STEP_KEYS = 64;
    /** How long a writer may have to wait for the walk over the index. */
    private static final long BUILD_SLICE_NANOS = 200_000;

    /** A caller that has written this much may be why the tree is behind, and would be again in every attempt. */
    private static final long MUCH_WRITTEN_BYTES = 256 << 10;

    private final LiveRecords records;
    private final int space;
    private final StoreLock lock;
    private final Runnable wakeTask;

    /** A replica cannot put off an entry of its log, so it keeps the tree from the start, and its readers never wait. */
    private final boolean readersWait;

    private final Entry entry = new Entry();
    private LongSupplier writerBytes = () -> 0;
    private volatile boolean wanted;
    private volatile boolean stopped;
    private @Nullable CompletableFuture<Void> ready;

    KeyOrder(LiveRecords records, int space, StoreLock lock, StoreOptions options, Runnable wakeTask) {
        this.records = records;
        this.space = space;
        this.lock = lock;
        this.wakeTask = wakeTask;
        readersWait = options.backgroundThreads() && !options.isReplica();
        // One tree serves all collections and their sweeper, so the first to need it would wait for the parts of all
        // others.
        wanted = options.isReplica() || space == Spaces.PARTS;
        OrderedIndex restored = records.index(space).ordered;
        if (restored != null) {
            restored.tree.setMerger(wakeTask);
        }
    }

    void setWriterBytes(LongSupplier appendedBytes) {
        writerBytes = appendedBytes;
    }

    /**
     * The tree, with every change in it; good while the caller holds the store's lock and does not write.
     *
     * @throws DataNotReadyException if that would take long
     */
    public KeyTree tree() {
        OrderedIndex ordered = records.index(space).ordered;
        KeyTree tree = ordered != null && ordered.isBuilt() ? ordered.tree.ifCurrent() : null;
        return tree != null ? tree : catchUp();
    }

    private synchronized KeyTree catchUp() {
        if (!records.isUsed(space)) {
            return new KeyTree(records.disk);
        }
        OrderedIndex ordered = orderedIndex();
        if (readersWait && !mayCallerCatchUp(ordered) && ordered.tree.failure() == null) {
            wanted = true;
            ready = ready != null ? ready : new CompletableFuture<>();
            wakeTask.run();
            throw new DataNotReadyException("the keys are being put in order", ready);
        }
        while (!ordered.isBuilt() && ordered.tree.failure() == null) {
            ordered.buildStep(records, space, BUILD_STEP_KEYS, entry);
        }
        ordered.tree.catchUp();
        KeyTree tree = ordered.tree.ifCurrent();
        if (tree == null) {
            Throwable cause = ordered.tree.failure();
            throw new TapeKvException("cannot keep the keys in order: " + cause, cause);
        }
        return tree;
    }

    private boolean mayCallerCatchUp(OrderedIndex ordered) {
        return ordered.isBuilt()
                ? ordered.tree.isNearlyCurrent() || (lock.isWriter() && writerBytes.getAsLong() >= MUCH_WRITTEN_BYTES)
                : ordered.tree.isNearlyCurrent() && records.index(space).size() <= MAX_KEYS_BUILT_BY_READER;
    }

    /** A tree that has failed is started afresh, after a while. */
    private OrderedIndex orderedIndex() {
        OrderedIndex ordered = records.index(space).ordered;
        if (ordered == null || ordered.tree.failedLongAgo()) {
            ordered = new OrderedIndex(new TrailingTree(records.disk, wakeTask), false);
            records.index(space).ordered = ordered;
        }
        return ordered;
    }

    /** How many keys the {@link #tree} may lack, because their records are too damaged to name them. */
    public long unreadableKeys() {
        OrderedIndex ordered = records.index(space).ordered;
        return ordered == null ? 0 : ordered.unreadableKeys();
    }

    /** Needs no lock. */
    long treeBytes() {
        OrderedIndex ordered = records.index(space).ordered;
        return ordered == null ? 0 : ordered.tree.bytes();
    }

    /** Builds, merges or shrinks a little, and returns whether more may be due. Call it without the lock. */
    boolean step(boolean isFirst) {
        if (stopped || (!isWanted() && records.index(space).ordered == null)) {
            return false;
        }
        OrderedIndex ordered = prepareMerge(isFirst);
        return ordered != null
                && (ordered.tree.mergeAll() || shrink(ordered.tree) || !ordered.isBuilt() || isAwaited());
    }

    private boolean isWanted() {
        return wanted && records.isUsed(space);
    }

    private synchronized boolean isAwaited() {
        return ready != null;
    }

    /** Walks some more of the index, hands changes over for merging, and tells the waiting readers when to go on. */
    private @Nullable OrderedIndex prepareMerge(boolean takesPartBatch) {
        OrderedIndex ordered;
        boolean readersMayGoOn;
        int stripe = lock.lockRead();
        try {
            synchronized (this) {
                ordered = records.index(space).ordered;
                if (stopped || (ordered == null && !isWanted())) {
                    return null;
                }
                ordered = ordered != null ? ordered : orderedIndex();
                readersMayGoOn = ordered.tree.failure() != null || advance(ordered, takesPartBatch);
            }
        } finally {
            lock.unlockRead(stripe);
        }
        if (readersMayGoOn) {
            tellReaders();
        }
        return ordered.tree.failure() == null ? ordered : null;
    }

    /** Returns whether a reader could do the rest. */
    private boolean advance(OrderedIndex ordered, boolean takesPartBatch) {
        buildSlice(ordered);
        if (ready != null && ordered.isBuilt()) {
            ordered.tree.keepBatchesSmall();
        }
        boolean isDue = ordered.tree.isFull() || (ordered.isBuilt() && (takesPartBatch || ready != null));
        if (isDue && !ordered.tree.handOver()) {
            ordered.tree.trimBatches();
        }
        return ordered.isBuilt() && ordered.tree.isNearlyCurrent();
    }

    private void buildSlice(OrderedIndex ordered) {
        long startNanos = System.nanoTime();
        while (!ordered.isBuilt() && !ordered.tree.isFull() && System.nanoTime() - startNanos < BUILD_SLICE_NANOS) {
            ordered.buildStep(records, space, BUILD_STEP_KEYS, entry);
        }
    }

    /** Moving pages takes the write lock, since readers of the tree take no other. */
    private boolean shrink(TrailingTree tree) {
        if (!tree.mayShrink()) {
            return false;
        }
        lock.lockWrite();
        try {
            return !stopped && tree.shrink();
        } finally {
            lock.unlockWrite();
        }
    }

    void stop() {
        stopped = true;
        tellReaders();
    }

    private void tellReaders() {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            waiting = ready;
            ready = null;
        }
        if (waiting != null) {
            waiting.complete(null);
        }
    }
}
