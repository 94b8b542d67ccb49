package dev.tapekv.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tapekv.KeyValueStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MembershipTest {
    @TempDir
    Path folder;

    TestMember a;
    TestMember b;
    TestMember c;

    @BeforeEach
    void name() {
        a = new TestMember(folder, "a");
        b = new TestMember(folder, "b");
        c = new TestMember(folder, "c");
    }

    @AfterEach
    void stop() {
        TestMember.stopAll(a, b, c);
    }

    @Test
    void aSingleStoreFoundsAClusterWhoseMembersAreThenReplaced() throws IOException {
        try (KeyValueStore single = EmbeddedStore.open(b.folder)) {
            single.put(RespClient.bytes("old"), RespClient.bytes("data"));
        }
        TestMember.startAll(a, b, c);
        assertThat(a.call("GET", "old")).isEqualTo("data");
        assertThat(c.call("SET", "new", "data")).isEqualTo("+OK");

        c.close();
        assertThatThrownBy(() -> EmbeddedStore.open(c.folder)).hasMessageContaining("belongs to a member of a cluster");
        Path lost = c.folder;
        try (Stream<Path> files = Files.walk(lost)) {
            Files.delete(
                    files.filter(file -> file.endsWith("raft-meta")).findFirst().orElseThrow());
        }
        assertThatThrownBy(c::restart).hasMessageContaining("has lost this member's log");
        c.folder = a.folder;
        assertThatThrownBy(c::restart).hasMessageContaining("belongs to member a, not to c");
        c.folder = lost.resolveSibling("empty");
        assertThat(c.start(c).awaitFailure()).contains("a cluster counts on a member at this address");
        assertThat(c.start(a, b, c).awaitFailure()).contains("its folder is empty", "tapekv cluster remove c");

        assertThat((String) a.call("TAPE.CLUSTER", "REMOVE", "b")).contains("no majority");
        assertThat((String) a.call("TAPE.CLUSTER", "REMOVE", "x")).contains("there is no member 'x'");
        assertThat(a.call("TAPE.CLUSTER", "REMOVE", "c")).isEqualTo("+OK");
        c.restart();
        assertThat(b.call("TAPE.CLUSTER", "ADD", c.address.toString())).isEqualTo("+OK");
        assertThat((String) b.call("TAPE.CLUSTER", "ADD", c.address.toString())).contains("is a member already");
        assertThat(c.contents()).containsOnlyKeys("old", "new").isEqualTo(a.contents());

        TestMember leader = TestMember.leaderOf(a, b, c);
        assertThat(leader.call("TAPE.CLUSTER", "REMOVE", leader.address.id())).isEqualTo("+OK");
        assertThat(leader.awaitFailure()).contains("has left the cluster");
        assertThat((leader == a ? b : a).call("INCR", "n")).isEqualTo(1L);
    }

    @Test
    void membersFindEachOtherOverIpv6() throws IOException {
        assumeThat(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]))
                .isNotNull();
        a = new TestMember(folder, "a", "[::1]");
        b = new TestMember(folder, "b", "[::1]");
        TestMember.startAll(a, b);

        assertThat(a.call("INCR", "n")).isEqualTo(1L);
        assertThat(b.call("INCR", "n")).isEqualTo(2L);
    }

    @Test
    void fullDisksNeverMakeMembersDiffer() {
        a.maxDiskBytes = 16 << 20;
        TestMember.startAll(a);
        assertThat((String) a.call("SETRANGE", "amplified", "60000000", "x")).startsWith("-DISKFULL");
        byte[] value = new byte[100_000];
        int stored = 0;
        Object reply = a.call("SET", "k0", value);
        while (reply.equals("+OK")) {
            reply = a.call("SET", "k" + ++stored, value);
        }
        assertThat((String) reply).startsWith("-DISKFULL");
        assertThat(a.call("DBSIZE")).isEqualTo((long) stored);
        assertThat(a.call("FLUSHDB")).isEqualTo("+OK");
        Eventually.holds(
                "puts are taken again", () -> a.call("SET", "first", value).equals("+OK"));

        b.maxDiskBytes = 2 << 20;
        b.start(a, b);
        assertThat(a.call("TAPE.CLUSTER", "ADD", b.address.toString())).isEqualTo("+OK");
        for (int i = 0; i < 40; i++) {
            assertThat(a.call("SET", "k" + i, value)).isEqualTo("+OK");
        }
        b.awaitLogged("serves nothing until it can apply");
        assertThat((String) b.call("GET", "first")).startsWith("-TRYAGAIN");
        b.maxDiskBytes = Long.MAX_VALUE;
        assertThat(b.restart().contents()).hasSize(41).isEqualTo(a.contents());
    }
}
