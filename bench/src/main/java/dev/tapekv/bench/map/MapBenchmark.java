package dev.tapekv.bench.map;

import dev.tapekv.bench.engines.Engine;
import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.engines.Subject;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Turn;
import dev.tapekv.bench.map.MapWorker.Operation;
import dev.tapekv.bench.map.MapWorker.Request;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Report;
import dev.tapekv.bench.report.Unit;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The embedded store against other embedded maps, each in a JVM of its own. */
public final class MapBenchmark implements Benchmark {
    private static final String OURS = Kind.TAPEKV.title;
    private static final String RIVAL = Kind.CHRONICLE_MAP.title;
    private static final int MOST_DISK_BYTES = 150;
    private static final List<Kind> KINDS =
            List.of(Kind.TAPEKV, Kind.CHRONICLE_MAP, Kind.HASH_MAP, Kind.LMDB, Kind.ROCKSDB, Kind.MAPDB, Kind.BASELINE);

    private record Case(String name, String title, Operation operation, int threads) {
        Metric metric(Report report) {
            return report.metric(title, Unit.PER_SECOND);
        }
    }

    private static final Case LOAD = new Case("load", "Load", Operation.LOAD, 1);
    private static final Case GET = new Case("get-1", "Get", Operation.GET, 1);
    private static final Case GET_2 = new Case("get-2", "Get, 2 threads", Operation.GET, 2);
    private static final Case BATCHED =
            new Case("get-batched", "Get, " + Engine.BATCH_KEYS + " keys a batch", Operation.GET_BATCHED, 1);
    private static final Case MISS = new Case("miss", "Miss", Operation.MISS, 1);
    private static final Case OVERWRITE = new Case("overwrite-1", "Overwrite", Operation.OVERWRITE, 1);
    private static final Case OVERWRITE_2 = new Case("overwrite-2", "Overwrite, 2 threads", Operation.OVERWRITE, 2);

    @Override
    public String name() {
        return "map";
    }

    @Override
    public String summary() {
        return "The embedded store against Chronicle Map, LMDB, RocksDB, MapDB and a HashMap.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(LOAD, GET, GET_2, BATCHED, MISS, OVERWRITE, OVERWRITE_2)
                .map(Case::name)
                .toList();
    }

    @Override
    public List<String> contenders() {
        return KINDS.stream().map(kind -> kind.title).toList();
    }

    @Override
    public Needs needs(Options options) {
        long thousands = entries(options) / 1000;
        return Needs.megabytes(1500 + 2 * thousands, 1000 + 3 * thousands / 2);
    }

    @Override
    public void run(Run run) throws Exception {
        int entries = entries(run.options());
        describe(run.report(), entries);
        List<Subject> subjects = Subject.startAll(run, KINDS, entries, MapWorker.class);
        List<Subject> slow =
                subjects.stream().filter(subject -> subject.kind().loadsSlowly).toList();
        List<Subject> fast =
                subjects.stream().filter(subject -> !subject.kind().loadsSlowly).toList();

        load(run, fast, slow);
        measureDisk(run, subjects);
        read(run, subjects);
        // Apart, or the kernel would write the slow ones' dirty pages, and Chronicle Map's with them, during other
        // turns.
        overwrite(run, slow);
        overwrite(run, fast);
    }

    private static void describe(Report report, int entries) {
        report.fact("Data", entries + " entries: keys of 16 bytes, values of 100, uniformly random, values copied out");
        LOAD.metric(report).target(OURS, 2, RIVAL);
        GET.metric(report).target(OURS, 1.6, RIVAL);
        GET_2.metric(report).target(OURS, 1.7, GET.metric(report), OURS);
        BATCHED.metric(report).target(OURS, 5, RIVAL);
        OVERWRITE.metric(report).target(OURS, 1, RIVAL);
        OVERWRITE_2.metric(report).target(OURS, 1, RIVAL).target(OURS, 1, OVERWRITE.metric(report), OURS);
        report.note("TapeKV forces its log every second. The peers force nothing, which favours them.");
        report.note(
                "Overwrites are timed once TapeKV's compaction is under way. RocksDB's may not be, which favours it.");
        report.checked("Every read gave the value of its own key, after the overwrites too, and every miss missed.");
    }

