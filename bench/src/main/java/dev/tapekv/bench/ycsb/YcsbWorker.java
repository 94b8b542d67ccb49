package dev.tapekv.bench.ycsb;

import dev.tapekv.bench.engines.EngineFolder;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** One contender's JVM, in which YCSB's own {@link CoreWorkload} chooses the operations, keys and values. */
public final class YcsbWorker {
    private static final int STEP_OPERATIONS = 32;

    /** @param workload null to load the store, which comes first */
    record Request(@Nullable Workload workload, long nanos) {}

    private final EngineFolder folder;
    private final int records;
    private final int fieldBytes;
    private final Binding binding;
    /** Each counts its own inserts, so it is kept from round to round. */
    private final Map<Workload, CoreWorkload> begun = new EnumMap<>(Workload.class);

    private YcsbWorker(EngineFolder folder, int records, int fieldBytes) throws IOException {
        this.folder = folder;
        this.records = records;
        this.fieldBytes = fieldBytes;
        folder.create(Binding.shape(records, fieldBytes));
        binding = new Binding(folder.orderedEngine().newSession(), fieldBytes);
    }

    public static void main(String[] arguments) throws IOException {
        Measurements.setProperties(new Properties());
        YcsbWorker worker = new YcsbWorker(
                new EngineFolder(arguments), Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]));
        Worker.serve(Request.class, worker::handle);
    }

    private Lap handle(Request request) throws Exception {
        Workload workload = request.workload();
        Lap lap = workload == null ? load() : run(workload, request.nanos());
        binding.checkLastWrite();
        return lap;
    }

    private Lap load() throws Exception {
        CoreWorkload core = begin(Workload.A, records);
        Lap lap = Lap.once(() -> {
            for (int count = 0; count < records; count++) {
                BenchFailure.check(core.doInsert(binding, null), "an insert failed");
            }
            return records;
        });
        folder.reopen();
        binding.use(folder.orderedEngine().newSession());
        return lap;
    }

    private Lap run(Workload workload, long nanos) throws Exception {
        CoreWorkload core = begun.computeIfAbsent(workload, unused -> begin(workload, binding.records()));
        return Lap.repeat(nanos, () -> {
            for (int count = 0; count < STEP_OPERATIONS; count++) {
                BenchFailure.check(core.doTransaction(binding, null), "an operation failed");
            }
            return STEP_OPERATIONS;
        });
    }

    private CoreWorkload begin(Workload workload, long recordCount) {
        CoreWorkload core = new CoreWorkload();
        try {
            core.init(workload.properties(recordCount, fieldBytes));
        } catch (WorkloadException e) {
            throw new IllegalStateException(e);
        }
        return core;
    }
}
