package dev.tapekv.bench.latency;

import static dev.tapekv.bench.servers.KeySpace.VALUE_BYTES;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Recording;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.harness.Turn;
import dev.tapekv.bench.harness.Worker;
import dev.tapekv.bench.latency.Traffic.Mix;
import dev.tapekv.bench.report.Latency;
import dev.tapekv.bench.report.Latency.Percentile;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Durability;
import dev.tapekv.bench.servers.KeySpace;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Round trips over TCP: alone, at fixed arrival rates, and while the server reorganizes itself. */
public final class LatencyBenchmark implements Benchmark {
    private static final String RIVAL = Peer.VALKEY.name();
    private static final int CONNECTIONS = 50;
    private static final int CHURN_VALUE_BYTES = 4000;
    private static final int CHURN_KEYS = 2000;
    private static final String CROWD = "crowd";

    /** In the order that they run: the last one empties the servers. */
    private enum Case {
        PING_PONG("ping-pong", "Ping-pong on one connection", 0),
        RATE_10("rate-10", "At 10% of the peak", 10),
        RATE_50("rate-50", "At 50% of the peak", 50),
        RATE_80("rate-80", "At 80% of the peak", 80),
        COMPACTION("compaction", "While the log is compacted", 30),
        GROWTH("growth", "While the index grows", 50);

        final String option;
        final String title;
        final int percentOfPeak;

        Case(String option, String title, int percentOfPeak) {
            this.option = option;
            this.title = title;
            this.percentOfPeak = percentOfPeak;
        }

        Mix mix(int keyCount) {
            return switch (this) {
                case PING_PONG, RATE_10, RATE_50, RATE_80 -> new Mix(50, keyCount, 0, keyCount, VALUE_BYTES);
                // Large values fill the log fast, so that the loaded keys have to be copied again and again.
                case COMPACTION -> new Mix(50, keyCount, keyCount, CHURN_KEYS, CHURN_VALUE_BYTES);
                case GROWTH -> new Mix(0, keyCount, 0, 0, VALUE_BYTES);
            };
        }
    }

    @Override
    public String name() {
        return "latency";
    }

    @Override
    public String summary() {
        return "Round trips over TCP at fixed arrival rates, and during compaction and growth, against Valkey.";
    }

