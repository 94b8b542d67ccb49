package dev.tapekv.bench;

import dev.tapekv.bench.apps.AppsBenchmark;
import dev.tapekv.bench.cluster.ClusterBenchmark;
import dev.tapekv.bench.codecs.CodecsBenchmark;
import dev.tapekv.bench.collections.CollectionsBenchmark;
import dev.tapekv.bench.cost.CostBenchmark;
import dev.tapekv.bench.eviction.EvictionBenchmark;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.http.HttpBenchmark;
import dev.tapekv.bench.latency.LatencyBenchmark;
import dev.tapekv.bench.map.MapBenchmark;
import dev.tapekv.bench.messaging.MessagingBenchmark;
import dev.tapekv.bench.ranges.RangesBenchmark;
import dev.tapekv.bench.readers.ReadersBenchmark;
import dev.tapekv.bench.scale.ScaleBenchmark;
import dev.tapekv.bench.scripts.ScriptsBenchmark;
import dev.tapekv.bench.skew.SkewBenchmark;
import dev.tapekv.bench.users.UsersBenchmark;
import dev.tapekv.bench.watch.WatchBenchmark;
import dev.tapekv.bench.wire.WireBenchmark;
import dev.tapekv.bench.ycsb.YcsbBenchmark;
import java.util.ArrayList;
import java.util.List;

/** Every benchmark, by name. */
final class Benchmarks {
    static final List<Benchmark> ALL = all();

    private Benchmarks() {}

    private static List<Benchmark> all() {
        List<Benchmark> all = new ArrayList<>();
        all.add(new WireBenchmark());
        all.add(new CollectionsBenchmark());
        all.add(new ScriptsBenchmark());
        all.add(new CodecsBenchmark());
        all.add(new MessagingBenchmark());
        all.add(new HttpBenchmark());
        all.add(new LatencyBenchmark());
        all.add(new MapBenchmark());
        all.add(new RangesBenchmark());
        all.add(new YcsbBenchmark());
        all.add(new UsersBenchmark());
        all.add(new ScaleBenchmark());
        all.add(new ReadersBenchmark());
        all.add(new SkewBenchmark());
        all.add(new EvictionBenchmark());
        all.add(new CostBenchmark());
        all.add(new AppsBenchmark());
        all.add(new WatchBenchmark());
        all.add(new ClusterBenchmark());
        return List.copyOf(all);
    }

    static Benchmark named(String name) {
        return ALL.stream()
                .filter(benchmark -> benchmark.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no benchmark named '" + name + "'."));
    }

    /** The list that the help shows. */
    static String describe() {
        StringBuilder text = new StringBuilder();
        for (Benchmark benchmark : ALL) {
            text.append("\n" + benchmark.name() + ": " + benchmark.summary())
                    .append("\n  Cases: " + String.join(", ", benchmark.cases()))
                    .append("\n  Contenders: " + String.join("; ", benchmark.contenders()));
        }
        return text.toString();
    }
}
