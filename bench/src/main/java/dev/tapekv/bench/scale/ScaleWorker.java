package dev.tapekv.bench.scale;

import static dev.tapekv.bench.harness.Lap.STEP_OPERATIONS;

import dev.tapekv.KeyRange;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Latency;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A JVM with one embedded store of small entries. Arguments: the folder, and the number of keys. */
public final class ScaleWorker {
    static final int KEY_BYTES = 8;
    static final int VALUE_BYTES = 16;
    /** Few, because each one that goes to the disk brings its neighbours back into memory. */
    static final int COLD_READS = 400;

    private static final int RANGE_KEYS = 100;

    enum Operation {
        /** Until the first answer. */
        OPEN,
        CLOSE,
        LOAD,
        GET,
        OVERWRITE,
        /** Reads some keys in order, which builds the tree if no checkpoint has it. */
        RANGE,
        /** Starts a thread that overwrites until the JVM ends, one key in the request's time or flat out. */
        KEEP_WRITING,
        /** Replies with a {@link Recording}. */
        COLD_GET
    }

    record Request(Operation operation, long nanos) {}

    private final Path folder;
    private final int keyCount;
    private final SplittableRandom random = new SplittableRandom();
    private final byte[] key = new byte[KEY_BYTES];
    private final byte[] value = Entries.newValue(VALUE_BYTES);
    private @Nullable EmbeddedStore openStore;

    private ScaleWorker(Path folder, int keyCount) {
        this.folder = folder;
        this.keyCount = keyCount;
    }

    public static void main(String[] arguments) {
        Worker.serve(Request.class, new ScaleWorker(Path.of(arguments[0]), Integer.parseInt(arguments[1]))::handle);
    }

    private Object handle(Request request) throws Exception {
        return switch (request.operation()) {
            case OPEN -> Lap.once(this::open);
            case CLOSE -> Lap.once(this::close);
            case LOAD -> load();
            case GET -> Lap.repeat(request.nanos(), () -> get(STEP_OPERATIONS));
            case OVERWRITE -> Lap.repeat(request.nanos(), this::overwrite);
            case RANGE -> Lap.once(this::range);
            case KEEP_WRITING -> Lap.once(() -> keepWriting(request.nanos()));
            case COLD_GET -> timeEachGet();
        };
    }

    private long open() {
        openStore = EmbeddedStore.open(folder);
        BenchFailure.check(store().size() == keyCount, "reopened with " + store().size() + " keys, not " + keyCount);
        return get(1);
    }

    private long close() {
        store().close();
        return 1;
    }

    private Lap load() throws Exception {
        openStore = EmbeddedStore.open(folder);
        return Lap.once(() -> {
            for (int number = 0; number < keyCount; number++) {
                put(number);
            }
            return keyCount;
        });
    }

    private long get(int count) {
        EmbeddedStore store = store();
        for (int done = 0; done < count; done++) {
            int number = random.nextInt(keyCount);
            Entries.check(number, store.read(Entries.key(number, key), value) == VALUE_BYTES, value);
        }
        return count;
    }

    private long overwrite() {
        for (int done = 0; done < STEP_OPERATIONS; done++) {
            put(random.nextInt(keyCount));
        }
        return STEP_OPERATIONS;
    }

    private long range() {
        KeyRange from =
                KeyRange.between(Entries.key(random.nextInt(keyCount), key).clone(), null);
        BenchFailure.check(!store().range(from, RANGE_KEYS).isEmpty(), "a range lacks its first key");
        return 1;
    }

    private long keepWriting(long nanosEach) {
        long startNanos = System.nanoTime();
        new Thread(() -> {
                    for (long dueNanos = startNanos; ; ) {
                        dueNanos += overwrite() * nanosEach;
                        LockSupport.parkNanos(dueNanos - System.nanoTime());
                    }
                })
                .start();
        return 1;
    }

    private void put(int number) {
        store().put(Entries.key(number, key), Entries.value(number, value));
    }

    private Recording timeEachGet() {
        Histogram latencies = Latency.newHistogram();
        long start = System.nanoTime();
        for (int done = 0; done < COLD_READS; done++) {
            long before = System.nanoTime();
            get(1);
            latencies.recordValue(System.nanoTime() - before);
        }
        return Recording.of(latencies, System.nanoTime() - start);
    }

    private EmbeddedStore store() {
        return Objects.requireNonNull(openStore, "the store is not open");
    }
}
