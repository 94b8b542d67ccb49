package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.Threads;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("waits")
@Timeout(180)
class BlockingInAClusterTest {
    private static final int JOBS = 40;

    private final List<RespClient> clients = new ArrayList<>();

    @Test
    void clientsWaitAtAnyMemberForWritesAtAnother(@TempDir Path folder) {
        TestMember[] members =
                Stream.of("a", "b", "c").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        try {
            TestMember.startAll(members);
            TestMember leader = TestMember.leaderOf(members);
            TestMember follower = TestMember.followerOf(members);
            Eventually.holds("lists can be written", () -> Long.valueOf(1).equals(leader.call("RPUSH", "ready", "x")));
            assertServedInOrder(follower, leader);
            assertServedInOrder(leader, follower);
            assertStreamsAreFollowed(follower, leader);
            assertEachJobGoesToOneWorker(members);
        } finally {
            clients.forEach(RespClient::close);
            TestMember.stopAll(members);
        }
    }

    private void assertServedInOrder(TestMember waitAt, TestMember pushAt) {
        RespClient gone = blocked(waitAt, "BLPOP queue 0");
        RespClient first = blocked(waitAt, "BLPOP queue 0\r\nLLEN none");
        RespClient second = blocked(waitAt, "BLMOVE queue taken LEFT LEFT 0");
        gone.close();
        Eventually.holds("the hang-up is noticed", () -> blockedCount(waitAt) == 2);

        pushAt.call("RPUSH", "queue", "a", "b", "c");

        assertThat(List.of(first.read(), first.read(), second.read())).hasToString("[[queue, a], 0, b]");
        assertThat(first.call("BRPOP", "queue", 0)).hasToString("[queue, c]");
        assertThat(first.call("BRPOP", "queue", 0.01)).isNull();
    }

    private void assertStreamsAreFollowed(TestMember waitAt, TestMember addAt) {
        addAt.call("XADD", "log", 1, "f", "old");
        addAt.call("XGROUP", "CREATE", "log", "g", "$");
        RespClient reader = blocked(waitAt, "XREAD BLOCK 0 STREAMS log $");
        RespClient consumer = blocked(waitAt, "XREADGROUP GROUP g c BLOCK 0 STREAMS log >");

        addAt.call("XADD", "log", 2, "f", "new");

        assertThat(reader.read()).isEqualTo(consumer.read()).hasToString("[[log, [[2-0, [f, new]]]]]");
        consumer = blocked(waitAt, "XREADGROUP GROUP g c BLOCK 0 STREAMS log >");
        addAt.call("DEL", "log");
        assertThat((String) consumer.read()).startsWith("-NOGROUP");
    }

    /** The last thread pushes, and ends with a stop for each worker. */
    private static void assertEachJobGoesToOneWorker(TestMember[] members) {
        int workers = 6;
        List<List<Integer>> taken = Threads.run(workers + 1, thread -> {
            try (RespClient client = members[thread % members.length].connect()) {
                if (thread == workers) {
                    IntStream.range(0, JOBS + workers).forEach(job -> client.call("RPUSH", "jobs", job));
                    return List.of();
                }
                return Stream.generate(() -> (List<?>) client.call("BLPOP", "jobs", 0))
                        .map(reply -> Integer.valueOf((String) reply.get(1)))
                        .takeWhile(job -> job < JOBS)
                        .toList();
            }
        });
        assertThat(taken.stream().flatMap(List::stream).sorted())
                .isEqualTo(IntStream.range(0, JOBS).boxed().toList());
    }

    private RespClient blocked(TestMember member, String commands) {
        int before = blockedCount(member);
        RespClient client = member.connect().sendRaw(commands + "\r\n");
        clients.add(client);
        Eventually.holds("it is blocked: " + commands, () -> blockedCount(member) == before + 1);
        member.call("EXISTS", "none"); // It is answered after the first attempt.
        return client;
    }

    private static int blockedCount(TestMember member) {
        String info = (String) member.call("INFO", "clients");
        return Integer.parseInt(info.replaceAll("(?s).*\nblocked_clients:(\\d+).*", "$1"));
    }
}
