package dev.tapekv.bench.map;

import static dev.tapekv.bench.engines.Engine.BATCH_KEYS;
import static dev.tapekv.bench.harness.Lap.STEP_OPERATIONS;

import dev.tapekv.bench.engines.Engine;
import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** One contender's JVM. Arguments: its {@link Kind}, and its folder. */
public final class MapWorker {
    enum Operation {
        /** Into a new, empty store. Making the store is not timed. */
        LOAD,
        /** Replies with the bytes on disk while the store was closed. */
        REOPEN,
        GET,
        GET_BATCHED,
        MISS,
        OVERWRITE
    }

    record Request(Operation operation, int entries, int threads, long nanos) {}

    private final Kind kind;
    private final Path folder;
    private Engine engine;
    private int stepsMade;

    private MapWorker(Kind kind, Path folder) throws IOException {
        this.kind = kind;
        this.folder = folder;
        engine = kind.open(folder, 1000);
    }

    public static void main(String[] arguments) throws IOException {
        Worker.serve(Request.class, new MapWorker(Kind.valueOf(arguments[0]), Path.of(arguments[1]))::handle);
    }

    private Object handle(Request request) throws Exception {
        return switch (request.operation()) {
            case LOAD -> load(request.entries());
            case REOPEN -> reopen(request.entries());
            case GET, GET_BATCHED, MISS, OVERWRITE -> repeat(request);
        };
    }

    private Lap load(int entries) throws Exception {
        engine.close();
        Folders.delete(folder);
        engine = kind.open(Files.createDirectory(folder), entries);
        System.gc();
        Engine.Session session = engine.newSession();
        byte[] key = new byte[Engine.KEY_BYTES];
        byte[] value = Entries.newValue(Engine.VALUE_BYTES);
        return Lap.once(() -> {
            for (int number = 0; number < entries; number++) {
                session.put(Entries.key(number, key), Entries.value(number, value));
            }
            return entries;
        });
    }

    private long reopen(int entries) throws IOException {
        engine.optimize();
        engine.close();
        Folders.force(folder);
        long diskBytes = Folders.sizeBytes(folder);
        engine = kind.open(folder, entries);
        return diskBytes;
    }

    private Lap repeat(Request request) throws Exception {
        int firstSeed = stepsMade;
        stepsMade += request.threads();
        return Lap.repeatOnThreads(request.threads(), request.nanos(), thread -> {
            Steps steps = new Steps(engine.newSession(), request.entries(), firstSeed + thread);
            return switch (request.operation()) {
                case GET -> steps::get;
                case GET_BATCHED -> steps::getBatched;
                case MISS -> steps::miss;
                case OVERWRITE -> steps::overwrite;
                case LOAD, REOPEN -> throw new IllegalArgumentException(request.toString());
            };
        });
    }

    /** One thread's work, on uniformly random entries. */
    private static final class Steps {
        private final Engine.Session session;
        private final int entries;
        private final SplittableRandom random;
        private final byte[] key = new byte[Engine.KEY_BYTES];
        private final byte[] value = Entries.newValue(Engine.VALUE_BYTES);
        private final int[] numbers = new int[BATCH_KEYS];
        private final byte[][] keys = new byte[BATCH_KEYS][Engine.KEY_BYTES];
        private final byte[][] values = new byte[BATCH_KEYS][Engine.VALUE_BYTES];

        Steps(Engine.Session session, int entries, long seed) {
            this.session = session;
            this.entries = entries;
            random = new SplittableRandom(seed);
        }

        long get() {
            for (int count = 0; count < STEP_OPERATIONS; count++) {
                int number = random.nextInt(entries);
                Entries.check(number, session.get(Entries.key(number, key), value), value);
            }
            return STEP_OPERATIONS;
        }

        long getBatched() {
            for (int count = 0; count < STEP_OPERATIONS; count += BATCH_KEYS) {
                for (int index = 0; index < BATCH_KEYS; index++) {
                    numbers[index] = random.nextInt(entries);
                    Entries.key(numbers[index], keys[index]);
                }
                boolean found = session.getAll(keys, values);
                for (int index = 0; index < BATCH_KEYS; index++) {
                    Entries.check(numbers[index], found, values[index]);
                }
            }
            return STEP_OPERATIONS;
        }

        long miss() {
            for (int count = 0; count < STEP_OPERATIONS; count++) {
                boolean found = session.get(Entries.key((long) entries + random.nextInt(entries), key), value);
                BenchFailure.check(!found, "a key that was never put has a value");
            }
            return STEP_OPERATIONS;
        }

        long overwrite() {
            for (int count = 0; count < STEP_OPERATIONS; count++) {
                int number = random.nextInt(entries);
                session.put(Entries.key(number, key), Entries.value(number, value));
            }
            return STEP_OPERATIONS;
        }
    }
}
