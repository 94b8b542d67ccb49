package dev.tapekv.internal.cluster;

import static dev.tapekv.internal.cluster.TestMember.followerOf;
import static dev.tapekv.internal.cluster.TestMember.leaderOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.script.ScriptLimits;
import dev.tapekv.internal.testing.RespClient;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scripts run on the leader alone, and what they write, load and publish reaches every member. */
@Tag("waits")
class ScriptsInAClusterTest {
    private static TestMember[] all;

    @BeforeAll
    static void start(@TempDir Path folder) {
        all = Stream.of("a", "b", "c").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        Arrays.stream(all).forEach(member -> member.scripts = new ScriptLimits(300, 64 << 20));
        TestMember.startAll(all);
    }

    @AfterAll
    static void stop() {
        TestMember.stopAll(all);
    }

    @Test
    void everyMembersSubscribersGetWhatWasCommittedOnceAndInOrder() {
        List<RespClient> subscribers =
                Arrays.stream(all).map(TestMember::connect).toList();
        subscribers.forEach(subscriber -> subscriber.call("PSUBSCRIBE", "news*"));
        TestMember follower = followerOf(all);
        String large = "\0\377".repeat(1 << 20);

        follower.call("PUBLISH", "news", "first");
        assertThat((String) follower.call(
                        "EVAL",
                        "redis.call('set', 'no', 1) redis.call('publish', 'news', 'undone') while true do end",
                        0))
                .startsWith("-LIMIT");
        leaderOf(all).call("EVAL", "redis.call('publish', 'news', 'second') error('kept')", 0);
        follower.call("PUBLISH", "news", large);

        for (RespClient subscriber : subscribers) {
            try (subscriber) {
                for (String payload : List.of("first", "second", large)) {
                    assertThat(subscriber.read()).isEqualTo(List.of("pmessage", "news*", "news", payload));
                }
            }
        }
        assertThat(follower.call("GET", "no")).isNull();
    }

    @Test
    void aRandomScriptLeavesTheMembersAlike() {
        String script = "redis.call('select', 2) redis.call('set', 'dice', math.random()) redis.call('select', 0)"
                + " redis.call('set', 'dice', math.random()) return redis.call('get', 'dice')";
        Object thrown = followerOf(all).call("EVAL", script, 0);
        for (TestMember member : all) {
            assertThat(member.call("EVAL_RO", "return redis.call('get', 'dice')", 0))
                    .isEqualTo(thrown);
        }
    }

    @Test
    void aScriptOutlivesTheLeaderThatLoadedIt() {
        TestMember leader = leaderOf(all);
        Object sha = leader.call("SCRIPT", "LOAD", "return 7");
        leader.close();
        try {
            TestMember[] rest =
                    Arrays.stream(all).filter(member -> member != leader).toArray(TestMember[]::new);
            for (TestMember member : rest) {
                assertThat(member.awaitServing().call("EVALSHA", sha, 0)).isEqualTo(7L);
                assertThat(member.call("EVALSHA_RO", sha, 0)).isEqualTo(7L);
            }
            rest[0].call("SCRIPT", "FLUSH");
            for (TestMember member : rest) {
                assertThat((String) member.call("EVALSHA_RO", sha, 0)).startsWith("-NOSCRIPT");
            }
        } finally {
            leader.restart().awaitServing();
        }
    }
}
