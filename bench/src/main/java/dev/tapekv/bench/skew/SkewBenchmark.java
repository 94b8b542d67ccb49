package dev.tapekv.bench.skew;

import static dev.tapekv.bench.skew.SkewWorker.RECORD_BYTES;
import static dev.tapekv.bench.skew.SkewWorker.VALUE_BYTES;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.skew.SkewWorker.Load;
import dev.tapekv.bench.skew.SkewWorker.Request;
import dev.tapekv.bench.skew.SkewWorker.Result;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What the cleaner adds to the writes, and how large the folder gets, when some keys are rewritten more than others. */
public final class SkewBenchmark implements Benchmark {
    private static final String TAPEKV = "TapeKV";
    private static final int WRITES_PER_KEY = 4;

    @Override
    public String name() {
        return "skew";
    }

    @Override
    public String summary() {
        return "Log bytes for each byte written, and the folder's peak, while hot keys are rewritten beside cold ones.";
    }

    @Override
    public List<String> cases() {
        return Arrays.stream(Load.values()).map(SkewBenchmark::nameOf).toList();
    }

    private static String nameOf(Load load) {
        return load.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public List<String> contenders() {
        return List.of(TAPEKV);
    }

    @Override
    public Needs needs(Options options) {
        long megabytes = (long) keys(options) * RECORD_BYTES / 1_000_000;
        return Needs.megabytes(500 + 3 * megabytes, 500 + 3 * megabytes);
    }

    private static int keys(Options options) {
        return Math.max(100_000, options.count(2_000_000, 100_000));
    }

    @Override
    public void run(Run run) throws Exception {
        int keys = keys(run.options());
        long writes = (long) WRITES_PER_KEY * keys;
        run.report().fact("Data", keys + " keys of " + Entries.KEY_BYTES + " bytes, values of " + VALUE_BYTES);
        run.report().fact("Load", writes + " overwrites from one thread; " + SkewWorker.HOT_KEYS + " keys are hot");
        try (Worker worker = run.startWorker(TAPEKV, Cores.ANY, List.of(), SkewWorker.class)) {
            for (Load load : Load.values()) {
                if (run.options().wantsCase(nameOf(load))) {
                    measure(run, worker, load, keys, writes);
                }
            }
        }
        run.report().note("Near the limit, the live records take 85% of --max-disk. Checkpoints are not log bytes.");
        run.report().checked("No put was refused, and afterwards every key had its own value.");
    }

    private static void measure(Run run, Worker worker, Load load, int keys, long writes) throws Exception {
        String subject = TAPEKV + ", " + nameOf(load);
        Metric amplification = run.report().metric("Log bytes for each byte of user records", Unit.COUNT);
        Metric peak = run.report().metric("The folder's peak", Unit.BYTES);
        Metric rate = run.report().metric("Overwrites", Unit.PER_SECOND);
        if (load != Load.NINETY_TEN && load != Load.UNIFORM) {
            amplification.limit(subject, load == Load.NEAR_LIMIT ? 2 : 1.2);
            peak.limit(subject, 1.5 * keys * (Entries.KEY_BYTES + VALUE_BYTES) + (128 << 20));
        }
        for (int round = 1; round <= run.options().rounds(); round++) {
            run.progress(nameOf(load) + ", round " + round);
            Path folder = run.newFolder(nameOf(load));
            Result result = worker.call(new Request(load, folder.toString(), keys, writes, round), Result.class);
            Folders.delete(folder);
            amplification.add(subject, 1 + (double) result.movedBytes() / ((double) writes * RECORD_BYTES));
            peak.add(subject, (double) result.peakFolderBytes());
            rate.add(subject, writes * 1e9 / result.nanos());
        }
    }
}
