package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LargeListsAndStreamsTest {
    @TempDir
    Path data;

    @Test
    void aReplyThatIsTooLargeForMemoryTakesNothingAndALargeElementIsStreamed() {
        MemoryBudget budget = new MemoryBudget(2 << 20);
        try (TestServer server = TestServer.start(
                        data, new StoreOptions(), TestServer.tcpOnly().budget(budget));
                RespClient client = server.connect()) {
            String large = "L".repeat(200_000);
            for (int i = 1; i <= 20; i++) {
                client.call("RPUSH", "large", large);
                client.call(push("small", IntStream.range(0, 4).mapToObj(n -> "s".repeat(50_000))));
                client.call("XADD", "log", i, "f", large, "g", "v");
            }
            Conversation.check(client, """
                    XGROUP CREATE log g 0 -> +OK
                    LPOP small 80 -> -LIMIT...
                    LLEN small -> 80
                    XREADGROUP GROUP g c STREAMS log > -> -LIMIT...
                    XPENDING log g -> [0, null, null, null]""");
            assertThat((List<?>) client.call("RPOP", "large", 20)).hasSize(20).allMatch(large::equals);
            assertThat(client.call("XRANGE", "log", 7, 7))
                    .isEqualTo(List.of(List.of("7-0", List.of("f", large, "g", "v"))));
        }
    }

    @Test
    void elementsAndEntriesCanBeRemovedFromAFullDisk() {
        try (TestServer server =
                        TestServer.start(data, new StoreOptions().maxDiskBytes(4 << 20), TestServer.tcpOnly());
                RespClient client = server.connect()) {
            client.call(push("long", IntStream.range(0, 1000).boxed()));
            Conversation.check(client, """
                    RPUSH short a b c -> 3
                    XADD log 1 f v -> 1-0
                    XADD log 2 f v -> 2-0
                    XGROUP CREATE log g 0 -> +OK
                    XREADGROUP GROUP g c COUNT 1 STREAMS log > -> [[log, [[1-0, [f, v]]]]]""");
            Object reply = 0L;
            for (int bytes = 10_000; bytes > 0; bytes /= 100) {
                do {
                    reply = client.call("RPUSH", "filler", "x".repeat(bytes));
                } while (reply instanceof Long);
            }
            assertThat((String) reply).startsWith("-DISKFULL");
            Conversation.check(client, """
                    RPOP short -> c
                    BLPOP long 0 -> [long, 0]
                    LREM long 1 500 -> 1
                    LTRIM long 1 -2 -> +OK
                    LLEN long -> 996
                    XACK log g 1 -> 1
                    XDEL log 1 -> 1
                    XTRIM log MAXLEN 0 -> 1
                    XGROUP DESTROY log g -> 1""");
        }
    }

    @Test
    @Tag("waits")
    void aTrimOfMoreElementsThanOneCommandMayWriteKeepsTheRest() {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            for (int first = 0; first < 1_100_000; first += 50_000) {
                client.call(push("list", IntStream.range(first, first + 50_000).boxed()));
            }
            Conversation.check(client, """
                    LREM list 1 9 -> 1
                    LINSERT list AFTER 600001 new -> 1100000
                    LTRIM list 599999 600002 -> +OK
                    LRANGE list 0 -1 -> [600000, 600001, new, 600002]
                    RPOP list 2 -> [600002, new]
                    LPUSH list first -> 3
                    LRANGE list 0 -1 -> [first, 600000, 600001]""");
        }
    }

    private static Object[] push(String key, Stream<?> elements) {
        return Stream.concat(Stream.of("RPUSH", key), elements).toArray();
    }
}
