package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeEncoding;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerCommandsTest {
    private TestServer server;
    private RespClient client;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data);
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    @Test
    void resetForgetsTheNameTheProtocolAndTheTransaction() {
        Conversation.check(client, """
                HELLO 3 SETNAME app -> {server=tapekv...
                CLIENT GETNAME -> app
                CONFIG GET DATA* nothing -> {databases=16}
                MULTI -> +OK
                RESET -> +RESET
                CLIENT GETNAME -> null
                CONFIG GET databases -> [databases, 16]
                """);
    }

    @Test
    void whatIsMissingGetsAPlainError() {
        Conversation.check(client, """
                GEOADD k 1 2 m -> -ERR unknown command 'GEOADD': TapeKV has no geospatial indexes
                pfadd k v -> -ERR unknown command 'pfadd': TapeKV has no HyperLogLog
                HEXPIRE k 1 FIELDS 1 f -> -ERR unknown command 'HEXPIRE': TapeKV has no expiry of single fields
                SELECT 16 -> -ERR DB index is out of range
                CONFIG SET save x -> -ERR CONFIG SET failed (possibly related to argument 'save')...
                CONFIG HELP -> [+CONFIG HELP, +CONFIG GET...
                CLIENT SETNAME -> -ERR wrong number of arguments for 'client|setname' command
                """);
    }

    @Test
    void commandDescribesTheTable() {
        assertThat(client.call("COMMAND", "COUNT")).isEqualTo((long) ((List<?>) client.call("COMMAND")).size());
        Conversation.check(client, """
                COMMAND INFO nothing -> [null]
                COMMAND INFO mset -> [[mset, -3, [+write], 1, -1, 2, [], [], [[flags, [+RW, +update], begin_search...
                COMMAND GETKEYS mset a 1 b 2 -> [a, b]
                COMMAND GETKEYS fcall name 2 a b argument -> [a, b]
                COMMAND GETKEYS fcall name 0 argument -> []
                COMMAND GETKEYS fcall name 2 a -> -ERR Number of keys can't be greater...
                COMMAND DOCS get nothing -> [get, [summary...
                """);
    }

    @Test
    void infoGivesTheSectionsThatAreAskedFor() {
        client.call("SET", "k", "v", "EX", 1000);
        assertThat(client.text("INFO"))
                .contains("redis_version:", "role:master\r\n", "\r\n\r\n# Metrics\r\n", "actor_backlog:0");
        assertThat(client.text("INFO", "KEYSPACE", "cluster"))
                .isEqualTo("# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\ndb0:keys=1,expires=1,avg_ttl=0\r\n");
        assertThat(client.text("INFO", "nothing")).isEmpty();
    }

    @Test
    void aClientCanBeFoundAndClosed() {
        try (RespClient other = server.connect()) {
            Object id = other.call("CLIENT", "ID");
            other.call("CLIENT", "SETINFO", "LIB-NAME", "test");
            assertThat(client.text("CLIENT", "LIST").lines()).hasSize(2);
            assertThat(client.text("CLIENT", "LIST", "ID", id))
                    .startsWith("id=" + id + " ")
                    .contains("lib-name=test");
            other.call("GET", "key");
            Eventually.holds(
                    "it has been idle",
                    () -> !client.text("CLIENT", "LIST", "ID", id).contains(" idle=0 "));
            assertThat(client.text("CLIENT", "LIST", "ID", id)).contains(" cmd=get ");
            assertThat(client.text("CLIENT", "INFO"))
                    .contains(" cmd=client ")
                    .doesNotContainPattern(" age=(\\d+) idle=\\1 ");
            other.call("misspelt-secret");
            assertThat(client.text("CLIENT", "LIST", "ID", id)).contains(" cmd=NULL ");
            assertThat(client.call("CLIENT", "KILL", "TYPE", "normal")).isEqualTo(1L);
            assertThat(other.readToEnd()).isEmpty();
            assertThat(client.call("PING")).isEqualTo("+PONG");
        }
    }

    @Test
    void anEncodedBatchTellsItsKeys() {
        List<Operation> operations = List.of(
                Operation.put(RespClient.bytes("a"), new byte[1]),
                Operation.of(Operation.Kind.GET, RespClient.bytes("b")));
        byte[] batch =
                BatchEncoding.writeOperations(new ByteWriter(), operations).toBytes();
        byte[] rangeBatch = RangeEncoding.writeBatch(
                        new ByteWriter(), new RangeBatch(List.of(), List.of(), List.of(), operations))
                .toBytes();

        assertThat(client.call("COMMAND", "GETKEYS", "TAPE.APPLY", batch)).isEqualTo(List.of("a", "b"));
        assertThat(client.call("COMMAND", "GETKEYS", "TAPE.COMMIT", rangeBatch)).isEqualTo(List.of("a", "b"));
        assertThat(client.text("COMMAND", "GETKEYS", "TAPE.READ", "junk"))
                .startsWith("-ERR")
                .doesNotContain("internal");
    }
}
