package dev.tapekv.bench.cost;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.servers.Server;
import java.util.List;

/** Whether a small request stays cheap when its value is large, or is not in memory. */
public final class CostBenchmark implements Benchmark {
    @Override
    public String name() {
        return "cost";
    }

    @Override
    public String summary() {
        return "Small requests on a value of 63 MiB against one of 100 bytes, and reads of records that are not in memory.";
    }

    @Override
    public List<String> cases() {
        return List.of("large", "cold");
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV);
    }

    @Override
    public Needs needs(Options options) {
        long megabytes = 600 + 2L * ColdReads.keyCount(options) / 1000;
        return Needs.megabytes(megabytes, megabytes);
    }

    @Override
    public void run(Run run) throws Exception {
        if (run.options().wantsCase("large")) {
            LargeValues.measure(run);
            LargeValues.measureAppends(run);
        }
        if (run.options().wantsCase("cold")) {
            new ColdReads(run).measure();
        }
    }
}
