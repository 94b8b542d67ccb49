package dev.tapekv.internal.store.support;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** How to open a store. The defaults suit any size. */
public final class StoreOptions {
    public static final long MIN_MAX_DISK_BYTES = 1 << 20;

    /** Told how a replay of the log is going, on the opening thread, after each segment. */
    public interface Progress {
        void replayed(long doneBytes, long totalBytes);
    }

    private boolean syncAlways;
    private boolean replica;
    private boolean evictsWhenFull;
    private long maxDiskBytes = Long.MAX_VALUE;
    private @Nullable Long historyBytes;
    private LongSupplier clock = System::currentTimeMillis;
    private Progress progress = (done, total) -> {};
    private Warnings warnings = new Warnings(warning -> {}, alert -> {});

    private @Nullable Long hashSeed;
    private int segmentBytes = 4 << 20;
    private boolean backgroundThreads = true;
    private LongSupplier nanoClock = System::nanoTime;

    /** Whether a write may be acknowledged only once it is forced, rather than be forced within a second. */
    public StoreOptions syncAlways(boolean always) {
        syncAlways = always;
        return this;
    }

    public StoreOptions maxDiskBytes(long bytes) {
        if (bytes < MIN_MAX_DISK_BYTES) {
            throw new IllegalArgumentException("the disk limit must be at least 1 MiB, not " + bytes + " bytes");
        }
        maxDiskBytes = bytes;
        return this;
    }

    /** Whether the keys that have not been used lately make way at the disk limit, rather than puts being refused. */
    public StoreOptions evictWhenFull(boolean evicts) {
        evictsWhenFull = evicts;
        return this;
    }

    /** How much of the newest log the cleaner leaves alone, unless the disk is nearly full. */
    public StoreOptions historyBytes(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("the history cannot be " + bytes + " bytes");
        }
        historyBytes = bytes;
        return this;
    }

    /** Epoch milliseconds; called from any thread. See {@link StoreClock} for one that goes back. */
    public StoreOptions clock(LongSupplier epochMillis) {
        clock = epochMillis;
        return this;
    }

    /**
     * For a member of a cluster, whose folder opens in no other way. Time then passes only through {@link
     * WriteAccess#beginReplicated}, and the cluster's log is what makes writes durable.
     */
    public StoreOptions replica() {
        replica = true;
        return syncAlways(false).clock(() -> 0);
    }

    public StoreOptions onProgress(Progress listener) {
        progress = listener;
        return this;
    }

    /** Gets one line for each thing that an operator should know of, from any thread. It must not call the store. */
    public StoreOptions onWarning(Consumer<String> listener) {
        return onWarning(listener, listener);
    }

    /** Likewise, but {@code alertListener} gets the lines about what no call fails for. */
    public StoreOptions onWarning(Consumer<String> listener, Consumer<String> alertListener) {
        warnings = new Warnings(listener, alertListener);
        return this;
    }

    /** Fixes the hash seed of a store that is yet to be created. Stores with one seed share their scan cursors. */
    public StoreOptions hashSeed(long seed) {
        hashSeed = seed;
        return this;
    }

    /** The size of a small store's segments, which also scales compaction's thresholds. Tests shrink it. */
    public StoreOptions segmentBytes(int bytes) {
        segmentBytes = bytes;
        return this;
    }

    /** Tests that must be repeatable turn the threads off, and call {@code Store.runMaintenance} themselves. */
    public StoreOptions backgroundThreads(boolean running) {
        backgroundThreads = running;
        return this;
    }

    /** Tells how fast writes come. */
    public StoreOptions nanoClock(LongSupplier nanos) {
        nanoClock = nanos;
        return this;
    }

    public boolean syncAlways() {
        return syncAlways;
    }

    public boolean isReplica() {
        return replica;
    }

    public boolean evictsWhenFull() {
        return evictsWhenFull;
    }

    public long maxDiskBytes() {
        return maxDiskBytes;
    }

    /** By default 16 MiB, and less under a small disk limit. */
    public long historyBytes() {
        return historyBytes != null ? historyBytes : 4L * smallSegmentBytes();
    }

    public LongSupplier clock() {
        return clock;
    }

    public Progress progress() {
        return progress;
    }

    public Warnings warnings() {
        return warnings;
    }

    public @Nullable Long hashSeed() {
        return hashSeed;
    }

    public boolean backgroundThreads() {
        return backgroundThreads;
    }

    public LongSupplier nanoClock() {
        return nanoClock;
    }

    public int smallSegmentBytes() {
        return (int) Math.min(segmentBytes, Long.highestOneBit(maxDiskBytes / 32));
    }
}
