package dev.tapekv.internal.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class KeyspaceNotifierTest {
    private static final String SETTING = "notify-keyspace-events";

    @AutoClose
    private TestServer server;

    @AutoClose
    private RespClient client;

    @AutoClose
    private RespClient subscriber;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data);
        client = server.connect();
        subscriber = server.connect();
        subscriber.call("PSUBSCRIBE", "__key*");
    }

    /** Valkey 9.1 publishes the same, except that it calls an expiry in the past {@code expired}. */
    @Test
    void eventsHaveRedissNames() {
        client.call("CONFIG", "SET", SETTING, "EA");
        for (String row : """
                SET a 1 EX 100 = set a, expire a
                INCR a = incrby a
                PERSIST a = persist a
                APPEND a x = append a
                RENAME a b = rename_from a, rename_to b
                COPY b c = copy_to c
                EXPIRE c 100 = expire c
                EXPIRE c -1 = del c
                UNLINK b missing = del b
                HSET h f 1 g 2 = hset h
                HINCRBY h f 1 = hincrby h
                HDEL h f g = hdel h, del h
                RPUSH l x y = rpush l
                BLPOP l 0 = lpop l
                SADD s x = sadd s
                SUNIONSTORE t s = sunionstore t
                SINTERSTORE t s missing = del t
                ZINCRBY z 1 m = zincr z
                XADD x * f v = xadd x
                MSET m 1 n 2 = set m, set n
                """.lines().toList()) {
            String[] sides = row.split(" = ", 2);
            client.call((Object[]) sides[0].split(" ", -1));
            List<String> expected = List.of(sides[1].split(", ", -1));
            assertThat(take(expected.size()))
                    .as(sides[0])
                    .map(event -> event.replace("__keyevent@0__:", ""))
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void theLettersChooseChannelsAndEventsFromTheVeryNextCommandOn() {
        client.call("SET", "before", "1");
        client.send("CONFIG", "SET", SETTING, "KEgh");
        client.send("SELECT", 3).send("SET", "k", "v").send("MULTI").send("HSET", "h", "f", "v");
        client.send("DEL", "k").send("EXEC");
        assertThat(take(4))
                .containsExactly(
                        "__keyspace@3__:h hset",
                        "__keyevent@3__:hset h",
                        "__keyspace@3__:k del",
                        "__keyevent@3__:del k");

        try (RespClient other = server.connect()) {
            other.call("CONFIG", "SET", SETTING, "");
            other.call("DEL", "before");
            other.call("CONFIG", "SET", SETTING, "$E");
            server.store().put(Slice.of("embedded"), Slice.of("v"));
            assertThat(take(1)).containsExactly("__keyevent@0__:set embedded");
        }
    }

    @Test
    void theSettingReadsBackAsInRedis() {
        assertThat(client.call("CONFIG", "GET", SETTING)).isEqualTo(List.of(SETTING, ""));
        client.call("CONFIG", "SET", SETTING, "Egx");
        assertThat(client.call("CONFIG", "SET", SETTING, "Q").toString()).contains("Invalid event class character");
        assertThat(client.call("CONFIG", "GET", SETTING)).isEqualTo(List.of(SETTING, "gxE"));
        client.call("CONFIG", "SET", SETTING, "KEA");
        assertThat(client.call("CONFIG", "GET", SETTING)).isEqualTo(List.of(SETTING, "AKE"));
    }

    private List<String> take(int count) {
        List<String> events = new ArrayList<>();
        while (events.size() < count) {
            List<?> message = (List<?>) subscriber.read();
            events.add(message.get(2) + " " + message.get(3));
        }
        return events;
    }
}
