package dev.tapekv.bench.skew;

import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A JVM that loads a store, overwrites some of its keys as fast as it can, and counts what that costs on the disk. */
public final class SkewWorker {
    static final int VALUE_BYTES = 200;
    /** With its header and padding. */
    static final int RECORD_BYTES = 240;

    static final int HOT_KEYS = 1000;
    static final double FULLNESS = 0.85;

    /** In a reduced run, the store's fixed files would take all that is left. */
    private static final long MIN_SPARE_BYTES = 12 << 20;

    private static final long BURST_WRITES = 1_000_000;
    /** Long enough for the store to find itself idle. */
    private static final long PAUSE_MILLIS = 2500;

    enum Load {
        HOT,
        BURSTS,
        NEAR_LIMIT,
        NINETY_TEN,
        UNIFORM
    }

    record Request(Load load, String folder, int keys, long writes, long seed) {}

    /** The time leaves out the pauses. */
    record Result(long movedBytes, long peakFolderBytes, long nanos) {}

    private final Request request;
    private final SplittableRandom random;
    private final byte[] key = new byte[Entries.KEY_BYTES];
    private final byte[] value = Entries.newValue(VALUE_BYTES);
    private final Slice keySlice = Slice.of(key);
    private final Slice valueSlice = Slice.of(value);

    private SkewWorker(Request request) {
        this.request = request;
        this.random = new SplittableRandom(request.seed());
    }

    public static void main(String[] arguments) {
        Worker.serve(Request.class, request -> new SkewWorker(request).run());
    }

    private Result run() throws InterruptedException {
        Path folder = Path.of(request.folder());
        StoreOptions options = new StoreOptions();
        if (request.load() == Load.NEAR_LIMIT) {
            long liveBytes = (long) request.keys() * RECORD_BYTES;
            options.maxDiskBytes(Math.max((long) (liveBytes / FULLNESS), liveBytes + MIN_SPARE_BYTES));
        }
        AtomicLong peakBytes = new AtomicLong();
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        try (Store store = Store.open(folder, options)) {
            for (int number = 0; number < request.keys(); number++) {
                put(store, number);
            }
            var unused = sampler.scheduleAtFixedRate(
                    () -> peakBytes.accumulateAndGet(lengthOf(folder), Math::max), 0, 10, TimeUnit.MILLISECONDS);
            long nanos = overwrite(store);
            Result result = new Result(store.stats().compactedBytes(), peakBytes.get(), nanos);
            check(store);
            return result;
        } finally {
            sampler.shutdownNow();
        }
    }

    /** The holes in files count too, so this errs on the high side. */
    private static long lengthOf(Path folder) {
        return Folders.files(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    private long overwrite(Store store) throws InterruptedException {
        long bursts = request.load() == Load.BURSTS ? Math.max(2, request.writes() / BURST_WRITES) : 1;
        long nanos = 0;
        for (int burst = 0; burst < bursts; burst++) {
            Thread.sleep(burst > 0 ? PAUSE_MILLIS : 0);
            long start = System.nanoTime();
            for (long done = 0; done < request.writes() / bursts; done++) {
                put(store, nextNumber());
            }
            nanos += System.nanoTime() - start;
        }
        return nanos;
    }

    /** The keys that are written often lie spread among the others. */
    private int nextNumber() {
        int keys = request.keys();
        return switch (request.load()) {
            case HOT, BURSTS, NEAR_LIMIT -> (int) ((long) random.nextInt(HOT_KEYS) * keys / HOT_KEYS);
            case NINETY_TEN -> random.nextInt(keys / 10) * 10 + (random.nextInt(10) > 0 ? 0 : 1 + random.nextInt(9));
            case UNIFORM -> random.nextInt(keys);
        };
    }

    private void put(Store store, int number) {
        Entries.key(number, key);
        Entries.value(number, value);
        store.put(keySlice, valueSlice);
    }

    private void check(Store store) {
        Entry entry = new Entry();
        try (ReadAccess access = store.read()) {
            for (int number = 0; number < request.keys(); number++) {
                Entries.key(number, key);
                boolean found = access.get(keySlice, entry) && entry.recordBytes() == RECORD_BYTES;
                Entries.check(number, found, found ? entry.copyValue() : value);
            }
        }
    }
}
