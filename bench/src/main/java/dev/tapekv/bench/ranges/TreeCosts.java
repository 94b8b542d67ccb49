package dev.tapekv.bench.ranges;

import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.ranges.TreeWorker.FirstCall;
import dev.tapekv.bench.ranges.TreeWorker.Operation;
import dev.tapekv.bench.ranges.TreeWorker.Request;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Report;
import dev.tapekv.bench.report.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What TapeKV's tree of keys takes to build and to hold, and whether a small map notices a large store. */
final class TreeCosts {
    private static final String SMALL_MAP = "tree-map";
    private static final String FIRST_CALL = "tree-build";
    private static final String SMALL_HEAP = "tree-heap";
    static final List<String> CASES = List.of(SMALL_MAP, FIRST_CALL, SMALL_HEAP);

    private static final String OURS = Kind.TAPEKV.title;
    private static final String ALONE = OURS + ", alone";
    private static final String BESIDE = OURS + ", in a large store";
    private static final int MOST_TREE_BYTES = 40;
    private static final long LONGEST_WAIT_NANOS = 50_000_000;

    private TreeCosts() {}

    static void measure(Run run, int entries) throws Exception {
        if (run.options().wantsCase(SMALL_MAP) || run.options().wantsCase(FIRST_CALL)) {
            Path folder = run.newFolder(BESIDE);
            try (Worker large = start(run, BESIDE, folder, entries, List.of())) {
                call(large, Operation.LOAD, Lap.class);
                if (run.options().wantsCase(FIRST_CALL)) {
                    firstCall(run, large, folder, entries);
                }
                if (run.options().wantsCase(SMALL_MAP)) {
                    smallMap(run, large);
                }
            }
            Folders.delete(folder);
        }
        if (run.options().wantsCase(SMALL_HEAP)) {
            smallHeap(run, 3 * entries);
        }
    }

    private static void firstCall(Run run, Worker worker, Path folder, int entries) throws Exception {
        Report report = run.report();
        Metric wait = report.metric("Longest call of another thread, during the first ordered call", Unit.NANOSECONDS)
                .limit(OURS, LONGEST_WAIT_NANOS);
        Metric before = report.metric("Longest call of another thread, before it", Unit.NANOSECONDS);
        Metric length = report.metric("The first ordered call", Unit.NANOSECONDS);
        // No warm-up: a first call meets code that is not compiled yet, at least in the first round.
        run.takeColdTurns(length.title(), List.of(() -> OURS), (ours, turn) -> {
            Folders.cache(folder);
            FirstCall first = call(worker, Operation.FIRST_CALL, FirstCall.class);
            turn.record(wait, (double) first.longestWaitNanos());
            turn.record(before, (double) first.longestWaitBeforeNanos());
            turn.record(length, (double) first.nanos());
        });
        recordTreeBytes(report, "Tree a key, built from a loaded store", worker, entries);
    }

    private static void smallMap(Run run, Worker large) throws Exception {
        long nanos = run.options().turnLength(0.3, 0.02).toNanos();
        try (Worker alone = start(run, ALONE, run.newFolder(ALONE), 0, List.of())) {
            run.takeTurns("A small map", List.of(alone, large), (worker, turn) -> {
                for (Operation call : List.of(Operation.SIZE, Operation.IS_EMPTY, Operation.ITERATE, Operation.CLEAR)) {
                    String title = "A map of " + TreeWorker.MAP_ENTRIES + ": "
                            + call.name().toLowerCase(Locale.ROOT).replace('_', ' ');
                    turn.record(
                            run.report().metric(title, Unit.NANOSECONDS).target(BESIDE, 3, ALONE),
                            worker.call(new Request(call, nanos), Lap.class).nanosEach());
                }
            });
        }
    }

    private static void smallHeap(Run run, int entries) throws IOException {
        run.progress("Loading " + entries + " entries under -Xmx64m");
        try (Worker worker = start(run, OURS, run.newFolder(OURS), entries, List.of("-Xmx64m"))) {
            Report report = run.report();
            Lap load = call(worker, Operation.LOAD_IN_USE, Lap.class);
            report.metric("Under -Xmx64m: load with order in use", Unit.PER_SECOND)
                    .add(OURS, load.perSecond());
            call(worker, Operation.WALK, Lap.class);
            recordTreeBytes(report, "Tree a key, grown by puts", worker, entries);
            FirstCall first = call(worker, Operation.FIRST_CALL, FirstCall.class);
            report.metric("Under -Xmx64m: the first ordered call", Unit.NANOSECONDS)
                    .add(OURS, (double) first.nanos());
            call(worker, Operation.WALK, Lap.class);
            report.checked("Under -Xmx64m, all " + entries + " keys came in order, and again after reopening.");
        }
    }

    private static void recordTreeBytes(Report report, String title, Worker worker, int entries) throws IOException {
        report.metric(title, Unit.BYTES)
                .limit(OURS, MOST_TREE_BYTES)
                .add(OURS, (double) call(worker, Operation.TREE_BYTES, Long.class) / entries);
    }

    private static Worker start(Run run, String name, Path folder, int entries, List<String> jvmOptions)
            throws IOException {
        return run.startWorker(
                name, Cores.ANY, jvmOptions, TreeWorker.class, folder.toString(), Integer.toString(entries));
    }

    private static <R> R call(Worker worker, Operation operation, Class<R> replyType) throws IOException {
        return worker.call(new Request(operation, 0), replyType);
    }
}
