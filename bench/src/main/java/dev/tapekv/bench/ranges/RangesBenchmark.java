package dev.tapekv.bench.ranges;

import static dev.tapekv.bench.engines.OrderedEngine.NO_LIMIT;

import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.engines.Subject;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.ranges.RangeWorker.Request;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Report;
import dev.tapekv.bench.report.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reading in key order against the embedded trees; then what order costs TapeKV's other calls. */
public final class RangesBenchmark implements Benchmark {
    private static final String OURS = Kind.TAPEKV.title;
    private static final List<Kind> KINDS =
            List.of(Kind.TAPEKV, Kind.LMDB, Kind.ROCKSDB, Kind.MAPDB_TREE, Kind.MVSTORE);

    private record Case(String name, String title, int limit, boolean withValues) {
        Metric metric(Report report) {
            return report.metric(title, Unit.PER_SECOND);
        }
    }

    private static final Case TEN = new Case("range-10", "Ranges of 10", 10, true);
    private static final Case HUNDRED = new Case("range-100", "Ranges of 100", 100, true);
    private static final Case PASS =
            new Case("range-unordered", "Entries of the whole store, in any order", RangeWorker.UNORDERED, true);
    private static final List<Case> CASES = List.of(
            TEN,
            HUNDRED,
            new Case("range-all", "Entries of the whole store", NO_LIMIT, true),
            PASS,
            new Case("keys-10", "Ranges of 10, keys alone", 10, false),
            new Case("keys-100", "Ranges of 100, keys alone", 100, false),
            new Case("keys-all", "Keys of the whole store", NO_LIMIT, false));

    @Override
    public String name() {
        return "ranges";
    }

    @Override
    public String summary() {
        return "Ranges of keys against LMDB, RocksDB, MapDB and MVStore, and what keeping order costs.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(CASES.stream().map(Case::name).toList(), PointCosts.CASES, TreeCosts.CASES)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public List<String> contenders() {
        return Stream.concat(KINDS.stream(), PointCosts.KINDS.stream())
                .map(kind -> kind.title)
                .distinct()
                .toList();
    }

    @Override
    public Needs needs(Options options) {
        long thousands = entries(options) / 1000;
        return Needs.megabytes(1500 + 2 * thousands, 1000 + 3 * thousands / 2);
    }

    @Override
    public void run(Run run) throws Exception {
        int entries = entries(run.options());
        run.report().fact("Data", entries + " entries: keys of 16 bytes, values of 100, uniformly random, copied out");
        List<Case> cases = CASES.stream()
                .filter(each -> run.options().wantsCase(each.name()))
                .toList();
        if (!cases.isEmpty()) {
            describe(run.report());
            compare(run, cases, entries);
        }
        PointCosts.measure(run, entries);
        if (run.options().wantsContender(OURS)) {
            TreeCosts.measure(run, entries);
        }
    }

    private static void describe(Report report) {
        TEN.metric(report).target(OURS, 0.9, Kind.LMDB.title).target(OURS, 2, Kind.ROCKSDB.title);
        HUNDRED.metric(report).target(OURS, 0.7, Kind.LMDB.title).target(OURS, 1.4, Kind.ROCKSDB.title);
        PASS.metric(report).target(OURS, 1, Kind.LMDB.title);
        report.note("MapDB and MVStore are loaded in key order, and RocksDB is compacted, which favours them.");
        report.checked("Every range began at its key, and had the right order, length and values. "
                + RangeWorker.VERIFIED_RANGES + " more, and every scan of the whole store, left out no key.");
    }

    private static void compare(Run run, List<Case> cases, int entries) throws Exception {
        List<Subject> subjects = new ArrayList<>();
        for (Kind kind : KINDS) {
            for (Subject subject : Subject.startAll(run, List.of(kind), entries, RangeWorker.class)) {
                run.progress("Loading " + subject.name());
                subject.callAndSettle(new Request(1, true, 0));
                subjects.add(subject);
            }
        }
        long nanos = run.options().turnLength(0.5, 0.02).toNanos();
        run.takeTurns("Ranges", subjects, (subject, turn) -> {
            Folders.cache(subject.folder());
            for (Case each : cases) {
                Request request = new Request(each.limit(), each.withValues(), turn.isWarmUp() ? 2 * nanos : nanos);
                turn.record(each.metric(run.report()), subject.call(request).perSecond());
            }
        });
        for (Subject subject : subjects) {
            subject.discard();
        }
    }

    private static int entries(Options options) {
        return options.count(5_000_000, 50_000);
    }
}
