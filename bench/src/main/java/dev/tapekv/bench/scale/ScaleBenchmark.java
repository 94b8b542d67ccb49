package dev.tapekv.bench.scale;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.scale.ScaleWorker.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The store against itself, at three sizes a factor of ten apart, always under {@code -Xmx64m}. */
public final class ScaleBenchmark implements Benchmark {
    private static final List<Integer> FULL_SIZES = List.of(1_000_000, 10_000_000, 100_000_000);
    private static final double MOST_GROWTH = 1.5;
    private static final double MOST_GET_GROWTH = 1.3;
    private static final double LINEAR_GROWTH = 10;
    private static final Duration EACH_LIGHT_WRITE = Duration.ofMillis(1);

    @Override
    public String name() {
        return "scale";
    }

    @Override
    public String summary() {
        return "How time, memory and recovery grow from 1 to 10 to 100 million small keys, under a heap of 64 MB.";
    }

    @Override
    public List<String> cases() {
        return List.of("get", "recovery", "overwrite", "busy", "light", "cold");
    }

    @Override
    public List<String> contenders() {
        return FULL_SIZES.stream().map(SizedStore::name).toList();
    }

    @Override
    public Needs needs(Options options) {
        long thousands = sizes(options).stream().mapToLong(size -> size / 1000).sum();
        return Needs.megabytes(800 + thousands * 14 / 100, 1000 + thousands * 18 / 100);
    }

    @Override
    public void run(Run run) throws Exception {
        run.report().fact("Data", "keys of " + ScaleWorker.KEY_BYTES + " bytes, values of " + ScaleWorker.VALUE_BYTES);
        List<SizedStore> stores = new ArrayList<>();
        for (int size : sizes(run.options())) {
            stores.add(load(run, size));
        }
        if (run.options().wantsCase("get")) {
            takeTurns(run, "Get", Operation.GET, stores);
        }
        if (run.options().wantsCase("recovery")) {
            recover(run, stores);
        }
        if (run.options().wantsCase("overwrite")) {
            takeTurns(run, "Overwrite", Operation.OVERWRITE, stores);
        }
        if (run.options().wantsCase("busy")) {
            killWhileBusy(run, stores);
        }
        if (run.options().wantsCase("light")) {
            killAfterLightWrites(run, stores);
        }
        if (run.options().wantsCase("cold")) {
            SizedStore largest = stores.remove(stores.size() - 1);
            stores.forEach(store -> store.child().close());
            readCold(run, largest);
        }
        run.report().checked("Every read gave the value of its own key, and every reopened store had all its keys.");
    }

    private static SizedStore load(Run run, int size) throws Exception {
        SizedStore store = new SizedStore(run, size);
        run.progress("Loading " + store.name());
        metric(run, "Load, a key", Unit.NANOSECONDS, MOST_GROWTH)
                .add(store.name(), store.once(Operation.LOAD).nanosEach());
        Metric resident = metric(run, "Process memory, mapped files included", Unit.BYTES, LINEAR_GROWTH);
        Metric anonymous = run.report().metric("Process memory that no file backs", Unit.BYTES);
        store.child().residentBytes().ifPresent(bytes -> resident.add(store.name(), bytes.doubleValue()));
        store.child().anonymousBytes().ifPresent(bytes -> anonymous.add(store.name(), bytes.doubleValue()));
        run.report().metric("Disk", Unit.BYTES).add(store.name(), (double) store.diskBytes());
        return store;
    }

    private static void takeTurns(Run run, String title, Operation operation, List<SizedStore> stores)
            throws Exception {
        Metric time = metric(run, title, Unit.NANOSECONDS, operation == Operation.GET ? MOST_GET_GROWTH : MOST_GROWTH);
        // Too few overwrites to start compaction in either of the two stores that are compared.
        Duration length = run.options().turnLength(operation == Operation.OVERWRITE ? 0.4 : 1, 0.1);
        run.takeTurns(title, stores, (store, turn) -> {
            if (turn.isWarmUp()) {
                store.warm(run.options().turnLength(1.5, 0.05));
            }
            turn.record(time, store.repeat(operation, length).nanosEach());
        });
    }

