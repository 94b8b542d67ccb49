package dev.tapekv.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import dev.tapekv.bench.servers.RespClient;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** How long a cluster takes to replace its leader, and to take a new member in. */
final class Recovery {
    /** etcd drops a write that it has passed to a dead leader, and says so only after seconds. */
    private static final long RETRY_MILLIS = 100;

    private static final int KEYS_PER_COMMAND = 1000;
    private static final byte[] PROBE = "probe".getBytes(UTF_8);

    private Recovery() {}

    static void measureFailover(Run run, List<Group> groups) throws Exception {
        String title = "From kill -9 of the leader to the next write";
        Metric time = run.report().metric(title, Unit.NANOSECONDS);
        time.limit(Server.TAPEKV, 1e9);
        run.takeColdTurns(title, groups, (group, turn) -> {
            Group.Node leader = group.leader();
            try (Client client = group.connector().apply(group.otherThan(leader).port())) {
                write(client);
                long startNanos = System.nanoTime();
                group.kill(leader);
                write(client);
                turn.record(time, (double) (System.nanoTime() - startNanos));
            }
            group.restart(leader);
            group.settle(Duration.ofSeconds(1));
        });
    }

    private static void write(Client client) throws InterruptedException {
        for (long startNanos = System.nanoTime(); ; Thread.sleep(5)) {
            try {
                client.put(PROBE, PROBE).get(RETRY_MILLIS, MILLISECONDS);
                return;
            } catch (ExecutionException | TimeoutException e) {
                BenchFailure.check(System.nanoTime() - startNanos < MINUTES.toNanos(1), "no write for a minute: " + e);
            }
        }
    }

    /** Of TapeKV alone. */
    static void measureJoin(Run run, Group group) throws Exception {
        int keys = run.options().count(5_000_000, 10_000);
        String title = "A fourth member joins %,d keys".formatted(keys);
        Metric time = run.report().metric(title, Unit.NANOSECONDS);
        time.limit(Server.TAPEKV, 20e9);
        try (RespClient leader = new RespClient(group.name(), group.leader().port())) {
            fill(leader, keys);
            String size = leader.call("DBSIZE");
            run.takeColdTurns(title, List.of(group), (same, turn) -> {
                Group.Node node = Group.newNode(run, "joiner" + turn.round());
                List<Group.Node> all = new ArrayList<>(group.nodes());
                all.add(node);
                Path folder = run.newFolder(node.id());
                Child joiner = Group.startMember(run, node, all, folder);
                joiner.awaitReady(() -> Group.get(node, "/metrics").contains("cluster_role{role=\"joining\"} 1"));
                long startNanos = System.nanoTime();
                leader.call("TAPE.CLUSTER", "ADD", node.id() + "=" + node.address());
                Group.awaitHealthy(node, joiner);
                turn.record(time, (double) (System.nanoTime() - startNanos));
                try (RespClient joined = new RespClient(node.id(), node.port())) {
                    BenchFailure.check(joined.call("DBSIZE").equals(size), "the new member lacks keys");
                }
                leader.call("TAPE.CLUSTER", "REMOVE", node.id());
                joiner.kill();
                Folders.delete(folder);
            });
        }
    }

    private static void fill(RespClient leader, int keys) throws IOException {
        String value = "v".repeat(ClusterBenchmark.VALUE_BYTES);
        for (int first = 0; first < keys; first += KEYS_PER_COMMAND) {
            List<String> command = new ArrayList<>(List.of("MSET"));
            for (int key = first; key < Math.min(keys, first + KEYS_PER_COMMAND); key++) {
                command.add("key:" + (100_000_000_000L + key));
                command.add(value);
            }
            leader.call(command.toArray(String[]::new));
        }
    }
}