    private static void load(Run run, List<Subject> fast, List<Subject> slow) throws Exception {
        Metric rate = LOAD.metric(run.report());
        boolean wanted = run.options().wantsCase(LOAD.name());
        for (Subject subject : Stream.concat(fast.stream(), slow.stream()).toList()) {
            load(subject, Math.max(1, subject.entries() / 25)); // A warm-up, and a wait for every JVM to have started.
        }
        if (wanted) {
            run.takeColdTurns(LOAD.title(), fast, (subject, turn) -> {
                turn.record(rate, load(subject, subject.entries()).perSecond());
                if (subject.kind() == Kind.CHRONICLE_MAP) {
                    Folders.force(subject.folder()); // Or the kernel would write it during the next one's turn.
                }
            });
        }
        for (Subject subject :
                wanted ? slow : Stream.concat(fast.stream(), slow.stream()).toList()) {
            run.progress("Loading " + subject.name());
            Lap lap = load(subject, subject.entries());
            if (wanted) {
                rate.add(subject.name(), lap.perSecond());
            }
        }
    }

    private static void measureDisk(Run run, List<Subject> subjects) throws IOException {
        Metric disk = run.report().metric("Disk an entry, closed", Unit.BYTES).limit(OURS, MOST_DISK_BYTES);
        for (Subject subject : subjects) {
            if (subject.kind().isPersistent()) {
                run.progress("Closing and reopening " + subject.name());
                long bytes = subject.worker().call(new Request(Operation.REOPEN, subject.entries(), 1, 0), Long.class);
                disk.add(subject.name(), (double) bytes / subject.entries());
            }
        }
    }

    /** All kinds of read share a turn, so that the machine's drift does not get into the ratios between them. */
    private static void read(Run run, List<Subject> subjects) throws Exception {
        List<Case> reads = Stream.of(GET, GET_2, BATCHED, MISS)
                .filter(read -> run.options().wantsCase(read.name()))
                .toList();
        Duration length = run.options().turnLength(0.5, 0.03);
        run.takeTurns("Reads", reads.isEmpty() ? List.of() : subjects, (subject, turn) -> {
            Folders.cache(subject.folder());
            for (Case read : reads) {
                turn.record(
                        read.metric(run.report()), repeat(subject, read, length).perSecond());
            }
        });
    }

    private static void overwrite(Run run, List<Subject> subjects) throws Exception {
        if (run.options().wantsCase(OVERWRITE.name())) {
            run.takeTurns(OVERWRITE.title(), subjects, (subject, turn) -> overwrite(run, OVERWRITE, subject, turn));
        }
        if (run.options().wantsCase(OVERWRITE_2.name())) {
            List<Subject> threadSafe = subjects.stream()
                    .filter(subject -> subject.kind() != Kind.HASH_MAP)
                    .toList();
            run.takeTurns(
                    OVERWRITE_2.title(), threadSafe, (subject, turn) -> overwrite(run, OVERWRITE_2, subject, turn));
        }
        for (Subject subject : subjects) {
            repeat(subject, GET, Duration.ofMillis(50)); // Checks what the overwrites left.
            subject.discard();
        }
    }

    private static void overwrite(Run run, Case work, Subject subject, Turn turn) throws Exception {
        boolean hasTarget =
                work.equals(OVERWRITE) && List.of(OURS, RIVAL, Run.BASELINE).contains(subject.name());
        Duration length = run.options().turnLength(hasTarget ? 2.5 : 0.5, 0.03);
        if (turn.isWarmUp()) {
            Folders.cache(subject.folder());
        }
        Lap lap = repeat(subject, work, length);
        if (turn.isWarmUp() && work.equals(firstOverwrite(run.options()))) {
            long overwritten = lap.operations();
            while (overwritten < subject.entries() * subject.kind().warmUpOverwrites()) {
                overwritten += repeat(subject, work, length).operations();
            }
        }
        turn.record(work.metric(run.report()), lap.perSecond());
        if (work.equals(OVERWRITE) && subject.kind().isPersistent()) {
            // A log that outgrew this would have bought its rate by putting off compaction.
            Metric disk = run.report()
                    .metric("Disk an entry, under overwrites", Unit.BYTES)
                    .limit(OURS, 2 * MOST_DISK_BYTES);
            turn.record(disk, (double) Folders.sizeBytes(subject.folder()) / subject.entries());
        }
    }

    private static Lap load(Subject subject, int count) throws IOException, InterruptedException {
        return subject.callAndSettle(new Request(Operation.LOAD, count, 1, 0));
    }

    private static Lap repeat(Subject subject, Case work, Duration length) throws IOException {
        return subject.call(new Request(work.operation(), subject.entries(), work.threads(), length.toNanos()));
    }

    private static Case firstOverwrite(Options options) {
        return options.wantsCase(OVERWRITE.name()) ? OVERWRITE : OVERWRITE_2;
    }

    private static int entries(Options options) {
        return options.count(5_000_000, 50_000);
    }
}
