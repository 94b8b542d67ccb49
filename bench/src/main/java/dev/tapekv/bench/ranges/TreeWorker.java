package dev.tapekv.bench.ranges;

import dev.tapekv.Codecs;
import dev.tapekv.KeyRange;
import dev.tapekv.StoreMap;
import dev.tapekv.bench.engines.Engine;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A JVM with one TapeKV store. Arguments: the folder, and the number of standard entries that it is to hold. */
public final class TreeWorker {
    static final int MAP_ENTRIES = 100;
    private static final long PAUSE_NANOS = 100_000;
    private static final long CONTROL_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final String TREE_BYTES_FIELD = "tree_bytes:";

    enum Operation {
        LOAD,
        /** With an ordered call before and after. */
        LOAD_IN_USE,
        /** Reopens the store, and replies with a {@link FirstCall}. */
        FIRST_CALL,
        /** Checks the order of all keys. */
        WALK,
        /** Replies with a number. */
        TREE_BYTES,
        SIZE,
        IS_EMPTY,
        ITERATE,
        CLEAR
    }

    record Request(Operation operation, long nanos) {}

    record FirstCall(long nanos, long longestWaitNanos, long longestWaitBeforeNanos) {}

    private final Path folder;
    private final int entries;
    private EmbeddedStore store;

    private TreeWorker(Path folder, int entries) {
        this.folder = folder;
        this.entries = entries;
        store = EmbeddedStore.open(folder);
    }

    public static void main(String[] arguments) {
        Worker.serve(Request.class, new TreeWorker(Path.of(arguments[0]), Integer.parseInt(arguments[1]))::handle);
    }

    private Object handle(Request request) throws Exception {
        return switch (request.operation()) {
            case LOAD -> Lap.once(this::load);
            case LOAD_IN_USE ->
                Lap.once(() -> {
                    store.count(KeyRange.all());
                    load();
                    return store.count(KeyRange.all());
                });
            case FIRST_CALL -> firstCall();
            case WALK -> Lap.once(this::walk);
            case TREE_BYTES -> treeBytes();
            case SIZE -> repeat(request, map -> map.size() == MAP_ENTRIES);
            case IS_EMPTY -> repeat(request, map -> !map.isEmpty());
            case ITERATE -> repeat(request, map -> sum(map) == MAP_ENTRIES * (MAP_ENTRIES - 1) / 2);
            case CLEAR -> clear(request.nanos());
        };
    }

    private long load() {
        Entries.putAll(entries, store::put);
        return entries;
    }

    private long walk() {
        RangeCheck check = new RangeCheck(entries);
        check.begin(Entries.heads(entries).min().orElseThrow(), false);
        store.keys(KeyRange.all()).forEach(key -> check.visit(key, key));
        BenchFailure.check(store.count(KeyRange.all()) == entries, "the count of all keys is wrong");
        return check.end(entries);
    }

    private FirstCall firstCall() throws Exception {
        store.close();
        store = EmbeddedStore.open(folder);
        longestWait(lasting(CONTROL_NANOS)); // A warm-up.
        long before = longestWait(lasting(CONTROL_NANOS));
        FutureTask<Lap> call = new FutureTask<>(
                () -> Lap.once(() -> store.range(KeyRange.all(), 1).size()));
        new Thread(call, "first-call").start();
        long during = longestWait(() -> !call.isDone());
        BenchFailure.check(call.get().operations() == 1, "the first range was empty");
        return new FirstCall(call.get().nanos(), during, before);
    }

    /** Another client, which gets a key, puts a new one and deletes it, with short pauses. It leaves no trace. */
    private long longestWait(BooleanSupplier goesOn) {
        SplittableRandom random = new SplittableRandom();
        byte[] key = new byte[Engine.KEY_BYTES];
        byte[] value = new byte[Engine.VALUE_BYTES];
        long longest = 0;
        do {
            int number = random.nextInt(entries);
            long start = System.nanoTime();
            Entries.check(number, store.read(Entries.key(number, key), value) >= 0, value);
            long read = System.nanoTime();
            store.put(Entries.key((long) entries + number, key), value);
            long put = System.nanoTime();
            store.delete(key);
            longest = Math.max(longest, Math.max(read - start, Math.max(put - read, System.nanoTime() - put)));
            LockSupport.parkNanos(PAUSE_NANOS);
        } while (goesOn.getAsBoolean());
        return longest;
    }

    private static BooleanSupplier lasting(long nanos) {
        long end = System.nanoTime() + nanos;
        return () -> System.nanoTime() - end < 0;
    }

    private long treeBytes() throws IOException {
        try (Publication published = store.publish(0, EmbeddedStore.NO_HTTP);
                RespClient client = new RespClient("TapeKV", published.port())) {
            return client.call("INFO")
                    .lines()
                    .filter(line -> line.startsWith(TREE_BYTES_FIELD))
                    .mapToLong(line -> Long.parseLong(line.substring(TREE_BYTES_FIELD.length())))
                    .findFirst()
                    .orElseThrow(() -> new BenchFailure("INFO has no " + TREE_BYTES_FIELD));
        }
    }

    private Lap repeat(Request request, Predicate<StoreMap<Long, Long>> call) throws Exception {
        StoreMap<Long, Long> map = filledMap();
        return Lap.repeat(request.nanos(), () -> {
            BenchFailure.check(call.test(map), "a small map gave a wrong answer");
            return 1;
        });
    }

    /** Filling the map again is not timed. */
    private Lap clear(long nanos) {
        long clears = 0;
        long clearingNanos = 0;
        BooleanSupplier goesOn = lasting(nanos);
        do {
            StoreMap<Long, Long> map = filledMap();
            long start = System.nanoTime();
            map.clear();
            clearingNanos += System.nanoTime() - start;
            clears++;
            BenchFailure.check(store.size() == entries, "clear left keys, or removed others");
        } while (goesOn.getAsBoolean());
        return new Lap(clears, clearingNanos);
    }

    private StoreMap<Long, Long> filledMap() {
        StoreMap<Long, Long> map = store.map("small", Codecs.longs(), Codecs.longs());
        for (long number = 0; number < MAP_ENTRIES; number++) {
            map.set(number, number);
        }
        return map;
    }

    private static long sum(StoreMap<Long, Long> map) {
        return map.values().stream().mapToLong(Long::longValue).sum();
    }
}
