package dev.tapekv.bench.collections;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.KeySpace;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import dev.tapekv.bench.servers.ValkeyBenchmark;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The tests of {@code valkey-benchmark} that write collections. Every turn starts empty and has the same number of requests,
 * since the share of members that are new depends on it.
 */
final class WriteRates {
    private static final int PIPELINE = 16;
    private static final KeySpace MEMBERS = new KeySpace(1_000_000);

    /** @param ranked whether the server has been asked for a rank before, and so keeps its tree up to date */
    private record Case(String command, String sizeCommand, boolean ranked) {
        String name() {
            return command.toLowerCase(Locale.ROOT) + (ranked ? "-ranked" : "-" + PIPELINE);
        }

        String title() {
            return command + ", pipeline " + PIPELINE + (ranked ? ", with ranks in use" : "");
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("LPUSH", "LLEN mylist", false),
            new Case("RPOP", "LLEN mylist", false),
            new Case("SADD", "SCARD myset", false),
            new Case("HSET", "HLEN myhash", false),
            new Case("ZADD", "ZCARD myzset", false),
            new Case("XADD", "XLEN mystream", false),
            new Case("ZADD", "ZCARD myzset", true));

    private final Run run;
    private final ValkeyBenchmark generator;
    private final long requests;

    WriteRates(Run run) {
        this.run = run;
        generator = new ValkeyBenchmark(run);
        long wave = (long) ValkeyBenchmark.CONNECTIONS * PIPELINE;
        requests = wave * Math.max(1, run.options().count(800_000, 4_000) / wave);
    }

    static Stream<String> cases() {
        return CASES.stream().map(Case::name);
    }

    void measure(List<Server> servers) throws Exception {
        run.report()
                .fact(
                        "A turn",
                        requests + " requests from 50 connections, with values of " + KeySpace.VALUE_BYTES + " bytes");
        List<Metric> rates = new ArrayList<>();
        for (Case each : CASES) {
            if (run.options().wantsCase(each.name())) {
                Metric rate = run.report()
                        .metric(each.title(), Unit.PER_SECOND)
                        .target(Server.TAPEKV, 2.5, Peer.KVROCKS.name());
                run.takeTurns(each.title(), servers, (server, turn) -> {
                    // A JVM compiles its code on the one core that it serves from, which takes a few seconds.
                    boolean isCompiling = turn.isWarmUp()
                            && server.name().equals(Server.TAPEKV)
                            && !run.options().quick();
                    for (int i = isCompiling ? 3 : 1; i > 0; i--) {
                        turn.record(rate, take(server, each));
                    }
                });
                rates.addAll(each.ranked() ? List.of() : List.of(rate));
            }
        }
        if (rates.size() == CASES.size() - 1) {
            addGeometricMean(servers, rates);
        }
        run.report()
                .checked("No request got an error, and after every turn the collection had the size that it should.");
    }

    private double take(Server server, Case load) throws Exception {
        try (RespClient client = server.connect()) {
            client.call("FLUSHALL");
            if (load.ranked()) {
                Elements.load(client, "ZADD", "ranked", 1000, i -> List.of("" + i, Elements.name(i)));
                Elements.expect(client, 7, "ZRANK ranked " + Elements.name(7));
            }
            if (load.command().equals("RPOP")) {
                generator.measure(server, "LPUSH", PIPELINE, MEMBERS, requests);
            }
            if (!run.options().quick()) {
                server.settle();
            }
            double rate = generator.measure(server, load.command(), PIPELINE, MEMBERS, requests);
            long size = Long.parseLong(client.call(load.sizeCommand().split(" ")));
            double expected = switch (load.command()) {
                case "RPOP" -> 0;
                case "LPUSH", "XADD" -> requests;
                default -> -MEMBERS.keyCount() * Math.expm1(-(double) requests / MEMBERS.keyCount());
            };
            BenchFailure.check(
                    Math.abs(size - expected) <= 0.01 * expected,
                    server.name() + " has " + size + " elements after " + requests + " of " + load.command());
            return rate;
        }
    }

    private void addGeometricMean(List<Server> servers, List<Metric> rates) {
        Metric mean = run.report()
                .metric("Geometric mean of the six commands", Unit.PER_SECOND)
                .target(Server.TAPEKV, 0.9, Peer.VALKEY.name());
        for (Server server : servers) {
            for (int round = 0; round < run.options().rounds(); round++) {
                double logs = 0;
                for (Metric rate : rates) {
                    logs += Math.log(
                            rate.sample(server.name()).orElseThrow().rounds().get(round));
                }
                mean.add(server.name(), Math.exp(logs / rates.size()));
            }
        }
    }
}
