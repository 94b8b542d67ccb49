package dev.tapekv.bench.users;

import static dev.tapekv.bench.harness.Lap.STEP_OPERATIONS;

import dev.tapekv.Codec;
import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.StoreMap;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.embedded.EmbeddedStore;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JVM that holds the users. Arguments: how many, and the store's folder; without a folder they go on the heap. */
public final class LocalWorker {
    enum Operation {
        LOAD,
        GET,
        PUT,
        FRIENDS,
        SCAN,
        PARALLEL_SCAN,
        FULL_GC,
        /** Replies with bytes. */
        HEAP,
        CLOSE,
        OPEN
    }

    record Request(Operation operation, long nanos) {}

    private final Population population;
    private final SplittableRandom random = new SplittableRandom(1);
    private final Path folder;
    private @Nullable KeyValueStore store;
    private Map<String, User> users = Map.of();
    private BiConsumer<String, User> put = users::put;

    private LocalWorker(Population population, Path folder) {
        this.population = population;
        this.folder = folder;
    }

    public static void main(String[] arguments) {
        boolean onHeap = arguments.length == 1;
        Population population = new Population(Integer.parseInt(arguments[0]));
        LocalWorker worker = new LocalWorker(population, Path.of(onHeap ? "" : arguments[1]));
        if (onHeap) {
            worker.users = new HashMap<>(population.size() / 3 * 4 + 4);
            worker.put = worker.users::put;
        } else {
            worker.open();
        }
        Worker.serve(Request.class, worker::handle);
    }

    private Object handle(Request request) throws Exception {
        return switch (request.operation()) {
            case LOAD -> Lap.once(this::load);
            case GET -> Lap.repeat(request.nanos(), this::get);
            case PUT -> Lap.repeat(request.nanos(), this::put);
            case FRIENDS -> friends(request.nanos());
            case SCAN -> scan(Stream::sequential);
            case PARALLEL_SCAN -> scan(Stream::parallel);
            case FULL_GC -> Lap.once(LocalWorker::collect);
            case HEAP ->
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            case CLOSE -> Lap.once(this::close);
            case OPEN -> reopen();
        };
    }

    private void open() {
        store = EmbeddedStore.open(folder);
        StoreMap<String, User> map = store.map(Codecs.string(), Population.codec());
        users = map;
        put = map::set;
    }

    /** Until the first answer. */
    private Lap reopen() throws Exception {
        return Lap.once(() -> {
            open();
            population.check(0, users.get(Population.id(0)));
            return 1;
        });
    }

    private long close() {
        Objects.requireNonNull(store).close();
        return 1;
    }

    private long load() {
        for (int number = 0; number < population.size(); number++) {
            User user = population.user(number);
            put.accept(user.id, user);
        }
        return population.size();
    }

    private long get() {
        for (int count = 0; count < STEP_OPERATIONS; count++) {
            int number = random.nextInt(population.size());
            population.check(number, users.get(Population.id(number)));
        }
        return STEP_OPERATIONS;
    }

    private long put() {
        for (int count = 0; count < STEP_OPERATIONS; count++) {
            User user = population.user(random.nextInt(population.size()));
            put.accept(user.id, user);
        }
        return STEP_OPERATIONS;
    }

    private Lap friends(long nanos) throws Exception {
        for (int count = 0; count < 20; count++) {
            String id = Population.id(random.nextInt(population.size()));
            BenchFailure.check(
                    circleOf(id).equals(Population.circleOf(id, population::user)), id + " has the wrong friends");
        }
        return Lap.repeat(
                nanos,
                () -> circleOf(Population.id(random.nextInt(population.size()))).isEmpty() ? 0 : 1);
    }

    private Set<String> circleOf(String id) {
        return Population.circleOf(id, member -> Objects.requireNonNull(users.get(member), member));
    }

    private Lap scan(UnaryOperator<Stream<User>> threads) throws Exception {
        long expected = population.countLoggedInToday();
        return Lap.once(() -> {
            long found =
                    threads.apply(allUsers()).filter(Population::loggedInToday).count();
            BenchFailure.check(found == expected, "the scan found " + found + " users, not " + expected);
            return population.size();
        });
    }

    private Stream<User> allUsers() {
        if (store == null) {
            return users.values().stream();
        }
        Codec<User> codec = Population.codec();
        return store.scanUnordered(new byte[0]).map(item -> codec.decode(item.value(), 0, item.value().length));
    }

    private static long collect() {
        System.gc();
        return 1;
    }
}
