package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Listings that are long enough to be made in slices. */
@Timeout(60)
class LongRepliesTest {
    private static final int SIZE = 20_000;
    private static final MemoryBudget BUDGET = new MemoryBudget(8 << 20);

    private static TestServer server;
    private static RespClient client;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = TestServer.start(data, new StoreOptions(), TestServer.tcpOnly().budget(BUDGET));
        client = server.connect();
        load("HSET", "hash", i -> List.of("f" + i, i));
        load("SADD", "set", List::of);
        load("ZADD", "sorted", i -> List.of(i, "m" + i));
        load("RPUSH", "list", List::of);
        client.call("LINSERT", "list", "BEFORE", 5000, "L".repeat(100_000));
        client.call("LREM", "list", 1, 15_000);
        for (int first = 1; first <= SIZE; first += 500) {
            IntStream.range(first, first + 500).forEach(i -> client.send("XADD", "stream", i, "f", i));
            IntStream.range(0, 500).forEach(i -> client.read());
        }
    }

    @AfterAll
    static void stop() {
        client.close();
        server.close();
    }

    private static void load(String command, String key, IntFunction<List<Object>> element) {
        for (int first = 0; first < SIZE; first += 1000) {
            List<Object> words = new ArrayList<>(List.of(command, key));
            IntStream.range(first, first + 1000).mapToObj(element).forEach(words::addAll);
            client.call(words.toArray());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HGETALL hash",
                "HVALS hash",
                "SMEMBERS set",
                "LRANGE list 7 -9",
                "ZRANGE sorted 3 -5 REV WITHSCORES",
                "ZRANGEBYSCORE sorted (10 +inf LIMIT 5 19000",
                "XRANGE stream 9 +",
                "XREVRANGE stream + - COUNT 19000"
            })
    void itIsWhatATransactionGetsAndKeepsItsPlaceInThePipeline(String line) {
        Object[] command = line.split(" ", -1);
        client.call("MULTI");
        client.call(command);
        List<?> whole = (List<?>) ((List<?>) client.call("EXEC")).get(0);
        assertThat(whole).hasSizeGreaterThan(18_000);
        client.send("ECHO", "before").send(command).send("ECHO", "after");
        assertThat(client.read()).isEqualTo("before");
        assertThat(client.read()).isEqualTo(whole);
        assertThat(client.read()).isEqualTo("after");
    }

    @Test
    void itShowsOneMomentOfAListThatChanges() {
        load("RPUSH", "ring", List::of);
        CompletableFuture<Void> reads = CompletableFuture.runAsync(() -> {
            for (int round = 0; round < 3; round++) {
                List<?> ring = (List<?>) client.call("LRANGE", "ring", 0, -1);
                int first = Integer.parseInt((String) ring.get(0));
                assertThat(ring)
                        .isEqualTo(IntStream.range(0, SIZE)
                                .mapToObj(i -> "" + (first + i) % SIZE)
                                .toList());
            }
        });
        try (RespClient writer = server.connect()) {
            while (!reads.isDone()) {
                writer.call("LMOVE", "ring", "ring", "LEFT", "RIGHT");
            }
        }
        reads.join();
    }

    @Test
    void oneThatIsTooLargeGetsLimitAndGivesItsMemoryBack() {
        load("RPUSH", "wide", i -> List.of("w".repeat(500)));
        Conversation.check(client, """
                LRANGE wide 0 -1 -> -LIMIT...
                LLEN wide -> 20000""");
        assertThat(BUDGET.usedBytes()).isLessThan(MemoryBudget.SMALL_BYTES);
    }
}
