package dev.tapekv.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.cli.Tool.Result;
import dev.tapekv.internal.cli.admin.RepairCommand;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupTest {
    private static final String MEGABYTE = "x".repeat(1 << 20);

    @TempDir
    Path temp;

    private TestServer server;
    private RespClient client;
    private Path backup;

    @BeforeEach
    void start() {
        server = TestServer.start(temp.resolve("data"), new StoreOptions().historyBytes(0), TestServer.tcpOnly());
        client = server.connect();
        backup = temp.resolve("backups/today");
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    private void fill(int megabytes) {
        for (int i = 0; i < megabytes; i++) {
            client.call("SET", "filler" + i, MEGABYTE);
        }
    }

    @Test
    void aBackupIsOneMomentOfAServerThatGoesOnWriting() {
        fill(10);
        AtomicBoolean stop = new AtomicBoolean();
        AtomicInteger acknowledged = new AtomicInteger();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int i = 1; !stop.get(); i++) {
                client.call("MSET", "count", i, "entry" + i, i);
                acknowledged.set(i);
            }
        });
        Eventually.holds("writes are under way", () -> acknowledged.get() > 10);
        int before = acknowledged.get();
        Result result = Tool.on(server).run("backup", backup);
        stop.set(true);
        writer.join();

        assertThat(result.status()).as(result.err()).isZero();
        try (TestServer restored = TestServer.start(backup);
                RespClient reader = restored.connect()) {
            int count = Integer.parseInt(reader.text("GET", "count"));
            assertThat(count).isGreaterThanOrEqualTo(before);
            assertThat(reader.call("DBSIZE")).isEqualTo(10L + 1 + count);
            assertThat(reader.text("GET", "entry" + count)).isEqualTo("" + count);
            assertThat(reader.text("SET", "new", "write")).isEqualTo("+OK");
        }
        assertThat(Tool.on(server).run("backup", backup).err()).contains("is not empty");
    }

    @Test
    void anEmptyStoreIsBackedUpToo() {
        assertThat(Tool.on(server).run("backup", backup).out()).startsWith("Backed up 0 keys");
        assertThat(new Tool().run("verify", backup).status()).isZero();
    }

    @Test
    void slowReadersHoldSegmentsOnlyUntilTheyLeave() {
        fill(40);
        List<RespClient> stalled = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            stalled.add(server.connect().send("TAPE.BACKUP"));
            assertThat(stalled.get(i).readRaw(1)).isEqualTo("*");
        }
        assertThat(Tool.on(server).run("backup", backup).err()).contains("at most 4 backups");

        client.call("FLUSHALL");
        server.store().runMaintenance();
        assertThat(server.store().stats().diskBytes()).isGreaterThan(40 << 20);

        stalled.forEach(RespClient::close);
        Eventually.holds("the space is back", () -> server.store().stats().diskBytes() < 24 << 20);
        Eventually.holds(
                "a backup is let in",
                () -> Tool.on(server).run("backup", backup).status() == 0);
    }

    @ParameterizedTest(name = "corrupted, not cut: {0}")
    @ValueSource(booleans = {false, true})
    void aBrokenTransferIsNeverTakenForABackup(boolean corrupt) throws Exception {
        fill(6);
        try (ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Result> result = CompletableFuture.supplyAsync(
                    () -> new Tool("--url", "tapekv://127.0.0.1:" + relay.getLocalPort()).run("backup", backup));
            try (Socket tool = relayFiveMegabytes(relay)) {
                if (corrupt) {
                    tool.getOutputStream().write(client.readRaw(1).charAt(0) ^ 1);
                    tool.getOutputStream().write(RespClient.bytes(client.readRaw(256 << 10)));
                }
            }
            assertThat(result.join().status()).isEqualTo(1);
            assertThat(result.join().err()).contains("did not finish", corrupt ? "damaged on its way" : "");
        }
        assertIsNoStoreUntilTriedAgain();
    }

    @Test
    void norIsWhatAKilledToolLeaves() throws Exception {
        fill(6);
        try (ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerProcess process = ServerProcess.launch(
                        List.of(),
                        Map.of("TAPEKV_URL", "tapekv://127.0.0.1:" + relay.getLocalPort()),
                        List.of("backup", backup.toString()));
                Socket unused = relayFiveMegabytes(relay)) {
            Eventually.holds("a second segment has come", () -> Files.exists(backup.resolve("0000000000400000.tape")));
            process.kill();
        }
        assertIsNoStoreUntilTriedAgain();
    }

    /** Stands between the tool and the server, and passes on the start of a backup. */
    private Socket relayFiveMegabytes(ServerSocket relay) throws IOException {
        relay.setSoTimeout(60_000);
        Socket tool = relay.accept();
        RespClient requests = new RespClient(tool);
        OutputStream replies = tool.getOutputStream();
        assertThat(requests.read()).isEqualTo(List.of("PING"));
        replies.write(RespClient.bytes("+PONG\r\n"));
        client.send(((List<?>) requests.read()).toArray());
        replies.write(RespClient.bytes(client.readRaw(5_000_000)));
        return tool;
    }

    private void assertIsNoStoreUntilTriedAgain() {
        assertThatThrownBy(() -> Store.open(backup, new StoreOptions())).hasMessageContaining("unfinished");
        Result verified = new Tool().run("verify", backup);
        assertThat(verified.status()).isEqualTo(1);
        assertThat(verified.out()).contains("did not finish");

        assertThat(Tool.on(server).run("backup", backup).out()).startsWith("Backed up 6 keys");
    }

    @Test
    void damageOnTheServerFailsTheBackupWhichCanBeRepaired() throws IOException {
        client.call("MSET", "sound", "fine", "vic\ntim", "precious");
        Tool.flipBitOf("precious", temp.resolve("data"));

        Result result = Tool.on(server).run("backup", backup);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("has the damage of the server's files");

        Result verified = new Tool().run("verify", backup);
        assertThat(verified.status()).isEqualTo(1);
        assertThat(verified.out()).contains("0000000000000000.tape at offset 72", "lost: \"vic\\x0atim\"");

        Path repaired = temp.resolve("repaired");
        Result repair = new Tool().run("repair", backup, repaired);
        assertThat(repair.status()).isZero();
        assertThat(repair.out()).contains("Lost: 1 key.", "Saved 1 key");
        assertThat(repaired.resolve(RepairCommand.HARMED_KEYS_FILE))
                .hasContent("{\"key\":\"vic\\ntim\",\"harm\":\"lost\"}");
        assertThat(new Tool().run("verify", repaired).out()).endsWith("is sound, with 1 key.\n");
    }

    @Test
    void aRepairedListCanBeReadPastItsGap() throws IOException {
        String first = "-".repeat(3000);
        client.call("RPUSH", "queue", first, "precious", "last");
        Tool.flipBitOf("precious", temp.resolve("data"));
        Tool.on(server).run("backup", backup);

        Path repaired = temp.resolve("repaired");
        assertThat(new Tool().run("repair", backup, repaired).out()).contains("incomplete: \"queue\"");
        try (TestServer restored = TestServer.start(repaired, new StoreOptions(), TestServer.tcpOnly());
                RespClient reader = restored.connect()) {
            assertThat(reader.call("LPOP", "queue", 5)).isEqualTo(List.of(first, "last"));
        }
    }
}
