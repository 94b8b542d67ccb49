package dev.tapekv.internal.cluster;

import static dev.tapekv.internal.cluster.TestMember.leaderOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.Eventually;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvictionInAClusterTest {
    private static final int KEYS = 500;

    @Test
    @Tag("waits")
    void theLeaderEvictsAndAllLoseTheSameKeys(@TempDir Path folder) {
        TestMember[] all =
                Stream.of("a", "b").map(id -> new TestMember(folder, id)).toArray(TestMember[]::new);
        for (TestMember member : all) {
            member.maxDiskBytes = 32 << 20;
            member.evicts = true;
        }
        try {
            TestMember.startAll(all);
            TestMember leader = leaderOf(all);
            String value = "v".repeat(60_000);
            for (int i = 0; i < KEYS; i++) {
                String key = "key" + i;
                // Eviction is replicated like any write, so a put can get ahead of it.
                Eventually.holds(
                        "the put is taken", () -> leader.call("SET", key, value).equals("+OK"));
                assertThat(leader.call("STRLEN", "key0")).isEqualTo((long) value.length());
            }
            assertThat((long) leader.call("DBSIZE")).isBetween(KEYS / 10L, KEYS * 3L / 4);
            Eventually.holds("the members agree", () -> all[0].call("DBSIZE").equals(all[1].call("DBSIZE")));
            assertThat(all[0].contents().keySet()).isEqualTo(all[1].contents().keySet());
        } finally {
            TestMember.stopAll(all);
        }
    }
}
