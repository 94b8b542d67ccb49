package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import dev.tapekv.internal.types.members.MemberCollection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hashes, sets and sorted sets against Java's, and at their limits. {@code .ci/differential} has their arguments. */
class MemberCollectionsTest {
    private static final long SEED = Long.getLong("seed", 1);

    @TempDir
    Path data;

    private TestServer server;
    private RespClient client;

    @BeforeEach
    void start() {
        server = TestServer.start(data, new StoreOptions(), TestServer.tcpOnly().budget(new MemoryBudget(24 << 20)));
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    private List<String> list(Object... command) {
        return strings(client.call(command));
    }

    private static List<String> strings(Object reply) {
        return ((List<?>) reply).stream().map(String::valueOf).toList();
    }

    /** Members from {@code m0} on, whose values and scores are their numbers. */
    private void fill(String command, String key, int count) {
        for (int first = 0; first < count; first += 5000) {
            List<Object> arguments = new ArrayList<>(List.of(command, key));
            for (int i = first; i < Math.min(count, first + 5000); i++) {
                arguments.addAll(
                        switch (command) {
                            case "HSET" -> List.of("m" + i, i);
                            case "ZADD" -> List.of(i, "m" + i);
                            default -> List.of("m" + i);
                        });
            }
            assertThat(client.call(arguments.toArray())).isEqualTo((long) Math.min(5000, count - first));
        }
    }

    @Test
    void agreeWithJavasWhileTheyGrowAndEmpty() {
        System.out.println("MemberCollectionsTest seed " + SEED);
        Random random = new Random(SEED);
        Map<String, Integer> model = new HashMap<>();
        Set<Object> encodings = new HashSet<>();
        for (int removePercent : new int[] {10, 50, 95, 20}) {
            for (int i = 0; i < 250; i++) {
                int number = random.nextInt(200);
                String member = number + "\u00ff".repeat(number % 7 == 0 ? 140 : number % 3);
                if (random.nextInt(100) < removePercent) {
                    long removed = model.remove(member) == null ? 0 : 1;
                    client.send("HDEL", "h", member).send("SREM", "s", member).send("ZREM", "z", member);
                    assertThat(List.of(client.read(), client.read(), client.read()))
                            .containsOnly(removed);
                } else {
                    int score = random.nextInt(40) - 20;
                    long added = model.put(member, score) == null ? 1 : 0;
                    client.send("HSET", "h", member, score)
                            .send("SADD", "s", member)
                            .send("ZADD", "z", score, member);
                    assertThat(List.of(client.read(), client.read(), client.read()))
                            .containsOnly(added);
                }
                if (i % 25 == 0) {
                    check(model, random);
                    encodings.add(client.call("OBJECT", "ENCODING", "z"));
                }
            }
        }
        stop();
        start();
        check(model, random);
        assertThat(encodings).contains("listpack", "skiplist");
    }

    private void check(Map<String, Integer> model, Random random) {
        List<String> ranked = model.keySet().stream()
                .sorted(Comparator.<String, Integer>comparing(model::get).thenComparing(Comparator.naturalOrder()))
                .toList();
        List<String> fields = list("HKEYS", "h");
        assertThat(new HashSet<>(fields)).hasSameSizeAs(fields).isEqualTo(model.keySet());
        assertThat(list("HVALS", "h"))
                .isEqualTo(fields.stream().map(field -> "" + model.get(field)).toList());
        assertThat(new HashSet<>(list("SMEMBERS", "s"))).isEqualTo(model.keySet());
        assertThat(list("ZRANGE", "z", 0, -1)).isEqualTo(ranked);
        int min = random.nextInt(40) - 20;
        assertThat(list("ZRANGE", "z", "(" + min, min + 9, "BYSCORE", "LIMIT", 2, -1))
                .isEqualTo(ranked.stream()
                        .filter(member -> model.get(member) > min && model.get(member) <= min + 9)
                        .skip(2)
                        .toList());
        if (!ranked.isEmpty()) {
            int rank = random.nextInt(ranked.size());
            assertThat(client.call("ZRANK", "z", ranked.get(rank))).isEqualTo((long) rank);
            assertThat(list("ZREVRANGE", "z", -1 - rank, -1 - rank)).containsExactly(ranked.get(rank));
        }
    }

    @Test
    void aScanShowsWhatStaysThroughoutChangesAndARestart() {
        int count = 20_000; // Too many for a reader to put in order by itself.
        fill("SADD", "s", count);
        Set<String> seen = new HashSet<>();
        String cursor = "0";
        int calls = 0;
        do {
            List<?> page = (List<?>) client.call("SSCAN", "s", cursor, "COUNT", 500);
            cursor = (String) page.get(0);
            List<String> members = strings(page.get(1));
            seen.addAll(members);
            client.call("SREM", "s", members.get(0), members.get(members.size() - 1));
            client.call("SADD", "s", "new" + calls);
            if (++calls == 10) {
                stop();
                start();
            }
        } while (!cursor.equals("0"));
        assertThat(calls).isBetween(count / 500, count / 500 + 1);
        assertThat(seen.stream().filter(member -> member.startsWith("m"))).hasSize(count);
    }

    @Test
    void randomPicksReachEveryMemberAndRepeatOnlyIfAsked() {
        fill("SADD", "s", 500);
        assertThat(new HashSet<>(list("SRANDMEMBER", "s", -15_000))).hasSize(500);
        fill("SADD", "large", 6000);
        assertThat(new HashSet<>(list("SRANDMEMBER", "large", 5000)))
                .hasSize(5000)
                .isNotEqualTo(new HashSet<>(list("SRANDMEMBER", "large", 5000)));
        Set<String> popped = new HashSet<>(list("SPOP", "s", 499));
        popped.add(client.text("SPOP", "s"));
        assertThat(popped).hasSize(500);
        assertThat(client.call("EXISTS", "s")).isEqualTo(0L);
    }

    @Test
    void limitsAreNamedAndChangeNothing() {
        String longest = "m".repeat(MemberCollection.MAX_MEMBER_BYTES);
        assertThat(client.call("ZADD", "z", 1, longest)).isEqualTo(1L);
        assertThat(client.text("ZADD", "z", 2, "a", 3, longest + "m")).startsWith("-LIMIT a member or field of 65520");
        assertThat(client.call("ZSCORE", "z", longest + "m")).isNull();
        assertThat(client.call("ZLEXCOUNT", "z", "-", "(" + longest + longest)).isEqualTo(1L);
        assertThat(list("ZRANGE", "z", 0, -1)).containsExactly(longest);

        assertThat(client.text("ZRANDMEMBER", "z", -1000)).startsWith("-LIMIT");
        assertThat(client.text("ZRANDMEMBER", "z", -Long.MAX_VALUE)).startsWith("-LIMIT");

        String large = "v".repeat(3 << 20);
        client.call("HSET", "h", "small", "1", "large", large);
        assertThat(list("HMGET", "h", "large", "small")).containsExactly(large, "1");
        assertThat(list("HVALS", "h")).containsExactlyInAnyOrder(large, "1");
    }

    @Test
    void whatValkeyLeavesOpenOrDoesOtherwise() {
        Conversation.check(client, """
                ZADD z -0 a 5e-324 b 2e23 c -> 3
                ZRANGE z 0 -1 WITHSCORES -> [a, 0, b, 5e-324, c, 2e+23]
                ZRANGEBYSCORE z -inf +inf LIMIT -1 1 -> []
                MSET w:a y w:c x -> +OK
                SORT z BY w:* ALPHA GET # GET w:* -> [b, null, c, x, a, y]
                OBJECT IDLETIME z -> -ERR TapeKV does not record...
                COMMAND GETKEYS SORT z BY store STORE out -> [z, out]
                COMMAND GETKEYS ZUNIONSTORE out 2 a b WEIGHTS 1 2 -> [out, a, b]
                """);
    }

    @Test
    void aBlockedPopIsServedByAStoredResult() {
        fill("ZADD", "source", 500);
        try (RespClient waiter = server.connect()) {
            waiter.send("BZPOPMAX", "other", "z", 0);
            Eventually.holds(
                    "the client is blocked",
                    () -> client.text("INFO", "clients").contains("blocked_clients:1"));
            assertThat(client.call("ZUNIONSTORE", "z", 1, "source")).isEqualTo(500L);
            assertThat(strings(waiter.read())).containsExactly("z", "m499", "499");
        }
        assertThat(client.call("ZCARD", "z")).isEqualTo(499L);
    }

    @Test
    @Tag("waits")
    void aRangeThatIsTooLargeForAGroupIsRemovedAndAResultTooLargeForMemoryIsStored() {
        int count = Limits.MAX_GROUP_WRITES / 2 + 1000;
        fill("ZADD", "z", count);
        assertThat(client.text("ZUNION", 1, "z")).startsWith("-LIMIT");
        assertThat(client.call("ZUNIONSTORE", "z", 1, "z")).isEqualTo((long) count);
        client.call("EXPIRE", "z", 1000);
        assertThat(client.call("ZREMRANGEBYRANK", "z", 1, -2)).isEqualTo(count - 2L);
        assertThat(list("ZRANGE", "z", 0, -1)).containsExactly("m0", "m" + (count - 1));
        assertThat((Long) client.call("TTL", "z")).isPositive();
    }
}
