package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import dev.tapekv.internal.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Steady-state GET, SET, HSET, SADD and ZADD allocate nothing on the actor's thread, which is also the selector's. It is measured in a JVM
 * of its own, without the optimizing compiler, whose escape analysis could hide an allocation.
 */
class AllocationTest {
    /** Enough for file descriptors past the JDK's default cache of boxes. */
    private static final int CLIENTS = 150;

    @Test
    void commonCommandsAllocateNothing(@TempDir Path data) {
        List<String> asTheLauncherDoes = List.of("-XX:AutoBoxCacheMax=16384");
        try (ServerProcess child =
                ServerProcess.launch(AllocationTest.class, asTheLauncherDoes, Map.of(), List.of(data.toString()))) {
            assertThat(child.awaitExit()).as(child.err()).isZero();
            assertThat(child.out().lines())
                    .containsExactly(
                            "pipeline 1: 0 bytes",
                            "pipeline 40: 0 bytes",
                            "packed: 0 bytes",
                            "in parts: 0 bytes",
                            "pipeline 1, forced: 0 bytes");
        }
    }

    public static void main(String[] arguments) {
        try (TestServer server = TestServer.start(Path.of(arguments[0], "everysec"))) {
            System.out.println("pipeline 1: " + leastAllocated(server, CLIENTS, 1) + " bytes");
            System.out.println("pipeline 40: " + leastAllocated(server, 3, 40) + " bytes");
            System.out.println("packed: " + leastAllocatedByCollections(server, "m") + " bytes");
            System.out.println("in parts: " + leastAllocatedByCollections(server, "m".repeat(3000)) + " bytes");
        }
        StoreOptions always = new StoreOptions().syncAlways(true);
        try (TestServer server = TestServer.start(Path.of(arguments[0], "always"), always, TestServer.tcpOnly())) {
            System.out.println("pipeline 1, forced: " + leastAllocated(server, 3, 1) + " bytes");
        }
    }

    private static long leastAllocated(TestServer server, int clientCount, int depth) {
        ByteArrayOutputStream sets = new ByteArrayOutputStream();
        ByteArrayOutputStream gets = new ByteArrayOutputStream();
        for (int i = 0; i < depth; i++) {
            sets.writeBytes(RespClient.encode("SET", "key" + i, "v".repeat(100)));
            gets.writeBytes(RespClient.encode("GET", "key" + i));
        }
        return leastAllocated(server, clientCount, clients -> {
            exchange(clients, sets.toByteArray(), "+OK\r\n".repeat(depth));
            exchange(clients, gets.toByteArray(), ("$100\r\n" + "v".repeat(100) + "\r\n").repeat(depth));
        });
    }

    /** A member comes and goes, beside one whose length decides whether the collections are packed. */
    private static long leastAllocatedByCollections(TestServer server, String lasting) {
        try (RespClient client = server.connect()) {
            client.call("HSET", "h", lasting, "v");
            client.call("SADD", "s", lasting);
            client.call("ZADD", "z", 1, lasting);
        }
        ByteArrayOutputStream writes = new ByteArrayOutputStream();
        Stream.of(
                        "HSET h a v",
                        "SADD s a",
                        "ZADD z 1700000000.5 a",
                        "ZADD z CH 2 a",
                        "HDEL h a",
                        "SREM s a",
                        "ZREM z a")
                .forEach(line -> writes.writeBytes(RespClient.encode((Object[]) line.split(" "))));
        return leastAllocated(server, 1, clients -> exchange(clients, writes.toByteArray(), ":1\r\n".repeat(7)));
    }

    /** The least of several rounds, since the first warms up, and another may start a log segment. */
    private static long leastAllocated(TestServer server, int clientCount, Consumer<List<RespClient>> traffic) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        @SuppressWarnings("deprecation") // Its successor needs Java 19.
        long actorId = CompletableFuture.supplyAsync(Thread::currentThread, server.actor())
                .join()
                .getId();
        List<RespClient> clients =
                Stream.generate(server::connect).limit(clientCount).toList();
        long leastBytes = Long.MAX_VALUE;
        for (int round = 0; round < 10 && leastBytes > 0; round++) {
            long before = threads.getThreadAllocatedBytes(actorId);
            for (int i = 0; i < 5; i++) {
                traffic.accept(clients);
            }
            leastBytes = Math.min(leastBytes, threads.getThreadAllocatedBytes(actorId) - before);
        }
        clients.forEach(RespClient::close);
        return leastBytes;
    }

    private static void exchange(List<RespClient> clients, byte[] requests, String replies) {
        clients.forEach(client -> client.sendRaw(requests));
        clients.forEach(client -> assertThat(client.readRaw(replies.length())).isEqualTo(replies));
    }
}
