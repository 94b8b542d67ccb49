package dev.tapekv.internal.command;

import static dev.tapekv.internal.command.Conversation.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperatorCommandsTest {
    private static TestServer server;
    private RespClient client;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = TestServer.start(data);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void connect() {
        client = server.connect();
        check(client, """
                FLUSHALL -> +OK
                CONFIG SET slowlog-log-slower-than -1 slowlog-max-len 128 -> +OK
                SLOWLOG RESET -> +OK
                CONFIG RESETSTAT -> +OK
                """);
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @Test
    void infoCountsCommandsErrorsHitsAndEachDatabase() {
        check(client, """
                SET k v -> +OK
                MGET k absent k -> [v, null, v]
                INCR k -> -ERR...
                INCR -> -ERR...
                HELLO 9 -> -NOPROTO...
                SELECT 15 -> +OK
                MULTI -> +OK
                SET other v EX 1000 -> +QUEUED
                INFO keyspace -> +QUEUED
                """);
        assertThat(client.call("EXEC").toString()).contains("db15:keys=1,expires=1");
        assertThat(client.text("INFO", "all"))
                .contains("keyspace_hits:2\r", "keyspace_misses:1\r", "total_error_replies:3\r")
                .contains("errorstat_ERR:count=2\r", "errorstat_NOPROTO:count=1\r")
                .contains("db0:keys=1,expires=0", "db15:keys=1,expires=1")
                .contains("cmdstat_set:calls=2,")
                .containsPattern("cmdstat_incr:calls=1,.*,rejected_calls=1,failed_calls=1\r");
        assertThat(client.text("INFO")).doesNotContain("cmdstat");

        client.call("CONFIG", "RESETSTAT");
        assertThat(client.text("INFO", "all"))
                .contains("\nkeyspace_hits:0\r")
                .doesNotContain("cmdstat_set", "errorstat_", "tcp_keyspace_hits_total:0");
    }

    /** Job queues ask for the policy, and warn if their keys could be evicted. */
    @Test
    void aCacheSaysThatItEvictsAndHowMuch(@TempDir Path data) {
        assertThat(client.text("INFO")).contains("maxmemory_policy:noeviction\r", "\nevicted_keys:0\r");
        StoreOptions options = new StoreOptions().maxDiskBytes(8 << 20).evictWhenFull(true);
        try (TestServer cache = TestServer.start(
                        data, options, new ServerOptions().port(0).httpPort(0));
                RespClient filler = cache.connect()) {
            for (int i = 0; i < 1000; i++) {
                assertThat(filler.call("SET", "key" + i, "v".repeat(10_000))).isEqualTo("+OK");
            }
            assertThat(filler.text("INFO"))
                    .contains("maxmemory_policy:allkeys-lru\r")
                    .containsPattern("\nevicted_keys:[1-9]\\d\\d\r");
        }
    }

    @Test
    void settingsChangeTogetherOrNotAtAll() {
        check(client, """
                CONFIG SET slowlog-max-len 5 slowlog-log-slower-than soon -> -ERR CONFIG SET failed...
                CONFIG SET slowlog-max-len 5 nothing 1 -> -ERR Unknown option...
                CONFIG SET slowlog-max-len 5 databases 2 -> -ERR CONFIG SET failed...
                CONFIG GET slowlog-max-len -> [slowlog-max-len, 128]
                CONFIG SET SLOWLOG-MAX-LEN 5 appendonly yes -> +OK
                CONFIG GET slowlog-max-len -> [slowlog-max-len, 5]
                """);
    }

    @Test
    void theSlowLogKeepsTheLatestCutShortAndWithoutPasswords() {
        client.call("CONFIG", "SET", "slowlog-log-slower-than", 0, "slowlog-max-len", 3);
        client.call("GET", "forgotten");
        client.call("AUTH", "default", "sesame");
        client.send("SET", "k", "v".repeat(200)).send("GET", "absent").read();
        client.read();
        assertThat((List<?>) client.call("SLOWLOG", "GET", -1))
                .map(item -> ((List<?>) item).get(3).toString())
                .containsExactly(
                        "[GET, absent]",
                        "[SET, k, " + "v".repeat(128) + "... (72 more bytes)]",
                        "[AUTH, (redacted), (redacted)]");
        client.call("CONFIG", "SET", "slowlog-log-slower-than", 600_000_000);
        check(client, "SLOWLOG RESET -> +OK\nSLOWLOG LEN -> 0");
    }

    @Test
    void aMonitorSeesEveryCommandButNoPassword() {
        try (RespClient monitor = server.connect()) {
            check(monitor, "MONITOR -> +OK");
            client.call("SET", "k", "a\r\n\"\0");
            assertThat(monitor.read().toString())
                    .matches("\\+\\d+\\.\\d{6} \\[0 127.0.0.1:\\d+] .*")
                    .endsWith("\"SET\" \"k\" \"a\\r\\n\\\"\\x00\"");
            for (String line : List.of(
                    "auth sesame",
                    "HELLO 2 AUTH default sesame",
                    "HELLO sesame",
                    "AUHT sesame",
                    "CONFIG SET requirepass sesame",
                    "ACL SETUSER default >sesame")) {
                client.call((Object[]) line.split(" "));
                assertThat(monitor.read().toString())
                        .contains(line.split(" ", 2)[0], "(redacted)")
                        .doesNotContain("sesame");
            }
            check(client, "MULTI -> +OK\nINCR n -> +QUEUED\nEXEC -> [1]");
            assertThat(List.of(monitor.read(), monitor.read(), monitor.read()).toString())
                    .containsSubsequence("MULTI", "INCR", "EXEC");

            assertThat(monitor.text("CLIENT", "INFO")).contains("flags=O");
            check(monitor, "RESET -> +RESET");
            client.call("PING");
            check(monitor, "ECHO next -> next");
        }
    }

    @Test
    void aMonitorThatDoesNotReadMissesLinesAndIsToldSo() {
        try (RespClient monitor = server.connect()) {
            check(monitor, "MONITOR -> +OK");
            String zeros = "\0".repeat(1000); // Four times as long when shown.
            int sent = 500;
            for (int i = 0; i < sent; i++) {
                client.call("EXISTS", zeros, zeros, zeros, zeros, zeros, zeros, zeros, zeros, zeros, zeros);
            }
            assertThat(server.server().metrics().report().toInfoFields().get("buffer_used_bytes"))
                    .satisfies(bytes -> assertThat(Long.parseLong(bytes)).isLessThan(3 << 20));
            Eventually.holds("the monitor is told", () -> {
                client.call("PING");
                return monitor.read().toString().contains("commands were not shown");
            });
        }
    }

    @Test
    void memoryUsageIsAboutWhatWasStored() {
        client.call("SET", "small", "v".repeat(100));
        client.call("SET", "large", "v".repeat(300_000));
        for (int i = 0; i < 200; i++) {
            client.call("HSET", "hash", "field" + i, "v".repeat(500));
        }
        assertThat((Long) client.call("MEMORY", "USAGE", "small")).isBetween(105L, 150L);
        assertThat((Long) client.call("MEMORY", "USAGE", "large")).isBetween(300_000L, 310_000L);
        assertThat((Long) client.call("MEMORY", "USAGE", "hash")).isBetween(100_000L, 125_000L);
        assertThat((Long) client.call("MEMORY", "USAGE", "hash", "SAMPLES", 0)).isBetween(100_000L, 125_000L);
        check(client, """
                MEMORY USAGE absent -> null
                MEMORY USAGE small SAMPLES -1 -> -ERR syntax error
                COMMAND GETKEYS memory usage k -> [k]
                """);
    }

    @Test
    void commandGivesSyntaxAndKeySpecifications() {
        assertThat(client.call("COMMAND", "DOCS", "mset").toString())
                .contains("group, string", "type, block, flags, [+multiple]", "name, key, type, key");
        assertThat(client.call("COMMAND", "DOCS", "config").toString()).contains("config|resetstat");
        assertThat(client.call("COMMAND", "INFO", "fcall").toString())
                .contains("[type, index, spec, [index, 2]]", "[keynumidx, 0, firstkey, 1, keystep, 1]");
        assertThat((List<?>) client.call("COMMAND", "DOCS"))
                .hasSize(2 * server.server().commands().all().size());
    }
}
