package dev.tapekv.internal.cluster.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile.Founder;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.compat.FeatureLevel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class BootstrapRulesTest {
    private static final List<MemberAddress> LISTED = MemberAddress.parseList("c=h3:1:2:3, a=h1:1:2:3,b=[::1]:1:2:3");

    @Test
    void aNewClusterNeedsEveryMember() {
        assertThat(decide(fresh("a", 0), fresh("b", 0)).toString()).contains("waiting for c at h3:3");
        assertThat(decide(fresh("a", 0), fresh("b", 0), fresh("c", 0))).isInstanceOf(BootstrapRules.Found.class);
        assertThat(decide(fresh("b", 0), fresh("a", 0), fresh("c", 0))).isInstanceOf(BootstrapRules.Wait.class);
    }

    @Test
    void theOneMemberWithDataFoundsIt() {
        assertThat(decide(fresh("c", 5), fresh("a", 0), fresh("b", 0))).isInstanceOf(BootstrapRules.Found.class);
        assertThat(decide(fresh("a", 0), fresh("b", 0), fresh("c", 5))).isInstanceOf(BootstrapRules.Wait.class);
        assertThat(decide(fresh("a", 5), fresh("b", 0), fresh("c", 5)).toString())
                .contains("a and c each hold data");
    }

    @Test
    void aFolderThatTheClusterCountsOnCannotBeExchanged() {
        MemberStatus founder = settled("a", "one", MemberStatus.FOLLOWER, "folder of c", "a", "b", "c");
        assertThat(decide(fresh("c", 0), founder)).isInstanceOf(BootstrapRules.Follow.class);
        MemberStatus later = settled("a", "one", MemberStatus.FOLLOWER, "an earlier folder", "a", "b", "c");
        assertThatThrownBy(() -> decide(fresh("c", 0), fresh("b", 0), later))
                .hasMessageContaining("its folder is empty");
    }

    @Test
    void onlyTheLeaderCanSayThatANameIsFree() {
        assertThat(decide(fresh("c", 0), settled("a", "one", MemberStatus.FOLLOWER, "", "a", "b")))
                .isInstanceOf(BootstrapRules.Wait.class);
        MemberStatus leader = settled("a", "one", MemberStatus.LEADER, "", "a", "b");
        assertThat(decide(fresh("c", 0), leader)).isEqualTo(new BootstrapRules.Join("one"));
        assertThatThrownBy(() -> decide(fresh("c", 5), leader)).hasMessageContaining("5 keys of its own");
    }

    @Test
    void theOddOneOutIsTheOneFromAnotherCluster() {
        MemberStatus a = settled("a", "one", MemberStatus.FOLLOWER, "");
        MemberStatus b = settled("b", "one", MemberStatus.FOLLOWER, "");
        MemberStatus c = settled("c", "two", MemberStatus.FOLLOWER, "");
        BootstrapRules.checkSameCluster(a, 3, answers(a, c).values());
        assertThatThrownBy(() ->
                        BootstrapRules.checkSameCluster(c, 3, answers(c, a, b).values()))
                .hasMessageContaining("belongs to another cluster");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a=h:1:2              | is not ID=HOST:PORT:HTTP_PORT:RAFT_PORT
            h:1:2:3              | is not ID=HOST
            a=h:1:2:3,           | is not ID=HOST
            a/b=h:1:2:3          | the ID in
            a=h:1:2:70000        | is not from 1 to 65535
            a=h:1:x:3            | is not from 1 to 65535
            a=h:1:2:3,a=g:1:2:3  | the ID a is given twice
            a=h:1:2:3,b=h:4:5:3  | h:3 is given twice
            """)
    void aMalformedListNamesItsFault(String list, String fault) {
        assertThatThrownBy(() -> MemberAddress.parseList(list)).hasMessageContaining(fault);
    }

    @Test
    void beyondLoopbackMembersNeedTls() {
        List<MemberAddress> listed = MemberAddress.parseList("a=127.0.0.1:1:2:3,b=192.0.2.1:1:2:3");
        assertThatThrownBy(() -> new ClusterOptions(
                        Path.of("unused"),
                        listed.get(0),
                        listed,
                        "127.0.0.1",
                        null,
                        false,
                        FeatureLevel.LATEST,
                        line -> {}))
                .hasMessageContainingAll("192.0.2.1", "--tls-ca", "--insecure");
    }

    private static BootstrapRules.Decision decide(MemberStatus self, MemberStatus... others) {
        return BootstrapRules.decide(self, LISTED, answers(self, others));
    }

    private static Map<String, Peers.Answer> answers(MemberStatus self, MemberStatus... others) {
        Map<String, Peers.Answer> answers = new HashMap<>();
        LISTED.forEach(member -> answers.put(member.raftAddress(), new Peers.Answer(null, "down")));
        answers.remove(self.address().raftAddress());
        List.of(others).forEach(other -> answers.put(other.address().raftAddress(), new Peers.Answer(other, "")));
        return answers;
    }

    public static MemberStatus fresh(String id, long keys) {
        return status(id, "", MemberStatus.STARTING, List.of(), Map.of(), keys);
    }

    private static MemberStatus settled(
            String id, String cluster, String role, String foundingFolderOfC, String... ids) {
        Map<String, String> members = new HashMap<>();
        List.of(ids).forEach(member -> members.put(member, address(member).raftAddress()));
        return status(id, cluster, role, List.of(new Founder(address("c"), foundingFolderOfC)), members, 0);
    }

    private static MemberStatus status(
            String id, String cluster, String role, List<Founder> founders, Map<String, String> members, long keys) {
        return new MemberStatus(
                address(id),
                "1",
                "folder of " + id,
                cluster,
                "list",
                founders,
                members,
                role,
                "",
                0,
                -1,
                0,
                keys,
                0,
                "",
                1,
                2,
                0);
    }

    private static MemberAddress address(String id) {
        return LISTED.get(id.charAt(0) - 'a');
    }
}
