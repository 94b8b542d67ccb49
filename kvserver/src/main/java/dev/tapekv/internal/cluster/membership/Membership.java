package dev.tapekv.internal.cluster.membership;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.concurrent.locks.LockSupport.parkNanos;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.lead.RoundLog;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.compat.FeatureLevel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Adds and removes members, one at a time, and raises the feature level to what they all know. Every method blocks. */
public final class Membership {
    private static final long NEWCOMER_PATIENCE_NANOS = SECONDS.toNanos(15);
    private static final long LEADER_PATIENCE_NANOS = SECONDS.toNanos(5);
    private static final String ASK_THE_LEADER = "it is not the leader";

    private final ClusterOptions options;
    private final MemberFile file;
    private final Raft raft;
    private final Peers peers;
    private final Replica replica;
    private final RoundLog rounds;
    private final Lock changing = new ReentrantLock();

    public Membership(
            ClusterOptions options, MemberFile file, Raft raft, Peers peers, Replica replica, RoundLog rounds) {
        this.options = options;
        this.file = file;
        this.raft = raft;
        this.peers = peers;
        this.replica = replica;
        this.rounds = rounds;
    }

    /** On any member. */
    void askLeader(Rpc change, String argument) {
        long startNanos = System.nanoTime();
        do {
            String leader = raft.members().get(raft.leader());
            try {
                if (leader != null) {
                    peers.await(leader, change, new ByteWriter().text(argument));
                    return;
                }
            } catch (RefusedException leaderHasChanged) {
                // Ask the next one.
            }
            parkNanos(MILLISECONDS.toNanos(100));
        } while (System.nanoTime() - startNanos < LEADER_PATIENCE_NANOS);
        throw new TapeKvException("the members cannot be changed without a leader, which takes a majority");
    }

    /** On the leader. Returns once the new member has caught up and votes. */
    public void add(MemberAddress newcomer) {
        change(() -> {
            options.checkMayTalkTo(newcomer);
            Map<String, String> before = raft.members();
            before.forEach((id, address) -> {
                if (id.equals(newcomer.id()) || address.equals(newcomer.raftAddress())) {
                    throw new TapeKvException(id + " at " + address + " is a member already");
                }
            });
            awaitNewcomer(newcomer);
            Map<String, String> after = new TreeMap<>(before);
            after.put(newcomer.id(), newcomer.raftAddress());
            raft.changeMembers(before, after);
        });
    }

    /** On the leader. */
    public void remove(String id) {
        change(() -> {
            Map<String, String> before = raft.members();
            Map<String, String> after = new TreeMap<>(before);
            if (after.remove(id) == null) {
                throw new TapeKvException(
                        "there is no member '" + id + "'; the members are " + String.join(", ", before.keySet()));
            }
            if (after.isEmpty()) {
                throw new TapeKvException(id + " is the last member");
            }
            List<String> serving = serving(after);
            if (serving.size() <= after.size() / 2) {
                throw new TapeKvException("without " + id + " only " + serving.size() + " of " + after.size()
                        + " members would be serving, which is no majority; remove a member that is down first");
            }
            if (id.equals(options.self().id()) && raft.handOver(serving.get(0))) {
                throw new RefusedException(ASK_THE_LEADER);
            }
            raft.changeMembers(before, after);
        });
    }

    /**
     * Does nothing except on the leader, once every member says that it knows a higher level. A member that goes back on
     * its word stops at the entry, which it cannot read.
     */
    public void changeOverIfAllCan() {
        if (!raft.isReadyLeader() || replica.level().includes(options.knownLevel())) {
            return;
        }
        Map<String, String> asked = raft.members();
        Map<String, String> others = withoutSelf(asked);
        List<MemberStatus> answered = statuses(others);
        if (answered.size() < others.size()) {
            return;
        }
        FeatureLevel common = MemberStatus.commonLevel(options.knownLevel().number(), answered);
        if (!replica.level().includes(common) && changing.tryLock()) {
            try {
                if (asked.equals(raft.members())) {
                    rounds.changeOver(common)
                            .orTimeout(LEADER_PATIENCE_NANOS, NANOSECONDS)
                            .join();
                }
            } catch (RefusedException | CompletionException notLeading) {
                // Whoever leads in the next round asks again.
            } finally {
                changing.unlock();
            }
        }
    }

    /** Lets another member lead, so that a planned stop costs no election. */
    public void resign() {
        if (raft.isReadyLeader()) {
            serving(withoutSelf(raft.members())).stream().findFirst().ifPresent(raft::handOver);
        }
    }

    private Map<String, String> withoutSelf(Map<String, String> members) {
        Map<String, String> others = new TreeMap<>(members);
        others.remove(options.self().id());
        return others;
    }

    private void change(Runnable work) {
        if (!raft.isReadyLeader()) {
            throw new RefusedException(ASK_THE_LEADER);
        }
        if (!changing.tryLock()) {
            throw new TapeKvException("another change of the members is under way");
        }
        try {
            work.run();
        } finally {
            changing.unlock();
        }
    }

    private List<String> serving(Map<String, String> members) {
        return statuses(members).stream()
                .filter(member -> member.refusal().isEmpty())
                .map(MemberStatus::id)
                .toList();
    }

    /** Of those that answer, as members of this cluster. */
    private List<MemberStatus> statuses(Map<String, String> members) {
        return Peers.Answer.statuses(peers.describe(members.values()).values()).stream()
                .filter(member -> member.clusterId().equals(file.clusterId()))
                .toList();
    }

    /** It may have been started only a moment ago. */
    private void awaitNewcomer(MemberAddress newcomer) {
        long startNanos = System.nanoTime();
        for (String obstacle; (obstacle = obstacleTo(newcomer)) != null; parkNanos(MILLISECONDS.toNanos(200))) {
            if (System.nanoTime() - startNanos > NEWCOMER_PATIENCE_NANOS) {
                throw new TapeKvException(
                        newcomer.id() + " at " + newcomer.raftAddress() + " cannot be added: " + obstacle
                                + "; start it first, with an empty folder and a --cluster that lists it and the members");
            }
        }
    }

    private @Nullable String obstacleTo(MemberAddress newcomer) {
        String address = newcomer.raftAddress();
        Peers.Answer answer = requireNonNull(peers.describe(List.of(address)).get(address));
        MemberStatus status = answer.status();
        if (status == null) {
            return answer.failure();
        }
        if (!status.address().equals(newcomer)) {
            throw new TapeKvException(
                    "the server at " + address + " runs as " + status.address() + ", not as " + newcomer);
        }
        if (status.isSettled() && !status.clusterId().equals(file.clusterId())) {
            throw new TapeKvException(newcomer.id() + " belongs to another cluster; start it with an empty folder and a"
                    + " --cluster that lists it and the members");
        }
        if (status.knownLevel() < replica.level().number()) {
            throw new TapeKvException(newcomer.id() + " knows feature level " + status.knownLevel()
                    + ", and the cluster is at " + replica.level().number() + "; upgrade it first");
        }
        return status.role().equals(MemberStatus.STARTING) ? status.refusal() : null;
    }
}
