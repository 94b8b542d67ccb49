package dev.tapekv.bench.users;

import static dev.tapekv.bench.servers.Server.TAPEKV;

import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.users.LocalWorker.Operation;
import dev.tapekv.bench.users.LocalWorker.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The half of the users benchmark that runs in process. What takes tens of seconds is measured once. */
record LocalUsers(Run run, Population population) {
    static final String HASH_MAP = "HashMap";
    static final List<String> CASES = List.of("local-get", "local-friends", "local-memory", "local-scan", "local-put");

    static long heapMegabytes(Population population) {
        return 100 + population.size() * 680L / 1_000_000;
    }

    /** Leaves the users in a closed store in {@code folder}. */
    void measure(Path folder) throws Exception {
        List<Worker> workers = start(folder);
        for (Worker worker : workers) {
            run.progress("Loading " + population.size() + " users into " + worker.name());
            metric("Load", Unit.PER_SECOND)
                    .add(worker.name(), once(worker, Operation.LOAD).perSecond());
            settle(worker);
        }
        if (wants("local-memory")) {
            measureMemory(workers);
        }
        Folders.cache(folder);
        if (wants("local-get")) {
            takeTurns(metric("Get, decoded", Unit.NANOSECONDS).limit(TAPEKV, 2_000), Operation.GET, workers);
        }
        if (wants("local-friends")) {
            String title = "Friends of friends, to depth " + Population.FRIEND_DEPTH;
            takeTurns(metric(title, Unit.NANOSECONDS), Operation.FRIENDS, workers);
        }
        if (wants("local-scan")) {
            takeTurns(metric("Filtered scan, a user", Unit.NANOSECONDS), Operation.SCAN, workers);
            takeTurns(metric("Filtered scan on all cores, a user", Unit.NANOSECONDS), Operation.PARALLEL_SCAN, workers);
        }
        for (Worker worker : workers) {
            if (worker.name().equals(TAPEKV)) {
                measureReopening(worker, folder);
            }
        }
        Folders.cache(folder);
        if (wants("local-put")) {
            takeTurns(metric("Put, encoded", Unit.NANOSECONDS), Operation.PUT, workers);
        }
        for (Worker worker : workers) {
            if (worker.name().equals(TAPEKV)) {
                once(worker, Operation.CLOSE);
            }
            worker.close();
        }
    }

    private List<Worker> start(Path folder) throws IOException {
        List<Worker> workers = new ArrayList<>();
        String size = Integer.toString(population.size());
        if (run.options().wantsContender(TAPEKV)) {
            List<String> options = new ArrayList<>(Population.JVM_OPTIONS);
            options.add("-Xmx64m");
            workers.add(run.startWorker(TAPEKV, Cores.ANY, options, LocalWorker.class, size, folder.toString()));
        }
        if (run.options().wantsContender(HASH_MAP) && CASES.stream().anyMatch(this::wants)) {
            long heap = heapMegabytes(population);
            List<String> options = List.of("-Xms" + heap + "m", "-Xmx" + heap + "m");
            workers.add(run.startWorker(HASH_MAP, Cores.ANY, options, LocalWorker.class, size));
        }
        return workers;
    }

    private void measureMemory(List<Worker> workers) throws IOException {
        Metric pause = metric("Full GC", Unit.NANOSECONDS).limit(TAPEKV, 50e6);
        Metric heap = metric("Heap after a full GC", Unit.BYTES).limit(TAPEKV, 64e6);
        Metric resident = metric("Process memory, mapped files included", Unit.BYTES);
        Metric anonymous = metric("Process memory that no file backs", Unit.BYTES);
        for (Worker worker : workers) {
            run.progress("Collecting the garbage of " + worker.name());
            int rounds = worker.name().equals(TAPEKV) ? run.options().rounds() : 1;
            for (int round = 0; round < rounds; round++) {
                pause.add(worker.name(), once(worker, Operation.FULL_GC).nanosEach());
            }
            heap.add(worker.name(), worker.call(new Request(Operation.HEAP, 0), Double.class));
            worker.child().residentBytes().ifPresent(bytes -> resident.add(worker.name(), bytes.doubleValue()));
            worker.child().anonymousBytes().ifPresent(bytes -> anonymous.add(worker.name(), bytes.doubleValue()));
        }
    }

    private void measureReopening(Worker worker, Path folder) throws Exception {
        if (wants("local-memory")) {
            run.takeColdTurns("Reopen", List.of(worker), (same, turn) -> {
                once(worker, Operation.CLOSE);
                long diskBytes = Folders.sizeBytes(folder);
                turn.record(
                        metric("Reopen, to the first answer", Unit.NANOSECONDS),
                        once(worker, Operation.OPEN).nanosEach());
                turn.record(metric("Disk", Unit.BYTES), (double) diskBytes);
            });
        }
    }

    private void takeTurns(Metric metric, Operation operation, List<Worker> workers) throws Exception {
        Request request =
                new Request(operation, run.options().turnLength(1, 0.1).toNanos());
        run.takeTurns(metric.title(), workers, (worker, turn) -> {
            turn.record(metric, worker.call(request, Lap.class).nanosEach());
            settle(worker);
        });
    }

    private static Lap once(Worker worker, Operation operation) throws IOException {
        return worker.call(new Request(operation, 0), Lap.class);
    }

    /** The heap's collector marks in the background, and must not do it during the other's turn. */
    private static void settle(Worker worker) throws InterruptedException {
        worker.child().awaitIdle(Duration.ofSeconds(60));
    }

    private boolean wants(String name) {
        return run.options().wantsCase(name);
    }

    private Metric metric(String title, Unit unit) {
        return run.report().metric(title, unit);
    }
}
