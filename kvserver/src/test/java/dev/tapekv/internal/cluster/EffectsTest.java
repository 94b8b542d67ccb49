package dev.tapekv.internal.cluster;

import static dev.tapekv.internal.cluster.TestMember.followerOf;
import static dev.tapekv.internal.cluster.TestMember.leaderOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What it means for clients that only the leader executes. After each test the members hold the same. */
class EffectsTest {
    private static final int MAX_DISK_BYTES = 48 << 20;
    private static final int BUDGET_BYTES = 32 << 20;

    @TempDir
    static Path folder;

    static TestMember[] all;

    @BeforeAll
    static void start() {
        all = Stream.of("a", "b", "c").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        for (TestMember member : all) {
            member.maxDiskBytes = MAX_DISK_BYTES;
            member.budget = new MemoryBudget(BUDGET_BYTES);
        }
        TestMember.startAll(all);
    }

    @AfterEach
    void membersAgree() {
        assertThat(all[0].contents()).isEqualTo(all[1].contents()).isEqualTo(all[2].contents());
        assertThat(all[0].call("FLUSHALL")).isEqualTo("+OK");
    }

    @AfterAll
    static void stop() {
        TestMember.stopAll(all);
    }

    @Test
    void readsWriteNothing() {
        leaderOf(all).call("SET", "k", "v", "EX", "1000");
        Arrays.stream(all).forEach(TestMember::awaitServing);
        long before = leaderOf(all).appliedIndex();

        for (TestMember member : all) {
            try (RespClient client = member.connect();
                    RawHttp http = new RawHttp(member.address.httpPort())) {
                assertThat(http.get("/health").status()).isEqualTo(200);
                assertThat(http.get("/kv/k").text()).isEqualTo("v");
                assertThat(client.call("WATCH", "k")).isEqualTo("+OK");
                client.call("MULTI");
                client.call("GET", "k");
                assertThat(client.call("EXEC")).isEqualTo(List.of("v"));
            }
        }
        TestMember follower = followerOf(all);
        long ttl = (Long) follower.call("PTTL", "k");
        Eventually.holds("time passes all the same", () -> (Long) follower.call("PTTL", "k") < ttl);
        assertThat(leaderOf(all).appliedIndex()).isEqualTo(before);
    }

    @Test
    void aReadSeesAKeyExpireOnlyAtATimeThatIsInTheLog() {
        TestMember follower = followerOf(all);
        follower.call("SET", "brief", "v", "PX", "30");
        try (RawHttp http = new RawHttp(follower.address.httpPort())) {
            Eventually.holds("the key has expired", () -> http.get("/kv/brief").status() == 404);
        }
        try (ReadAccess access = follower.store().read()) {
            assertThat(access.get(Slice.of("brief"), new Entry())).isFalse();
        }
    }

    @Test
    void aConnectionKeepsItsDatabaseAndProtocol() {
        try (RespClient client = followerOf(all).connect();
                RespClient other = leaderOf(all).connect()) {
            client.send("SELECT", "2")
                    .send("SET", "k", "2")
                    .send("MULTI")
                    .send("SELECT", "3")
                    .send("SET", "k", "3");
            client.send("EXEC").send("APPEND", "k", "!").send("GET", "k").send("WATCH", "k");
            assertThat(Stream.generate(client::read).limit(9).skip(5).toList())
                    .containsExactly(List.of("+OK", "+OK"), 2L, "3!", "+OK");

            other.call("SET", "k", "0");
            client.send("MULTI").send("INCR", "n").send("EXEC").send("WATCH", "k");
            assertThat(Stream.generate(client::read).limit(4).toList())
                    .element(2)
                    .isEqualTo(List.of(1L));
            other.call("SELECT", "3");
            other.call("SET", "k", "changed");
            client.send("MULTI").send("INCR", "n").send("EXEC");
            assertThat(Stream.generate(client::read).limit(3).toList())
                    .element(2)
                    .isNull();

            client.call("HELLO", "3");
            assertThat(client.send("GETDEL", "absent").readRaw(3)).isEqualTo("_\r\n");
        }
    }

    @Test
    void aMessageReachesEveryMemberOnceItsWriteHasCommitted() {
        List<RespClient> subscribers =
                Arrays.stream(all).map(TestMember::connect).toList();
        try (RespClient client = followerOf(all).connect()) {
            subscribers.forEach(subscriber -> subscriber.call("SUBSCRIBE", "news"));
            client.call("PUBLISH", "news", "first");
            client.call("MULTI");
            client.call("PUBLISH", "news", "second");
            client.call("EXEC");
            for (String message : List.of("first", "second")) {
                assertThat(subscribers.stream().map(RespClient::read))
                        .containsOnly(List.of("message", "news", message));
            }
        } finally {
            subscribers.forEach(RespClient::close);
        }
    }

    @Test
    void everyMemberShowsOneShardWhoseMasterIsTheLeader() {
        TestMember leader = leaderOf(all);
        String id = (String) leader.call("CLUSTER", "MYID");
        for (TestMember member : all) {
            Eventually.holds("it knows the leader", () -> ((String) member.call("CLUSTER", "NODES")).startsWith(id));
            List<?> shard = (List<?>) ((List<?>) member.call("CLUSTER", "SLOTS")).get(0);
            assertThat(shard.subList(0, 3))
                    .isEqualTo(List.of(0L, 16_383L, List.of("127.0.0.1", (long) leader.address.port(), id, List.of())));
        }
        assertThat(Stream.of("123456789", "a{123456789}b").map(key -> leader.call("CLUSTER", "KEYSLOT", key)))
                .containsOnly(0x31C3L);
    }

