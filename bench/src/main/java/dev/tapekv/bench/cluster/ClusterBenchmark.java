package dev.tapekv.bench.cluster;

import dev.tapekv.bench.harness.Benchmark;
import dev.tapekv.bench.harness.Needs;
import dev.tapekv.bench.harness.Options;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Latency;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.Server;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Three members against three of etcd. Both acknowledge a write once a majority has forced it to the disk. */
public final class ClusterBenchmark implements Benchmark {
    private static final int MANY = 1000;
    private static final int WRITTEN_KEYS = 100_000;
    private static final int CHECKED_WRITES = 100;
    static final int VALUE_BYTES = 100;
    private static final long READ_SERIES = -1;
    private static final Duration UNTIL_DONE = Duration.ofMinutes(10);

    private static final String FAILOVER = "failover";
    private static final String JOIN = "join";

    /**
     * @param warmUpSeconds long at first: three JVMs that share two cores take that long to compile Ratis. etcd compiles nothing, and warms up for one turn.
     * @param target how many times etcd's rate; 0 for none
     */
    private record Case(
            String name,
            String title,
            boolean writes,
            int inFlight,
            boolean toEveryMember,
            int warmUpSeconds,
            int target) {}

    private static final List<Case> CASES = List.of(
            new Case("write-1000", "Writes, 1,000 in flight", true, MANY, false, 45, 7),
            new Case("write-1000-spread", "Writes, 1,000 in flight over all members", true, MANY, true, 15, 4),
            new Case("read-1000", "Reads, 1,000 in flight", false, MANY, false, 10, 0),
            new Case("write-1", "One write in flight", true, 1, false, 10, 1),
            new Case("read-1", "One read in flight", false, 1, false, 10, 1));

    /** Makes each turn's values its own, so that a check cannot pass on an earlier turn's writes. */
    private long series;

    @Override
    public String name() {
        return "cluster";
    }

    @Override
    public String summary() {
        return "Durable writes, linearizable reads and failover on three members, against three of etcd, and a join.";
    }

    @Override
    public List<String> cases() {
        return Stream.concat(CASES.stream().map(Case::name), Stream.of(FAILOVER, JOIN))
                .toList();
    }

    @Override
    public List<String> contenders() {
        return List.of(Server.TAPEKV, Peer.ETCD.name());
    }

    @Override
    public Needs needs(Options options) {
        return options.quick() ? Needs.megabytes(2000, 1000) : Needs.megabytes(4000, 7000);
    }

    @Override
    public void run(Run run) throws Exception {
        List<Group> groups = new ArrayList<>();
        if (run.options().wantsContender(Server.TAPEKV)) {
            groups.add(Group.startTapeKv(run));
        }
        Optional<Path> etcd = run.options().wantsContender(Peer.ETCD.name()) ? run.find(Peer.ETCD) : Optional.empty();
        if (etcd.isPresent()) {
            groups.add(Group.startEtcd(run, etcd.get()));
        }
        int readKeys = run.options().count(10_000, 1000);
        run.report().fact("Data", "Keys of 16 bytes and values of " + VALUE_BYTES + " bytes");
        run.report().note("The members and the load share all cores, and one disk.");
        for (Group group : groups) {
            try (Load load = new Load(group.connect(false), CHECKED_WRITES)) {
                load.run(put(READ_SERIES), readKeys, UNTIL_DONE);
            }
        }
        Optional<Group> ours = groups.stream()
                .filter(group -> group.name().equals(Server.TAPEKV))
                .findAny();
        long termBefore = ours.isPresent() ? ours.get().term() : 0;
        for (Case each : CASES) {
            if (run.options().wantsCase(each.name)) {
                measure(run, each, groups, readKeys);
            }
        }
        if (ours.isPresent()) {
            run.report()
                    .metric("Elections under load", Unit.COUNT)
                    .limit(Server.TAPEKV, 0)
                    .add(Server.TAPEKV, (double) (ours.get().term() - termBefore));
        }
        if (run.options().wantsCase(FAILOVER)) {
            Recovery.measureFailover(run, groups);
        }
        if (ours.isPresent() && run.options().wantsCase(JOIN)) {
            Recovery.measureJoin(run, ours.get());
        }

        groups.forEach(Group::close);
        run.report()
                .checked("No request failed, and every read gave the right value. After each turn of writes, the last "
                        + CHECKED_WRITES + " were read back through all members.");
    }

    private void measure(Run run, Case each, List<Group> groups, int readKeys) throws Exception {
        Metric rate = run.report().metric(each.title, Unit.PER_SECOND);
        Metric cpu = run.report().metric(each.title + ": the members' CPU a request", Unit.NANOSECONDS);
        Latency latency = each.inFlight == 1 ? run.report().latency(each.title + ": latency") : null;
        if (each.target > 0) {
            rate.target(Server.TAPEKV, each.target, Peer.ETCD.name());
        }
        run.takeTurns(each.title, groups, (group, turn) -> {
            boolean compiles = group.name().equals(Server.TAPEKV);
            Duration length = run.options()
                    .turnLength(turn.isWarmUp() && compiles ? each.warmUpSeconds : each.inFlight == 1 ? 2 : 3, 0.2);
            Load.Request request =
                    each.writes ? put(++series) : (client, number) -> holds(READ_SERIES, client, number % readKeys);
            Load.Result result;
            long cpuBefore = group.cpuNanos();
            try (Load load = new Load(group.connect(each.toEveryMember), each.inFlight)) {
                result = load.run(request, Long.MAX_VALUE, length);
            }
            turn.record(rate, result.perSecond());
            turn.record(cpu, (double) (group.cpuNanos() - cpuBefore) / result.count());
            if (latency != null) {
                turn.record(latency, result.nanos());
            }
            if (each.writes) {
                checkLastWrites(group, result.count());
            }
            if (each.writes && each.inFlight == MANY && !run.options().quick()) {
                group.settle(Duration.ofMillis(2500));
            }
        });
    }

    private void checkLastWrites(Group group, long count) throws Exception {
        try (Load load = new Load(group.connect(true), CHECKED_WRITES)) {
            load.run(
                    (client, back) -> holds(series, client, count - 1 - back),
                    Math.min(count, CHECKED_WRITES),
                    UNTIL_DONE);
        }
    }

    private static Load.Request put(long series) {
        return (client, number) ->
                client.put(key(series, number), value(series, number)).thenApply(done -> true);
    }

    private static CompletableFuture<Boolean> holds(long series, Client client, long number) {
        return client.holds(key(series, number), value(series, number));
    }

    private static byte[] key(long series, long number) {
        long scattered = number % WRITTEN_KEYS * 0x9E3779B97F4A7C15L;
        return ByteBuffer.allocate(16)
                .putLong(series == READ_SERIES ? 1 : 2)
                .putLong(scattered)
                .array();
    }

    private static byte[] value(long series, long number) {
        byte[] value = new byte[VALUE_BYTES];
        new SplittableRandom(series << 40 ^ number).nextBytes(value);
        return value;
    }
}
