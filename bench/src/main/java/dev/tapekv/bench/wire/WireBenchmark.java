package dev.tapekv.bench.wire;

import static dev.tapekv.bench.servers.Durability.ALWAYS;
import static dev.tapekv.bench.servers.Durability.EVERYSEC;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.KeySpace;
import dev.tapekv.bench.servers.Server;
import dev.tapekv.bench.servers.ValkeyBenchmark;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** GET and SET over TCP under {@code valkey-benchmark}, with the server on one core and the load on another. */
public final class WireBenchmark implements Benchmark {
    private record Case(String command, int pipeline, Durability durability, double targetRatio) {
        String name() {
            return command.toLowerCase(Locale.ROOT) + "-" + pipeline + (durability == ALWAYS ? "-always" : "-everysec");
        }

        String title() {
            return command + ", pipeline " + pipeline + (durability == ALWAYS ? ", sync always" : "");
        }

        /** A whole number of pipelines for every connection. Without a known rate, it goes by a modest guess. */
        long requestsIn(Duration length, @Nullable Double perSecond) {
            double expectedRate = perSecond != null ? perSecond : 30_000 * Math.sqrt(pipeline);
            long wave = (long) ValkeyBenchmark.CONNECTIONS * pipeline;
            return wave * Math.max(4, Math.round(expectedRate * length.toNanos() / 1e9 / wave));
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("GET", 128, EVERYSEC, 2.5),
            new Case("GET", 16, EVERYSEC, 1.3),
            new Case("GET", 1, EVERYSEC, 1),
            new Case("SET", 128, EVERYSEC, 3),
            new Case("SET", 16, EVERYSEC, 2),
            new Case("SET", 1, EVERYSEC, 1),
            new Case("SET", 16, ALWAYS, 1),
            new Case("SET", 1, ALWAYS, 1));

    @Override
    public String name() {
        return "wire";
    }

    @Override
    public String summary() {
        return "GET and SET over TCP from 50 connections, against Valkey and Redis at equal durability.";
    }

    @Override
    public List<String> cases() {
        return CASES.stream().map(Case::name).toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.VALKEY.name(), Peer.REDIS.name(), Run.BASELINE);
    }

    @Override
    public Needs needs(Options options) {
        long thousands = keys(options).keyCount() / 1000;
        return Needs.megabytes(700 + 2 * thousands, 1000 + 2 * thousands);
    }

    @Override
    public void run(Run run) throws Exception {
        ValkeyBenchmark generator = new ValkeyBenchmark(run);
        KeySpace keys = keys(run.options());
        run.report().fact("Data", keys.keyCount() + " keys with values of " + KeySpace.VALUE_BYTES + " bytes");
        for (Durability durability : Durability.values()) {
            List<Case> cases = CASES.stream()
                    .filter(each ->
                            each.durability() == durability && run.options().wantsCase(each.name()))
                    .toList();
            List<Server> servers =
                    cases.isEmpty() ? List.of() : Server.startAll(run, durability, Peer.VALKEY, Peer.REDIS);
            if (servers.isEmpty()) {
                continue;
            }
            SpotCheck check = new SpotCheck(keys, generator.payload(servers.get(0)));
            for (Server server : servers) {
                run.progress("Loading " + keys.keyCount() + " keys into " + server.name());
                keys.load(server);
            }
            for (Case each : cases) {
                measure(run, each, servers, generator, check);
            }
            Server.closeAll(servers);
        }
        run.report()
                .checked("No request got an error. After every turn, no key was missing, and " + SpotCheck.SAMPLES
                        + " random keys, read at the turn's pipeline depth, held the right bytes.");
    }

    private static void measure(Run run, Case load, List<Server> servers, ValkeyBenchmark generator, SpotCheck check)
            throws Exception {
        Metric rate = run.report()
                .metric(load.title(), Unit.PER_SECOND)
                .target(Server.TAPEKV, load.targetRatio(), Peer.VALKEY.name(), Peer.REDIS.name());
        Metric cpu = run.report().metric(load.title() + ": server CPU a request", Unit.NANOSECONDS);
        if (load.pipeline() == 1 && load.durability() == EVERYSEC) {
            cpu.target(Server.TAPEKV, 1, Peer.VALKEY.name(), Peer.REDIS.name());
        }
        Duration length = run.options().turnLength(1.2, 0.08);
        // The generator counts requests, so a turn's length comes from the rate of the turn before.
        Map<String, Double> lastRate = new HashMap<>();
        run.takeTurns(load.title(), servers, (server, turn) -> {
            // A JVM compiles its code on the one core that it serves from, which takes a few seconds.
            boolean isCompiling = turn.isWarmUp() && server.name().startsWith(Server.TAPEKV);
            long leastNanos = isCompiling ? length.toNanos() * 5 / 2 : 0;
            long cpuBefore = server.child().cpuNanos();
            Lap lap = Lap.repeat(leastNanos, () -> {
                long requests = load.requestsIn(length, lastRate.get(server.name()));
                lastRate.put(
                        server.name(),
                        generator.measure(server, load.command(), load.pipeline(), check.keys(), requests));
                return requests;
            });
            server.settle();
            turn.record(rate, Objects.requireNonNull(lastRate.get(server.name())));
            turn.record(cpu, (double) (server.child().cpuNanos() - cpuBefore) / lap.operations());
            check.verify(server, load.pipeline());
        });
    }

    private static KeySpace keys(Options options) {
        return new KeySpace(options.count(1_000_000, 20_000));
    }
}
