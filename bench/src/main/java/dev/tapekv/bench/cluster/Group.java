package dev.tapekv.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Child;
import dev.tapekv.bench.harness.Contender;
import dev.tapekv.bench.harness.Cores;
import dev.tapekv.bench.harness.Peer;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.servers.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Three members of one kind, with their default settings. They are not frozen between turns, which would make them
 * hold an election.
 *
 * @param starters each starts its member, on the same folder every time
 * @param leaderMark what {@code /metrics} shows on the leader
 */
record Group(
        String name,
        List<Node> nodes,
        List<Child> children,
        List<Callable<Child>> starters,
        String leaderMark,
        IntFunction<Client> connector)
        implements Contender, AutoCloseable {
    private static final List<String> IDS = List.of("a", "b", "c");

    record Node(String id, int port, int httpPort, int raftPort) {
        String address() {
            return Run.LOOPBACK + ":" + port + ":" + httpPort + ":" + raftPort;
        }
    }

    static Node newNode(Run run, String id) throws IOException {
        return new Node(id, run.freePort(), run.freePort(), run.freePort());
    }

    static Group startTapeKv(Run run) throws Exception {
        List<Node> nodes = new ArrayList<>();
        List<Callable<Child>> starters = new ArrayList<>();
        for (String id : IDS) {
            Node node = newNode(run, id);
            Path folder = run.newFolder("tapekv-" + id);
            nodes.add(node);
            starters.add(() -> startMember(run, node, nodes, folder));
        }
        return new Group(
                        Server.TAPEKV,
                        nodes,
                        new ArrayList<>(),
                        starters,
                        "cluster_role{role=\"leader\"} 1",
                        TapeKvClient::new)
                .start();
    }

    static Child startMember(Run run, Node node, List<Node> all, Path folder) throws IOException {
        List<String> arguments =
                List.of("serve", "--data", folder.toString(), "--node", node.id, "--cluster", list(all, Node::address));
        return run.startTapeKv("tapekv-" + node.id, Cores.ANY, List.of(), arguments);
    }

    static Group startEtcd(Run run, Path program) throws Exception {
        List<Node> nodes = new ArrayList<>();
        for (String id : IDS) {
            int port = run.freePort();
            nodes.add(new Node(id, port, port, run.freePort()));
        }
        List<Callable<Child>> starters = new ArrayList<>();
        for (Node node : nodes) {
            String name = "etcd-" + node.id;
            List<String> command = List.of(
                    program.toString(),
                    "--name=" + node.id,
                    "--data-dir=" + run.newFolder(name).resolve("data"),
                    "--listen-client-urls=" + url(node.port),
                    "--advertise-client-urls=" + url(node.port),
                    "--listen-peer-urls=" + url(node.raftPort),
                    "--initial-advertise-peer-urls=" + url(node.raftPort),
                    "--initial-cluster=" + list(nodes, each -> url(each.raftPort)),
                    // Or it spends time on a warning for each request that has waited 100 ms.
                    "--logger=zap",
                    "--log-level=error");
            starters.add(() -> run.start(name, Cores.ANY, command));
        }
        return new Group(
                        Peer.ETCD.name(),
                        nodes,
                        new ArrayList<>(),
                        starters,
                        "\netcd_server_is_leader 1",
                        EtcdClient::new)
                .start();
    }

    /** One connection for each member: to that member, or all of them to the leader. */
    List<Client> connect(boolean toEveryMember) throws IOException {
        Node leader = leader();
        return nodes.stream()
                .map(node -> connector.apply((toEveryMember ? node : leader).port))
                .toList();
    }

    /** Members cannot be frozen, or they would elect anew. So their compaction is waited for, with its delay. */
    void settle(Duration delay) throws InterruptedException {
        Thread.sleep(delay.toMillis());
        for (Child child : children) {
            child.awaitIdle(Duration.ofSeconds(5));
        }
    }

    long cpuNanos() {
        return children.stream().mapToLong(Child::cpuNanos).sum();
    }

    @Override
    public void close() {
        children.forEach(Child::kill);
    }

    void kill(Node node) {
        children.get(nodes.indexOf(node)).kill();
    }

    void restart(Node node) throws Exception {
        int index = nodes.indexOf(node);
        children.set(index, starters.get(index).call());
        awaitHealthy(node, children.get(index));
    }

    Node otherThan(Node node) {
        return nodes.get((nodes.indexOf(node) + 1) % nodes.size());
    }

    /** Of TapeKV. Every election raises it. */
    long term() throws IOException {
        Matcher metric = Pattern.compile("\ntapekv_cluster_term (\\d+)").matcher(get(leader(), "/metrics"));
        BenchFailure.check(metric.find(), name + " does not tell its term");
        return Long.parseLong(metric.group(1));
    }

    Node leader() throws IOException {
        for (Node node : nodes) {
            if (get(node, "/metrics").contains(leaderMark)) {
                return node;
            }
        }
        throw new BenchFailure(name + " has no leader");
    }

    private Group start() throws Exception {
        for (Callable<Child> starter : starters) {
            children.add(starter.call());
        }
        for (int i = 0; i < nodes.size(); i++) {
            awaitHealthy(nodes.get(i), children.get(i));
        }
        return this;
    }

    static void awaitHealthy(Node node, Child child) throws Exception {
        child.awaitReady(() -> {
            Thread.sleep(100);
            return !get(node, "/health").isEmpty();
        });
    }

    /** Throws unless the status is 200. */
    static String get(Node node, String path) throws IOException {
        try (InputStream body = URI.create(url(node.httpPort) + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    private static String list(List<Node> nodes, Function<Node, String> address) {
        return nodes.stream().map(node -> node.id + "=" + address.apply(node)).collect(joining(","));
    }

    private static String url(int port) {
        return "http://" + Run.LOOPBACK + ":" + port;
    }
}
