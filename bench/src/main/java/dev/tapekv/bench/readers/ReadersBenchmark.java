package dev.tapekv.bench.readers;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.readers.ReaderWorker.Operation;
import dev.tapekv.bench.readers.ReaderWorker.Request;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A read-only process against the owner of the same folder, which writes all the while. */
public final class ReadersBenchmark implements Benchmark {
    private static final String OWNER = "TapeKV, owner";
    private static final String READER = "TapeKV, reader";

    @Override
    public String name() {
        return "readers";
    }

    @Override
    public String summary() {
        return "How fast another process opens and reads 15 million keys, while their owner writes 100,000 a second.";
    }

    @Override
    public List<String> cases() {
        return List.of("open", "get");
    }

    @Override
    public List<String> contenders() {
        return List.of(OWNER, READER);
    }

    @Override
    public Needs needs(Options options) {
        return Needs.megabytes(1000 + keys(options) / 3000, 1000 + keys(options) / 3000);
    }

    private static int keys(Options options) {
        return options.count(15_000_000, 50_000);
    }

    @Override
    public void run(Run run) throws Exception {
        Path folder = run.newFolder(name());
        Worker owner = start(run, OWNER, folder);
        run.progress("Loading");
        call(owner, Operation.OWN, Duration.ZERO);
        if (run.options().wantsCase("open")) {
            // The pauses put the opens at different distances from a checkpoint.
            measureOpens(run, folder, "Open beside the writes", run.options().turnLength(7, 0.1));
        }
        if (run.options().wantsCase("get")) {
            Worker reader = start(run, READER, folder);
            call(reader, Operation.OPEN_READER, Duration.ZERO);
            Metric gets =
                    run.report().metric("Gets, on one thread", Unit.PER_SECOND).target(READER, 0.7, OWNER);
            run.takeTurns(gets.title(), List.of(owner, reader), (worker, turn) -> {
                Duration length = run.options().turnLength(turn.isWarmUp() ? 5 : 2, 0.1);
                turn.record(gets, call(worker, Operation.GET, length).perSecond());
            });
        }
        if (run.options().wantsCase("open")) {
            call(owner, Operation.STOP_WRITING, Duration.ZERO);
            Thread.sleep(run.options().turnLength(15, 0.1).toMillis()); // The owner takes a checkpoint.
            measureOpens(run, folder, "Open once the writes have ended", Duration.ZERO);
        }
        run.report().checked("Every read gave the value of its own key.");
    }

    private static void measureOpens(Run run, Path folder, String title, Duration pause) throws Exception {
        Metric open = run.report()
                .metric(title + ", until the first answer", Unit.NANOSECONDS)
                .limit(READER, 1e9);
        for (int round = 0; round < run.options().rounds(); round++) {
            Thread.sleep(pause.toMillis());
            try (Worker reader = start(run, READER, folder)) {
                open.add(
                        READER,
                        call(reader, Operation.OPEN_READER, Duration.ZERO).nanosEach());
            }
        }
    }

    private static Worker start(Run run, String name, Path folder) throws IOException {
        String keys = Integer.toString(keys(run.options()));
        return run.startWorker(name, Cores.ANY, List.of("-Xmx256m"), ReaderWorker.class, folder.toString(), keys);
    }

    private static Lap call(Worker worker, Operation operation, Duration length) throws IOException {
        return worker.call(new Request(operation, length.toNanos()), Lap.class);
    }
}