    @Test
    void onlyTheLeaderMakesAWriteOfItsOwn() {
        all[0].call("SET", "k", "v");
        Consumer<WriteAccess> evict = access -> access.drop(Slice.of("k"), DeleteCause.EVICTED);

        assertThat(followerOf(all).forwarder().writeAsLeader(evict).join()).isFalse();
        assertThat(leaderOf(all).forwarder().writeAsLeader(evict).join()).isTrue();
        assertThat(followerOf(all).call("EXISTS", "k")).isEqualTo(0L);
    }

    @Test
    void aPipelineMayWriteMoreThanTheDiskHolds() {
        int copies = MAX_DISK_BYTES >> 19;
        try (RespClient client = followerOf(all).connect()) {
            client.call("SET", "large", new byte[1 << 19]);
            IntStream.range(0, copies)
                    .forEach(
                            i -> client.send("COPY", "large", "copy", "REPLACE").send("STRLEN", "copy"));
            for (int i = 0; i < copies; i++) {
                assertThat(client.read()).isEqualTo(1L);
                assertThat(client.read()).isEqualTo(1L << 19);
            }
        }
    }

    @Test
    void appendsToALargeValueAllFit() {
        try (RespClient client = followerOf(all).connect()) {
            client.call("SET", "large", new byte[1 << 20]);
            client.sendRaw("APPEND large x\r\n".repeat(500));
            assertThat(leaderOf(all).call("SET", "other", "v")).isEqualTo("+OK");
            for (long i = 1; i <= 500; i++) {
                assertThat(client.read()).isEqualTo((1 << 20) + i);
            }
        }
    }

    @ParameterizedTest(name = "a write after every {0} reads")
    @ValueSource(ints = {7, 300, 2000})
    void aPipelineMayReadMoreThanTheMemoryHolds(int readsPerWrite) {
        byte[] value = new byte[60_000];
        int reads = 2 * BUDGET_BYTES / value.length;
        try (RespClient client = followerOf(all).connect()) {
            client.call("SET", "k", value);
            client.sendRaw(IntStream.rangeClosed(1, reads)
                    .mapToObj(read -> read % readsPerWrite == 0 ? "GET k\r\nAPPEND k x\r\n" : "GET k\r\n")
                    .collect(joining()));
            int length = value.length;
            for (int read = 1; read <= reads; read++) {
                assertThat(((String) client.read()).length()).isEqualTo(length);
                if (read % readsPerWrite == 0) {
                    assertThat(client.read()).isEqualTo((long) ++length);
                }
            }
        }
    }

    @Test
    void aClientThatLeavesItsRepliesBehindHoldsNoMemory() {
        TestMember member = followerOf(all);
        try (RespClient client = member.connect()) {
            client.call("SET", "k", new byte[60_000]);
            client.sendRaw(("MGET k" + " absent".repeat(200) + "\r\n").repeat(1000))
                    .read();
        }
        Eventually.holds("the budget is free", () -> member.budget.usedBytes() == 0);
    }

    @Test
    void aWriteAndItsReplyMayBeLargerThanAnEntry() {
        byte[] large = new byte[4 << 20];
        new Random(1).nextBytes(large);
        try (RespClient client = followerOf(all).connect()) {
            assertThat(client.call("SET", "large", large)).isEqualTo("+OK");
            assertThat(Arrays.equals(client.bulk("GETSET", "large", "small"), large))
                    .isTrue();
        }
    }

    @Test
    @Tag("waits")
    void nobodySeesWhatALeaderHadExecutedAndNotCommitted() {
        TestMember leader = leaderOf(all);
        TestMember[] others =
                Arrays.stream(all).filter(member -> member != leader).toArray(TestMember[]::new);
        leader.call("SET", "k", "committed");
        CountDownLatch stopped = new CountDownLatch(1);
        CountDownLatch executing = new CountDownLatch(1);
        CompletableFuture<Boolean> applied = leader.forwarder().writeAsLeader(access -> {
            access.put(Slice.of("k"), Slice.of("uncommitted"));
            executing.countDown();
            await(stopped);
        });
        await(executing);
        TestMember.stopAll(others);
        stopped.countDown();

        assertThat(applied.join()).isFalse();
        try (ReadAccess access = leader.store().read()) {
            Entry entry = new Entry();
            assertThat(access.get(Slice.of("k"), entry)).isTrue();
            assertThat(entry.value()).hasToString("committed");
        }
        assertThat((String) leader.call("GET", "k")).startsWith("-TRYAGAIN");
        leader.close();
        Arrays.stream(others).forEach(TestMember::restart);
        assertThat(others[0].awaitServing().call("APPEND", "k", "!")).isEqualTo(10L);
        assertThat(leader.restart().awaitServing().call("GET", "k")).isEqualTo("committed!");
    }

    private static void await(CountDownLatch latch) {
        Eventually.holds("the latch opens", () -> latch.getCount() == 0);
    }
}
