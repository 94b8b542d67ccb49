package dev.tapekv.bench.map;

import static dev.tapekv.bench.engines.Engine.BATCH_KEYS;
import static dev.tapekv.bench.harness.Lap.STEP_OPERATIONS;

import dev.tapekv.bench.engines.Engine;
import dev.tapekv.bench.engines.EngineFolder;
import dev.tapekv.bench.engines.Shape;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import java.io.IOException;
import java.util.SplittableRandom;

/** One contender's JVM. */
public final class MapWorker {
    public enum Operation {
        /** Into a new, empty store. Making the store is not timed. */
        LOAD,
        /** Replies with the bytes on disk while the store was closed. */
        REOPEN,
        GET,
        GET_BATCHED,
        MISS,
        OVERWRITE
    }

    public record Request(Operation operation, int entries, int threads, long nanos) {}

    private final EngineFolder folder;
    private int stepsMade;

    private MapWorker(EngineFolder folder) {
        this.folder = folder;
    }

    public static void main(String[] arguments) throws IOException {
        Worker.serve(Request.class, new MapWorker(new EngineFolder(arguments))::handle);
    }

    private Object handle(Request request) throws Exception {
        return switch (request.operation()) {
            case LOAD -> load(request.entries());
            case REOPEN -> folder.reopen();
            case GET, GET_BATCHED, MISS, OVERWRITE -> repeat(request);
        };
    }

    private Lap load(int entries) throws Exception {
        folder.create(Shape.standard(entries));
        Engine.Session session = folder.engine().newSession();
        return Lap.once(() -> {
            Entries.putAll(entries, session::put);
            return entries;
        });
    }

    private Lap repeat(Request request) throws Exception {
        int firstSeed = stepsMade;
        stepsMade += request.threads();
        return Lap.repeatOnThreads(request.threads(), request.nanos(), thread -> {
            Steps steps = new Steps(folder.engine().newSession(), request.entries(), firstSeed + thread);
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
