package dev.tapekv.internal.http;

import static dev.tapekv.internal.http.HttpFixture.randomBytes;
import static dev.tapekv.internal.testing.RawHttp.head;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadClientsTest {
    private static final int OF_EACH_KIND = 80;
    private static final Path PRLIMIT = Path.of("/usr/bin/prlimit");

    /** Together they would take several times the heap. */
    private static final List<String> BAD_REQUESTS = List.of(
            head("PUT", "/kv/declared", "Content-Length: 30000000") + "x",
            head("PUT", "/kv/huge", "Content-Length: 9000000000000") + "x",
            head("PUT", "/kv/stalled", "Content-Length: 2000000") + "x".repeat(1_200_000),
            head("PUT", "/kv/chunked", "Transfer-Encoding: chunked") + "3000000\r\n" + "x".repeat(600_000),
            "GET /kv/a;b=" + "c,".repeat(100_000) + " HTTP/1.1\r\nHost: local",
            head("POST", "/batch", "Content-Length: 200000") + "[".repeat(200_000),
            head("GET", "/kv/large"),
            head("GET", "/kv/medium").repeat(200));

    /** G1 never moves a large array, so it may refuse one with a third of the heap free; that must cost only a 503. */
    @ParameterizedTest
    @ValueSource(strings = {"-Xmx128m -XX:+UseSerialGC -XX:+ExitOnOutOfMemoryError", "-Xmx128m -XX:+UseG1GC"})
    void aGoodClientIsServedBesideHundredsOfBadOnes(String jvmOptions, @TempDir Path data) {
        byte[] large = randomBytes(8 << 20);
        List<RawHttp> bad = new ArrayList<>();
        try (ServerProcess server = ServerProcess.serve(List.of(jvmOptions.split(" ")), data);
                RawHttp good = new RawHttp(server.httpPort());
                RespClient tcp = server.connect()) {
            assertThat(good.call("PUT", "/kv/large", large).status()).isEqualTo(201);
            assertThat(good.call("PUT", "/kv/medium", randomBytes(64 << 10)).status())
                    .isEqualTo(201);

            for (int round = 0; round < OF_EACH_KIND; round++) {
                BAD_REQUESTS.forEach(request -> bad.add(misbehave(server.httpPort(), request)));
                assertThat(good.put("/kv/good", "round " + round).status()).isIn(201, 204);
                assertThat(good.get("/kv/good").text()).isEqualTo("round " + round);
                assertThat(tcp.text("GET", "good")).isEqualTo("round " + round);
            }
            Eventually.holds(
                    "a large GET found room",
                    () -> Arrays.equals(good.get("/kv/large").body(), large));
            Eventually.holds(
                    "a large PUT found room",
                    () -> good.call("PUT", "/kv/more", large).status() == 201);

            bad.forEach(RawHttp::close);
            Eventually.holds(
                    "their connections were let go",
                    () -> good.get("/metrics").text().contains("tapekv_connections{protocol=\"http\"} 1\n"));
            assertThat(tcp.call("EXISTS", "declared", "huge", "stalled", "chunked"))
                    .isEqualTo(0L);
            assertThat(server.err()).doesNotContain("Exception", "Error");
        } finally {
            bad.forEach(RawHttp::close);
        }
    }

    @Test
    void theListenerOutlivesAShortageOfFileDescriptors(@TempDir Path data) throws Exception {
        assumeTrue(Files.isExecutable(PRLIMIT), "needs prlimit");
        try (ServerProcess server = ServerProcess.serve(data)) {
            limitDescriptors(server, 3);
            try (RawHttp waiting = new RawHttp(server.httpPort())) {
                Eventually.holds("it warned", () -> server.err().contains("Socket accept failed"));
                limitDescriptors(server, 1024);
                assertThat(waiting.put("/kv/k", "v").status()).isEqualTo(201);
                assertThat(waiting.get("/health").status()).isEqualTo(200);
            }
        }
    }

    private static void limitDescriptors(ServerProcess server, int count) throws Exception {
        ProcessBuilder prlimit = new ProcessBuilder(
                PRLIMIT.toString(), "--pid=" + server.process().pid(), "--nofile=" + count + ":");
        assertThat(prlimit.start().waitFor()).isZero();
    }

    private static RawHttp misbehave(int port, String request) {
        RawHttp client = new RawHttp(port);
        try {
            client.send(request);
        } catch (UncheckedIOException serverHungUp) {
            // As it may.
        }
        return client;
    }
}
