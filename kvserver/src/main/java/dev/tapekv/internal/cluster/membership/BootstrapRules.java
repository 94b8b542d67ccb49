package dev.tapekv.internal.cluster.membership;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile.Founder;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.compat.FeatureLevel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a folder that is not yet part of a cluster should do, given what the others say.
 *
 * <p>Raft is safe only if no member forgets what it has promised, and an empty folder cannot know whether it replaces
 * one that had. So a cluster is founded only when every listed member is there and new, and its founder notes which
 * folder each of them had. Any other empty folder may join only under a name that the leader does not count on.
 */
public final class BootstrapRules {
    public sealed interface Decision {}

    public record Wait(String why) implements Decision {}

    /** This store's contents become the cluster's. */
    public record Found(String clusterId, List<Founder> founders, FeatureLevel level) implements Decision {}

    /** Another member has founded the cluster with this folder in it. */
    public record Follow(String clusterId, List<Founder> founders, String sourceAddress) implements Decision {}

    /** The cluster exists, and this member waits to be added. */
    public record Join(String clusterId) implements Decision {}

    private BootstrapRules() {}

    /**
     * Decides from the answers, which are by Raft address.
     * @throws TapeKvException if this folder must not take part
     */
    public static Decision decide(MemberStatus self, List<MemberAddress> listed, Map<String, Peers.Answer> answers) {
        List<MemberStatus> others = Peers.Answer.statuses(answers.values());
        List<MemberStatus> settled =
                others.stream().filter(MemberStatus::isSettled).toList();
        if (settled.isEmpty()) {
            return amongNewMembers(self, listed, answers);
        }
        if (self.keys() > 0 && settled.stream().noneMatch(other -> namesFolder(other, self))) {
            throw new TapeKvException("the folder holds " + self.keys() + " keys of its own, and member "
                    + settled.get(0).id() + " is in a cluster already; a member joins with an empty folder");
        }
        for (MemberStatus other : settled) {
            if (namesFolder(other, self)) {
                return new Follow(
                        other.clusterId(), other.founders(), other.address().raftAddress());
            }
        }
        if (settled.stream().map(MemberStatus::clusterId).distinct().count() > 1) {
            return new Wait("the members in --cluster belong to different clusters");
        }
        Optional<MemberStatus> leader =
                settled.stream().filter(MemberStatus::isLeader).findFirst();
        if (leader.map(Stream::of)
                .orElseGet(settled::stream)
                .anyMatch(other -> other.members().containsKey(self.id()))) {
            throw new TapeKvException("member " + self.id() + " is part of the cluster, but its folder is empty or new,"
                    + " and it must not vote without what it had; check --data, or "
                    + self.address().howToReplace());
        }
        return leader.isPresent() ? new Join(leader.get().clusterId()) : new Wait("the cluster has no leader to ask");
    }

    /** Throws if most of the listed members are in one cluster, and this folder is from another */
    public static void checkSameCluster(MemberStatus self, int listedCount, Collection<Peers.Answer> answers) {
        Map<String, Long> counts = Peers.Answer.statuses(answers).stream()
                .filter(MemberStatus::isSettled)
                .collect(groupingBy(MemberStatus::clusterId, counting()));
        counts.forEach((clusterId, count) -> {
            if (!clusterId.equals(self.clusterId()) && count > listedCount / 2) {
                throw new TapeKvException("the folder belongs to another cluster (" + self.clusterId()
                        + ") than the other members (" + clusterId + "); check --data");
            }
        });
    }

    private static Decision amongNewMembers(
            MemberStatus self, List<MemberAddress> listed, Map<String, Peers.Answer> answers) {
        List<MemberStatus> all = new ArrayList<>();
        List<String> obstacles = new ArrayList<>();
        for (MemberAddress member : listed) {
            Peers.Answer answer = answers.getOrDefault(member.raftAddress(), new Peers.Answer(self, ""));
            MemberStatus other = answer.status();
            if (other == null) {
                obstacles.add(member.id() + " at " + member.raftAddress() + " (" + answer.failure() + ")");
            } else if (!other.address().equals(member) || !other.listed().equals(self.listed())) {
                obstacles.add(member.id() + " (it runs as " + other.id() + " with --cluster " + other.listed() + ")");
            } else {
                all.add(other);
            }
        }
        if (!obstacles.isEmpty()) {
            return new Wait("a new cluster needs all of its members; waiting for " + String.join(", ", obstacles));
        }
        List<String> withData = all.stream()
                .filter(member -> member.keys() > 0)
                .map(MemberStatus::id)
                .toList();
        if (withData.size() > 1) {
            return new Wait("members " + String.join(" and ", withData) + " each hold data of their own, and only one"
                    + " may bring any into a new cluster; give the others empty folders");
        }
        String founder = withData.isEmpty() ? listed.get(0).id() : withData.get(0);
        if (!founder.equals(self.id())) {
            return new Wait("waiting for " + founder + " to found the cluster");
        }
        return new Found(
                UUID.randomUUID().toString(),
                all.stream()
                        .map(member -> new Founder(member.address(), member.folderId()))
                        .toList(),
                MemberStatus.commonLevel(self.knownLevel(), all));
    }

    private static boolean namesFolder(MemberStatus other, MemberStatus self) {
        return other.founders().contains(new Founder(self.address(), self.folderId()));
    }
}