    @Override
    public List<String> cases() {
        return Stream.concat(Stream.of(Case.values()).map(each -> each.option), Stream.of(CROWD))
                .toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, RIVAL);
    }

    @Override
    public Needs needs(Options options) {
        long thousands = keys(options).keyCount() / 1000;
        return Needs.megabytes(1000 + 2 * thousands, 1000 + thousands);
    }

    @Override
    public void run(Run run) throws Exception {
        KeySpace keys = keys(run.options());
        run.report()
                .fact("Data", keys.keyCount() + " keys with values of " + VALUE_BYTES + " bytes; half GET, half SET");
        List<Server> servers = Server.startAll(run, Durability.EVERYSEC, Peer.VALKEY);
        if (servers.isEmpty()) {
            return;
        }
        for (Server server : servers) {
            run.progress("Loading " + keys.keyCount() + " keys into " + server.name());
            keys.load(server);
        }
        Worker generator = run.startWorker("The load generator", Cores.LOAD, List.of(), Generator.class);
        Session session = new Session(run, generator, servers, keys);
        double peak = session.measurePeak();
        for (Case each : Case.values()) {
            if (run.options().wantsCase(each.option)) {
                session.measure(each, peak * each.percentOfPeak / 100);
            }
        }
        if (run.options().wantsCase(CROWD) && run.options().wantsContender(Server.TAPEKV)) {
            session.measureBesideCrowd();
        }
        run.report().checked("Every reply was right, byte for byte.");
    }

    private static KeySpace keys(Options options) {
        return new KeySpace(options.count(1_000_000, 20_000));
    }

    private record Session(Run run, Worker generator, List<Server> servers, KeySpace keys) {
        /** What 50 connections get with no pause between requests. Returns Valkey's, or else the only one there is. */
        double measurePeak() throws Exception {
            Metric peak = run.report().metric("Peak rate, " + CONNECTIONS + " connections", Unit.PER_SECOND);
            long nanos = run.options().turnLength(1, 0.15).toNanos();
            Mix mix = Case.RATE_50.mix(keys.keyCount());
            run.takeTurns("Peak rate", servers, (server, turn) -> {
                Traffic traffic = new Traffic(server.port(), CONNECTIONS, 0, nanos, turn.round(), mix, 0);
                Lap lap = run.onceWarm(turn, () -> {
                    Lap burst = generator.call(traffic, Recording.class).lap();
                    server.settle();
                    return burst;
                });
                turn.record(peak, lap.perSecond());
            });
            if (peak.sample(RIVAL).isEmpty()) {
                run.report().note("Without Valkey, the rates are shares of TapeKV's own peak.");
            }
            return peak.sample(RIVAL).orElse(peak.samples().get(0)).median();
        }

        void measure(Case load, double perSecond) throws Exception {
            Latency latency = run.report().latency(load.title);
            for (Percentile percentile : List.of(Percentile.P50, Percentile.P99, Percentile.P99_9)) {
                latency.at(percentile).target(Server.TAPEKV, 1, RIVAL);
            }
            if (perSecond > 0) {
                run.report().fact(load.title, Unit.PER_SECOND.format(perSecond));
            }
            run.takeTurns(load.title, servers, (server, turn) -> {
                if (load == Case.GROWTH) {
                    empty(server);
                }
                List<Path> filesBefore = Folders.files(server.folder());
                Recording recording = generator.call(traffic(load, perSecond, server, turn), Recording.class);
                turn.record(latency, recording.latencies());
                server.settle();
                generator.child().awaitIdle(Duration.ofSeconds(10));
                // Both kinds of server end a compaction by deleting files, which shows that there was one.
                if (load == Case.COMPACTION
                        && !turn.isWarmUp()
                        && filesBefore.stream().allMatch(Files::exists)) {
                    run.report()
                            .note(server.name() + " did not compact its log in round " + turn.round()
                                    + " of that case.");
                }
            });
        }

        /** Of TapeKV alone, since Valkey would let those that never read take all of the machine's memory. */
        void measureBesideCrowd() throws Exception {
            int size = run.options().count(700, 70);
            Latency latency = run.report().latency("Beside " + size + " bad clients");
            latency.at(Percentile.P99).limit(Server.TAPEKV, 20e6);
            Server server = servers.get(0);
            empty(server);
            keys.load(server);
            try (RespClient client = server.connect()) {
                BadClients.prepare(client);
            }
            long nanos = run.options().turnLength(5, 0.3).toNanos();
            Mix mix = Case.PING_PONG.mix(keys.keyCount());
            run.takeTurns("Beside bad clients", List.of(server), (same, turn) -> {
                Traffic traffic = new Traffic(server.port(), 1, 100, nanos, turn.round(), mix, size);
                turn.record(latency, generator.call(traffic, Recording.class).latencies());
                server.settle();
            });
        }

        private Traffic traffic(Case load, double perSecond, Server server, Turn turn) {
            Duration length =
                    run.options().turnLength(load == Case.COMPACTION ? 5 : load == Case.PING_PONG ? 1.5 : 2.5, 0.15);
            int connections = load == Case.PING_PONG ? 1 : CONNECTIONS;
            long nanos = length.toNanos();
            return new Traffic(
                    server.port(), connections, perSecond, nanos, turn.round(), load.mix(keys.keyCount()), 0);
        }

        private static void empty(Server server) throws Exception {
            try (RespClient client = server.connect()) {
                BenchFailure.check(client.call("FLUSHALL").equals("OK"), server.name() + " refused FLUSHALL");
            }
            server.settle();
        }
    }
}
