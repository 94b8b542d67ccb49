package dev.tapekv.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Export and import of what is not a string in database 0. */
class CollectionsExportTest {
    private static final List<String> READS = List.of(
            "SELECT 0",
            "DBSIZE",
            "HGETALL hash",
            "LRANGE list 0 -1",
            "PEXPIRETIME list",
            "SMEMBERS set",
            "GET plain",
            "SELECT 7",
            "DBSIZE",
            "GET plain",
            "PEXPIRETIME plain",
            "ZRANGE zset 0 -1 WITHSCORES",
            "XRANGE stream - +",
            "XINFO STREAM stream",
            "XINFO GROUPS stream",
            "XPENDING stream workers",
            "XINFO STREAM empty");

    @TempDir
    Path temp;

    private TestServer target;
    private Path file;

    @BeforeEach
    void start() {
        target = TestServer.start(temp.resolve("target"));
        file = temp.resolve("keys.jsonl");
    }

    @AfterEach
    void stop() {
        target.close();
    }

    private static List<String> run(TestServer server, List<String> commands) {
        try (RespClient client = server.connect()) {
            return commands.stream()
                    .map(line -> String.valueOf(client.call((Object[]) line.split(" ", -1))))
                    .toList();
        }
    }

    @ParameterizedTest(name = "of {0} elements")
    @ValueSource(ints = {3, 600})
    void everyTypeInEveryDatabaseComesBack(int size) {
        try (TestServer source = TestServer.start(temp.resolve("source"));
                RespClient client = source.connect()) {
            for (int i = 1; i <= size; i++) {
                client.call("SELECT", 0);
                client.call("HSET", "hash", "f" + i, new byte[] {(byte) i, -1});
                client.call("LPUSH", "list", "e" + i % 7);
                client.call("SADD", "set", "m" + i);
                client.call("SELECT", 7);
                client.call("ZADD", "zset", i == 1 ? "-inf" : i / 7.0, "m" + i);
                client.call("XADD", "stream", i + "-1", "f", "v" + i);
            }
            assertThat(run(
                            source,
                            List.of(
                                    "SET plain zero",
                                    "PEXPIREAT list 32503680000000",
                                    "SELECT 7",
                                    "SET plain seven PXAT 32503680000001",
                                    "XDEL stream 2-1",
                                    "XGROUP CREATE stream workers 0",
                                    "XREADGROUP GROUP workers ann COUNT 300 STREAMS stream >",
                                    "XGROUP CREATECONSUMER stream workers idle",
                                    "XADD empty MAXLEN 0 5-5 f v")))
                    .noneMatch(reply -> reply.startsWith("-"));
            run(target, List.of("RPUSH list stale", "SET hash stale"));

            assertThat(Tool.on(source).run("export", file).out()).startsWith("Exported 8 keys");
            Tool fromFolder = new Tool("--data", temp.resolve("source").toString());
            String deliveryTime = "\"1\\d{12}\""; // It is worked out from an idle time, so it may differ a little.
            assertThat(fromFolder.run("export").out().replaceAll(deliveryTime, ""))
                    .isEqualTo(Tool.on(source).run("export").out().replaceAll(deliveryTime, ""));
            assertThat(Tool.on(target).run("import", file)).isEqualTo(Tool.Result.done("Imported 8 keys\n"));

            assertThat(run(target, READS)).isEqualTo(run(source, READS)).noneMatch(reply -> reply.startsWith("-"));
            assertThat(Tool.on(source).run("export", "--prefix", "pl").out().lines())
                    .hasSize(2);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'type':'hash','items':['f']|an item of a hash is [field, value]",
                "'type':'zset','items':[['m','high']]|an item of a zset is [member, score]",
                "'items':['a']|a collection needs a \"type\"",
                "'type':'set','value':'v'|a set has \"items\"",
                "'type':'tree','items':[]|unknown type \"tree\"",
                "'db':16,'value':'v'|\"db\" must be a whole number"
            })
    void aBadCollectionIsNamedAndNothingIsWritten(String fields, String error) throws IOException {
        Files.writeString(file, ("{'key':'a','value':'1'}\n{'key':'b'," + fields + "}\n").replace('\'', '"'));
        assertThat(Tool.on(target).run("import", file).err()).contains("line 2: " + error);
        assertThat(run(target, List.of("DBSIZE"))).containsExactly("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"REDIS0012\u00fa\tredis-ver", "VALKEY080\u00fa", "*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n"})
    void aFileOfRedisIsRecognized(String start) throws IOException {
        Files.writeString(file, start, ISO_8859_1);
        assertThat(Tool.on(target).run("import", file).err()).contains("file of Redis or Valkey", "import --from");
    }

    @Test
    void aServerIsNeverCopiedOntoItself() {
        Tool.Result refused =
                Tool.on(target).run("import", "--from", Tool.urlOf(target).replace("tapekv:", "redis:"));
        assertThat(refused.err()).contains("--from names a TapeKV");
    }
}
