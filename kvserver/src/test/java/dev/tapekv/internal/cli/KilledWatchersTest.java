package dev.tapekv.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tapekv.Codecs;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreMap;
import dev.tapekv.Watch;
import dev.tapekv.WatchStart;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.Mirror;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A map that is rebuilt from a watch ends up equal to the store, whichever process is killed meanwhile. */
@Tag("waits")
@Timeout(300)
class KilledWatchersTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final long seed = Long.getLong("seed", 17);
    private final Random random = new Random(seed);
    private final List<ServerProcess> processes = new ArrayList<>();

    /** Below the ports that the system hands out, so that one stays free while its server is down. */
    private int nextPort = 12_000 + new Random().nextInt(18_000);

    // What the lines of tapekv watch have made so far.
    private final Map<String, String> printed = new HashMap<>();
    private long printedVersion;

    @TempDir
    Path data;

    @AfterEach
    void killAll() {
        System.out.println("seed " + seed);
        processes.forEach(ServerProcess::close);
    }

    @Test
    void throughCleaningAndKillsOfTheServerAndTheWatcher() throws IOException {
        String[] options = {"--port", Integer.toString(freePort()), "--max-disk", "32M", "--history", "3M"};
        ServerProcess server = started(ServerProcess.serve(data, options));
        String url = "tapekv://127.0.0.1:" + server.port();
        try (RemoteStore client = connect(url)) {
            StoreMap<String, String> map = mapOf(client);
            write(client, 300);
            Mirror mirror = new Mirror();
            Watch watch = map.watch(WatchStart.contents(), mirror);
            ServerProcess watcher = watcher(url, "--contents");
            for (int round = 0; round < 2 || Files.exists(data.resolve("0000000000000000.tape")); round++) {
                mirror.awaitEqualTo(map, watch);
                awaitPrinted(watcher, map);
                CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> write(client, 1000));
                if (round < 2) {
                    server.kill();
                    server = started(ServerProcess.serve(data, options));
                }
                if (round > 0) { // The first lives through the server's death.
                    watcher.kill();
                    apply(watcher);
                    watcher = watcher(url, "--after", Long.toString(printedVersion));
                }
                writes.join();
            }
            assertAllAgree(map, mirror, watch, watcher);

            ServerProcess late = watcher(url, "--after", "0");
            assertThat(late.awaitExit()).isEqualTo(1);
            assertThat(late.err()).contains("no longer kept").hasLineCount(1);
        }
    }

    @Test
    void throughTheDeathOfTheLeaderThatTheyRead() throws IOException {
        List<Integer> ports = List.of(freePort(), freePort(), freePort());
        List<String> listed = new ArrayList<>();
        for (int i = 0; i < ports.size(); i++) {
            listed.add("m" + i + "=127.0.0.1:" + ports.get(i) + ":" + freePort() + ":" + freePort());
        }
        List<ServerProcess> members = IntStream.range(0, ports.size())
                .mapToObj(i -> started(ServerProcess.launch(
                        List.of(),
                        Map.of(),
                        List.of(
                                "serve",
                                "--data",
                                data + "/m" + i,
                                "--node",
                                "m" + i,
                                "--cluster",
                                String.join(",", listed)))))
                .collect(Collectors.toList());
        members.forEach(ServerProcess::awaitReady);
        try (RemoteStore client = connect("tapekv://127.0.0.1:" + ports.get(0))) {
            mapOf(client).set("elected", "This waits for a leader.");
        }
        members.sort((one, other) -> Boolean.compare(leads(other), leads(one)));
        String url = members.stream()
                .map(member -> "127.0.0.1:" + member.port())
                .collect(Collectors.joining(",", "tapekv://", ""));
        try (RemoteStore client = connect(url)) {
            StoreMap<String, String> map = mapOf(client);
            write(client, 20);
            Mirror mirror = new Mirror();
            Watch watch = map.watch(WatchStart.contents(), mirror);
            ServerProcess watcher = watcher(url, "--contents");
            awaitPrinted(watcher, map);
            long before = watch.version().orElse(0);
            CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> write(client, 100));
            Eventually.holds("writes are under way", () -> watch.version().orElse(0) > before);
            members.get(0).kill();
            writes.join();
            assertAllAgree(map, mirror, watch, watcher);
        }
    }

    private void assertAllAgree(StoreMap<String, String> map, Mirror mirror, Watch watch, ServerProcess watcher)
            throws IOException {
        Eventually.holds(
                "the brief keys are gone", () -> map.keySet().stream().noneMatch(key -> key.startsWith("brief")));
        Eventually.holds("their expiries have come", () -> !mirror.hasKeyStartingWith("brief"));
        mirror.awaitEqualTo(map, watch);
        awaitPrinted(watcher, map);
        mirror.awaitEqualTo(map, watch);
        awaitPrinted(watcher, map.get("~last"));
        apply(watcher);
        assertThat(printed).isEqualTo(new HashMap<>(map));
    }

    private void write(RemoteStore client, int count) {
        StoreMap<String, String> map = mapOf(client);
        for (int i = 0; i < count; i++) {
            String key = "k" + random.nextInt(200);
            String value = Long.toString(random.nextLong()).repeat(100);
            try {
                switch (random.nextInt(10)) {
                    case 0 -> map.delete(key);
                    case 1 -> map.set("brief" + key, "v", Duration.ofMillis(1 + random.nextInt(200)));
                    case 2 ->
                        client.transaction(tx -> tx.of(map)
                                .put("moved" + key, String.valueOf(tx.of(map).remove(key))));
                    default -> map.set(key, value);
                }
            } catch (OutcomeUnknownException eitherWay) {
                // The watchers must agree with the store on it.
            }
        }
    }

    /** Waits until the watcher has printed a new write, and with a version to resume from. */
    private static void awaitPrinted(ServerProcess watcher, StoreMap<String, String> map) {
        Eventually.holds(
                "the watcher prints",
                () -> !watcher.out().isEmpty() || !watcher.process().isAlive());
        do {
            String marker = Long.toString(System.nanoTime());
            map.set("marker", marker);
            awaitPrinted(watcher, marker);
        } while (!watcher.out().contains("{\"version\":"));
    }

    private static void awaitPrinted(ServerProcess watcher, String value) {
        Eventually.holds("the watcher has printed " + value, () -> {
            assertThat(watcher.process().isAlive()).as(watcher.err()).isTrue();
            return watcher.out().contains("\"value\":\"" + value + "\"}\n");
        });
    }

    /** A line that a kill has cut off does not count. */
    private void apply(ServerProcess watcher) throws IOException {
        String out = watcher.out();
        for (String line : out.substring(0, out.lastIndexOf('\n') + 1).lines().toList()) {
            JsonNode change = JSON.readTree(line);
            if (change.has("version")) {
                assertThat(change.get("version").asLong()).isGreaterThan(printedVersion);
                printedVersion = change.get("version").asLong();
            }
            switch (change.get("event").asText()) {
                case "clear" -> printed.clear();
                case "put" ->
                    printed.put(
                            change.get("key").asText().substring(2),
                            change.get("value").asText());
                default -> printed.remove(change.get("key").asText().substring(2));
            }
        }
    }

    private ServerProcess watcher(String url, String... options) {
        List<String> arguments = new ArrayList<>(List.of("watch", "m:", "--url", url));
        arguments.addAll(List.of(options));
        return started(ServerProcess.launch(List.of(), Map.of(), arguments));
    }

    private static boolean leads(ServerProcess member) {
        try (RawHttp http = new RawHttp(member.httpPort())) {
            return http.get("/health").text().contains("\"role\":\"leader\"");
        }
    }

    private ServerProcess started(ServerProcess process) {
        processes.add(process);
        return process;
    }

    private static RemoteStore connect(String url) {
        return RemoteStore.builder(url).timeout(Duration.ofMinutes(2)).connect();
    }

    private static StoreMap<String, String> mapOf(RemoteStore client) {
        return client.map("m", Codecs.string(), Codecs.string());
    }

    private int freePort() {
        while (true) {
            try (ServerSocket socket = new ServerSocket(nextPort++, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // Try the next.
            }
        }
    }
}
