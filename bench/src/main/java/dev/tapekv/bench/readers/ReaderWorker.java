package dev.tapekv.bench.readers;

import static dev.tapekv.bench.harness.Lap.STEP_OPERATIONS;

import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A JVM that owns a store, or one that reads it. Arguments: the folder, and the number of keys. */
public final class ReaderWorker {
    static final int WRITES_A_SECOND = 100_000;

    private static final long BURST_NANOS = 100_000;

    enum Operation {
        /** Fills a new store, and goes on overwriting it on another thread. */
        OWN,
        STOP_WRITING,
        /** Until the first answer. */
        OPEN_READER,
        GET
    }

    record Request(Operation operation, long nanos) {}

    private final Path folder;
    private final int keyCount;
    private final SplittableRandom random = new SplittableRandom();
    private final byte[] key = new byte[Entries.KEY_BYTES];
    private final byte[] value = Entries.newValue(Entries.VALUE_BYTES);
    private @Nullable EmbeddedStore store;
    private volatile boolean writing = true;

    private ReaderWorker(Path folder, int keyCount) {
        this.folder = folder;
        this.keyCount = keyCount;
    }

    public static void main(String[] arguments) {
        Worker.serve(Request.class, new ReaderWorker(Path.of(arguments[0]), Integer.parseInt(arguments[1]))::handle);
    }

    private Lap handle(Request request) throws Exception {
        return switch (request.operation()) {
            case OWN -> Lap.once(this::own);
            case STOP_WRITING -> Lap.once(this::stopWriting);
            case OPEN_READER -> Lap.once(this::openReader);
            case GET -> Lap.repeat(request.nanos(), () -> get(STEP_OPERATIONS));
        };
    }

    private long own() {
        EmbeddedStore owned = EmbeddedStore.open(folder);
        store = owned;
        Entries.putAll(keyCount, owned::put);
        new Thread(() -> keepWriting(owned)).start();
        return keyCount;
    }

    private void keepWriting(EmbeddedStore owned) {
        SplittableRandom numbers = new SplittableRandom();
        byte[] ownKey = new byte[Entries.KEY_BYTES];
        byte[] ownValue = Entries.newValue(Entries.VALUE_BYTES);
        for (long dueNanos = System.nanoTime(); writing; LockSupport.parkNanos(BURST_NANOS)) {
            for (; dueNanos < System.nanoTime(); dueNanos += 1_000_000_000 / WRITES_A_SECOND) {
                int number = numbers.nextInt(keyCount);
                owned.put(Entries.key(number, ownKey), Entries.value(number, ownValue));
            }
        }
    }

    private long stopWriting() {
        writing = false;
        return 1;
    }

    private long openReader() {
        store = EmbeddedStore.builder(folder).readOnly(true).open();
        return get(1);
    }

    private long get(int count) {
        EmbeddedStore open = Objects.requireNonNull(store);
        for (int done = 0; done < count; done++) {
            int number = random.nextInt(keyCount);
            Entries.check(number, open.read(Entries.key(number, key), value) == Entries.VALUE_BYTES, value);
        }
        return count;
    }
}
