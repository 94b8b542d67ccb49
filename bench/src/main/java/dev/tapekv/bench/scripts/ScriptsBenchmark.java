package dev.tapekv.bench.scripts;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.KeySpace;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import dev.tapekv.bench.servers.ValkeyBenchmark;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A Lua script with two calls under {@code valkey-benchmark}, with the server on one core and the load on another. */
public final class ScriptsBenchmark implements Benchmark {
    private static final String SCRIPT = "redis.call('set', KEYS[1], ARGV[1]) return redis.call('incr', KEYS[2])";
    private static final String COUNTER = "runs";
    private static final KeySpace KEYS = new KeySpace(100_000);
    private static final List<Integer> PIPELINES = List.of(16, 1);
    private static final double TARGET_RATIO = 0.5;
    private static final double GUESSED_RATE = 20_000;

    @Override
    public String name() {
        return "scripts";
    }

    @Override
    public String summary() {
        return "EVALSHA of a script with a SET and an INCR from 50 connections, against Valkey at equal durability.";
    }

    @Override
    public List<String> cases() {
        return PIPELINES.stream().map(ScriptsBenchmark::caseName).toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.VALKEY.name());
    }

    @Override
    public Needs needs(Options options) {
        return Needs.megabytes(900, 1200);
    }

    @Override
    public void run(Run run) throws Exception {
        ValkeyBenchmark generator = new ValkeyBenchmark(run);
        run.report().fact("Script", SCRIPT);
        List<Server> servers = startServers(run);
        for (int pipeline : PIPELINES) {
            if (!servers.isEmpty() && run.options().wantsCase(caseName(pipeline))) {
                measure(run, pipeline, servers, generator);
            }
        }
        Server.closeAll(servers);
        run.report().checked("No request got an error, and after every turn the script had counted each of its runs.");
    }

    private static String caseName(int pipeline) {
        return "evalsha-" + pipeline;
    }

    private static List<Server> startServers(Run run) throws Exception {
        List<Server> servers = new ArrayList<>();
        if (run.options().wantsContender(Server.TAPEKV)) {
            Path folder = run.newFolder(Server.TAPEKV);
            servers.add(Server.startTapeKv(run, Cores.SERVER, folder, List.of(), List.of("--scripts")));
        }
        String peer = Peer.VALKEY.name();
        Optional<Path> program = run.options().wantsContender(peer) ? run.find(Peer.VALKEY) : Optional.empty();
        if (program.isPresent()) {
            servers.add(Server.startPeer(run, peer, program.get(), Durability.EVERYSEC));
        }
        return servers;
    }

    private static void measure(Run run, int pipeline, List<Server> servers, ValkeyBenchmark generator)
            throws Exception {
        String title = "EVALSHA, pipeline " + pipeline;
        Metric rate =
                run.report().metric(title, Unit.PER_SECOND).target(Server.TAPEKV, TARGET_RATIO, Peer.VALKEY.name());
        Metric cpu = run.report().metric(title + ": server CPU a request", Unit.NANOSECONDS);
        Duration length = run.options().turnLength(1.2, 0.08);
        long wave = (long) ValkeyBenchmark.CONNECTIONS * pipeline;
        // The generator counts requests, so a turn's length comes from the rate of the turn before.
        Map<String, Double> lastRate = new HashMap<>();
        run.takeTurns(title, servers, (server, turn) -> {
            call(server, "DEL", COUNTER);
            String sha = call(server, "SCRIPT", "LOAD", SCRIPT);
            String command = String.join(
                    " ", "EVALSHA", sha, "2", KeySpace.KEY_PREFIX + "__rand_int__", COUNTER, KeySpace.value(0));
            // A JVM compiles its code on the one core that it serves from, which takes a few seconds.
            boolean isCompiling = turn.isWarmUp() && server.name().equals(Server.TAPEKV);
            long cpuBefore = server.child().cpuNanos();
            Lap lap = Lap.repeat(isCompiling ? length.toNanos() * 4 : 0, () -> {
                double expected = lastRate.getOrDefault(server.name(), GUESSED_RATE) * length.toNanos() / 1e9;
                long requests = wave * Math.max(4, Math.round(expected / wave));
                lastRate.put(server.name(), generator.measureCommand(server, command, pipeline, KEYS, requests));
                return requests;
            });
            server.settle();
            turn.record(rate, Objects.requireNonNull(lastRate.get(server.name())));
            turn.record(cpu, (double) (server.child().cpuNanos() - cpuBefore) / lap.operations());
            String counted = call(server, "GET", COUNTER);
            BenchFailure.check(
                    counted.equals(Long.toString(lap.operations())),
                    server.name() + " counted " + counted + " runs of " + lap.operations());
        });
    }

    private static String call(Server server, String... command) throws IOException {
        try (RespClient client = server.connect()) {
            return client.call(command);
        }
    }
}
