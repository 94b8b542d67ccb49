package dev.tapekv.internal.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.script.ScriptLimits;
import dev.tapekv.internal.server.Replication;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A member in the test's own JVM, with real sockets and files. It can be stopped and started again. */
final class TestMember implements AutoCloseable {
    /** Below the ports that the system hands out, so that one stays free while its member is down. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(12_000, 30_000));

    final MemberAddress address;
    final List<String> log = new CopyOnWriteArrayList<>();
    Path folder;
    long maxDiskBytes = Long.MAX_VALUE;
    boolean evicts;
    MemoryBudget budget = MemoryBudget.ofHeap();
    FeatureLevel knownLevel = FeatureLevel.LATEST;
    ClusterOptions.Tls tls;
    Procedures procedures = Procedures.NONE;
    ScriptLimits scripts;
    Consumer<CommandTable> moreCommands = table -> {};
    /** Whether the test has given it a reason. Otherwise a member that heals itself fails the test. */
    volatile boolean mayRecopy;

    private final List<String> unplannedRecopies = new CopyOnWriteArrayList<>();
    private List<MemberAddress> listed;
    private Server server;
    private Store store;
    private StoreActor actor;
    private Member member;

    TestMember(Path parent, String id) {
        this(parent, id, "127.0.0.1");
    }

    TestMember(Path parent, String id, String host) {
        address = new MemberAddress(id, host, freePort(), freePort(), freePort());
        folder = parent.resolve(id);
    }

    static int freePort() {
        while (true) {
            try (ServerSocket socket =
                    new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try the next.
            }
        }
    }

    static void startAll(TestMember... members) {
        Arrays.stream(members).forEach(member -> member.start(members));
        Arrays.stream(members).forEach(TestMember::awaitServing);
    }

    static void stopAll(TestMember... members) {
        Arrays.stream(members).parallel().forEach(TestMember::close);
    }

    static String list(TestMember... members) {
        return Arrays.stream(members).map(member -> member.address.toString()).collect(joining(","));
    }

    TestMember start(TestMember... cluster) {
        listed = MemberAddress.parseList(list(cluster));
        return restart();
    }

    TestMember restart() {
        close();
        ClusterOptions options =
                new ClusterOptions(folder, address, listed, address.host(), tls, false, knownLevel, this::onLogged);
        store = Member.openStore(
                options, new StoreOptions().maxDiskBytes(maxDiskBytes).evictWhenFull(evicts));
        server = Server.bind(new ServerOptions()
                .bind(address.host())
                .port(address.port())
                .httpPort(address.httpPort())
                .budget(budget)
                .procedures(procedures)
                .scripts(scripts));
        actor = StoreActor.start(store);
        member = new Member(options, actor);
        server.serve(actor, new Replication() {
            @Override
            public Backend backend() {
                return member.backend();
            }

            @Override
            public CommandForwarder attach(ServerContext context) {
                moreCommands.accept(context.commands());
                return member.attach(context);
            }
        });
        member.start();
        return this;
    }

    private void onLogged(String line) {
        log.add(line);
        if (line.endsWith("in place of its own store") && !mayRecopy) {
            unplannedRecopies.add(String.join("\n", log));
        }
    }

    private void checkRecopies() {
        List<String> seen = List.copyOf(unplannedRecopies);
        unplannedRecopies.clear();
        assertThat(seen)
                .as("%s has recopied the store for no planted reason", address.id())
                .isEmpty();
    }

    TestMember awaitServing() {
        Eventually.holds(address.id() + " serves", () -> {
            if (member.failure().isDone()) {
                throw new AssertionError(
                        address.id() + " has stopped: " + member.failure().join());
            }
            return call("DBSIZE") instanceof Long;
        });
        return this;
    }

    void awaitLogged(String text) {
        Eventually.holds(address.id() + " logs: " + text, () -> log.stream().anyMatch(line -> line.contains(text)));
    }

    /** Waits until it gives up, and returns why. */
    String awaitFailure() {
        String why = member.failure().orTimeout(60, TimeUnit.SECONDS).join();
        close();
        return why;
    }

    boolean leads() {
        return member != null && member.backend().memberStatus().get("role").equals(MemberStatus.LEADER);
    }

    static TestMember leaderOf(TestMember... members) {
        List<TestMember> leaders = new ArrayList<>();
        Eventually.holds(
                "one leads",
                () -> leaders.addAll(
                        Arrays.stream(members).filter(TestMember::leads).toList()));
        return leaders.get(0);
    }

    static TestMember followerOf(TestMember... members) {
        TestMember leader = leaderOf(members);
        return Arrays.stream(members)
                .filter(member -> member != leader)
                .findFirst()
                .orElseThrow();
    }

    long metric(String name) {
        try (RawHttp http = new RawHttp(address.httpPort())) {
            String start = "tapekv_" + name + " ";
            return http.get("/metrics")
                    .text()
                    .lines()
                    .filter(line -> line.startsWith(start))
                    .mapToLong(line -> Long.parseLong(line.substring(start.length())))
                    .findFirst()
                    .orElseThrow();
        }
    }

    CommandForwarder forwarder() {
        return (CommandForwarder) member.backend();
    }

    long appliedIndex() {
        try (WriteAccess access = store.write()) {
            return ReplicaState.decode(access.replicaState()).appliedIndex();
        }
    }

    Store store() {
        return store;
    }

    RespClient connect() {
        try {
            return new RespClient(new Socket(address.host(), address.port()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Object call(Object... command) {
        try (RespClient client = connect()) {
            return client.call(command);
        }
    }

    /** What its own store holds, once it has caught up: for each key, all that a client could learn of it. */
    Map<String, String> contents() {
        awaitServing();
        checkRecopies();
        Map<String, String> contents = new TreeMap<>();
        try (ReadAccess access = store.read()) {
            long cursor = 0;
            do {
                cursor = access.scan(
                        cursor,
                        100,
                        new Entry(),
                        entry -> contents.put(entry.key().toString(), describe(entry)));
            } while (cursor != 0);
        }
        return contents;
    }

    private static String describe(Entry entry) {
        return List.of(Arrays.hashCode(entry.copyValue()), entry.version(), entry.expiresAtMillis(), entry.mediaType())
                .toString();
    }

    @Override
    public void close() {
        if (member != null) {
            member.close();
            server.close();
            actor.close();
            store.close();
            member = null;
            checkRecopies();
        }
    }
}
