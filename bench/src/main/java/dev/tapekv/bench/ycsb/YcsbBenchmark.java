package dev.tapekv.bench.ycsb;

import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.engines.Subject;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Report;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.ycsb.YcsbWorker.Request;
import java.util.List;
import java.util.stream.Stream;

/** YCSB's core workloads on the embedded stores, from one thread. Each store is loaded once. */
public final class YcsbBenchmark implements Benchmark {
    private static final List<Kind> KINDS = List.of(Kind.TAPEKV, Kind.LMDB, Kind.ROCKSDB);

    @Override
    public String name() {
        return "ycsb";
    }

    @Override
    public String summary() {
        return "YCSB's core workloads A to F, embedded, against LMDB and RocksDB.";
    }

    @Override
    public List<String> cases() {
        return Stream.of(Workload.values()).map(Workload::caseName).sorted().toList();
    }

    @Override
    public List<String> contenders() {
        return KINDS.stream().map(kind -> kind.title).toList();
    }

    @Override
    public Needs needs(Options options) {
        long megabytes = Binding.shape(records(options), options.fieldBytes()).bytes() / 1_000_000;
        return Needs.megabytes(1500 + 8 * megabytes, 1000 + 7 * megabytes);
    }

    @Override
    public void run(Run run) throws Exception {
        int records = records(run.options());
        int fieldBytes = run.options().fieldBytes();
        describe(run.report(), records, fieldBytes);
        List<Subject> subjects = Subject.startAll(run, KINDS, records, YcsbWorker.class, Integer.toString(fieldBytes));
        Metric load = run.report().metric("Load", Unit.PER_SECOND);
        for (Subject subject : subjects) {
            run.progress("Loading " + subject.name());
            load.add(subject.name(), subject.callAndSettle(new Request(null, 0)).perSecond());
        }
        for (Workload workload : Workload.values()) {
            if (run.options().wantsCase(workload.caseName())) {
                measure(run, workload, subjects);
            }
        }
    }

    private static void describe(Report report, int records, int fieldBytes) {
        report.fact("Data", records + " records of " + Binding.FIELDS + " fields of " + fieldBytes + " bytes");
        report.note("The rates include YCSB's own work of making keys, values and maps of fields, alike for all.");
        report.note("TapeKV forces its log every second. The peers force nothing, which favours them.");
        report.note("A turn is timed, so a faster store takes more of the inserts of D and E.");
        report.checked("Every read and scan gave its keys' own records, every scan was in order and of full length, "
                + "and each turn's last write read back.");
    }

    private static void measure(Run run, Workload workload, List<Subject> subjects) throws Exception {
        Metric rate = run.report()
                .metric(workload.title(), Unit.PER_SECOND)
                .target(Kind.TAPEKV.title, workload == Workload.E ? 0.7 : 1.5, Kind.LMDB.title, Kind.ROCKSDB.title);
        long nanos = run.options().turnLength(2, 0.03).toNanos();
        run.takeTurns(workload.title(), subjects, (subject, turn) -> {
            Folders.cache(subject.folder());
            if (turn.isWarmUp()) {
                subject.call(new Request(workload, nanos)); // TapeKV's first scan builds its tree of keys.
            }
            turn.record(rate, subject.call(new Request(workload, nanos)).perSecond());
        });
    }

    private static int records(Options options) {
        return options.count(5_000_000, 20_000);
    }
}