    private static void recover(Run run, List<SizedStore> stores) throws Exception {
        Metric afterKill = metric(run, "Open after kill -9 at rest", Unit.NANOSECONDS, LINEAR_GROWTH);
        Metric afterClose = metric(run, "Open after a clean close", Unit.NANOSECONDS, LINEAR_GROWTH);
        run.takeColdTurns(afterKill.title(), stores, (store, turn) -> {
            store.once(Operation.OVERWRITE);
            turn.record(afterKill, store.killAndOpen().nanosEach());
            store.once(Operation.CLOSE);
            turn.record(afterClose, store.killAndOpen().nanosEach());
        });
    }

    /** Each round is a little longer, so that the kills fall at different distances from a checkpoint. */
    private static void killWhileBusy(Run run, List<SizedStore> stores) throws Exception {
        Metric open = metric(run, "Open after kill -9 at the full write rate", Unit.NANOSECONDS, LINEAR_GROWTH);
        Metric saved = run.report().metric("Checkpoints written after the first", Unit.BYTES);
        Metric share = run.report().metric("Checkpoint bytes for each byte of log meanwhile", Unit.COUNT);
        share.limit(stores.get(stores.size() - 1).name(), 1);
        run.takeColdTurns(open.title(), stores, (store, turn) -> {
            store.keepWriting(Duration.ZERO);
            SizedStore.Saved seen = store.watchCheckpoints(run.options().turnLength(75 + 4 * turn.round(), 0.2));
            if (seen.checkpointBytes() > 0) {
                turn.record(saved, (double) seen.checkpointBytes());
                turn.record(share, (double) seen.checkpointBytes() / seen.logBytes());
            }
            turn.record(open, store.killAndOpen().nanosEach());
        });
    }

    private static void killAfterLightWrites(Run run, List<SizedStore> stores) throws Exception {
        String title = "Open and read a range after kill -9, a minute into 1,000 writes a second";
        Metric open = run.report().metric(title, Unit.NANOSECONDS);
        open.limit(stores.get(stores.size() - 1).name(), 2e9);
        run.takeColdTurns(title, stores, (store, turn) -> {
            store.once(Operation.RANGE);
            store.keepWriting(EACH_LIGHT_WRITE);
            Thread.sleep(run.options().turnLength(60, 0.2).toMillis());
            turn.record(open, (double) store.killAndReadRange());
        });
    }

    private static void readCold(Run run, SizedStore store) throws Exception {
        String title = "Get, with half of the data not in memory";
        run.takeColdTurns(title, List.of(store), (same, turn) -> {
            Recording reads = store.readHalfCached();
            turn.record(
                    run.report().metric(title + ": mean", Unit.NANOSECONDS),
                    reads.lap().nanosEach());
            turn.record(run.report().latency(title), reads.latencies());
        });
        run.report()
                .note("Data twice the size of memory is emulated: half of every file is dropped from the page cache,"
                        + " and " + ScaleWorker.COLD_READS
                        + " reads follow. That leaves out the cost of evicting pages.");
    }

    /** A metric whose figure for the largest store may be {@code growth} times that for the one before. */
    private static Metric metric(Run run, String title, Unit unit, double growth) {
        String medium = SizedStore.name(size(run.options(), FULL_SIZES.get(1)));
        String large = SizedStore.name(size(run.options(), FULL_SIZES.get(2)));
        return run.report().metric(title, unit).target(large, growth, medium);
    }

    private static List<Integer> sizes(Options options) {
        return FULL_SIZES.stream()
                .filter(full -> options.wantsContender(SizedStore.name(full)))
                .map(full -> size(options, full))
                .toList();
    }

    private static int size(Options options, int full) {
        return options.count(full, full / 100);
    }
}
