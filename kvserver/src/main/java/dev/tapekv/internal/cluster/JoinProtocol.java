package dev.tapekv.internal.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.locks.LockSupport.parkNanos;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.membership.BootstrapRules;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.raft.OpenLogFile;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.raft.RaftLogRetention;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.cluster.snapshot.SnapshotFetcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Sees to it that this folder takes part only in its own cluster, and only with the data that it should have. */
final class JoinProtocol {
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(100);
    private static final long LISTENING_NANOS = MILLISECONDS.toNanos(1500);

    private final ClusterOptions options;
    private final MemberFile file;
    private final Replica replica;
    private final SnapshotFetcher fetcher;
    private final Peers peers;
    private final StatusMonitor monitor;
    private final Raft raft;
    private final RaftLogRetention retention;
    private String lastComplaint = "";

    JoinProtocol(
            ClusterOptions options,
            MemberFile file,
            Replica replica,
            SnapshotFetcher fetcher,
            Peers peers,
            StatusMonitor monitor,
            Raft raft,
            RaftLogRetention retention) {
        this.options = options;
        this.file = file;
        this.replica = replica;
        this.fetcher = fetcher;
        this.peers = peers;
        this.monitor = monitor;
        this.raft = raft;
        this.retention = retention;
    }

    /** Before Ratis starts. */
    void prepare(BooleanSupplier stopped) throws IOException {
        if (!file.isSettled()) {
            // A folder with data is left as it is until it founds a cluster, so that it still opens alone.
            if (monitor.look().keys() == 0) {
                file.save();
            }
            return;
        }
        BootstrapRules.checkSameCluster(
                monitor.look(),
                options.listed().size(),
                peers.describe(listedAddresses()).values());
        replica.load();
        recoverLog();
        long neededIndex = file.snapshot().index();
        while (neededIndex >= 0 && !replica.covers(neededIndex) && !stopped.getAsBoolean()) {
            monitor.noteWhileStarting("the store is older than this member's log, so another member's copy is needed");
            if (!fetcher.tryFetch(neededIndex, "")) {
                parkNanos(10 * RETRY_NANOS);
            }
        }
    }

    private void recoverLog() throws IOException {
        ReplicaState state = replica.state();
        OpenLogFile open;
        try {
            open = OpenLogFile.read(file.logFolder(), state == null ? -1 : state.appliedIndex());
        } catch (DamagedDataException e) {
            throw damagedLog(e.getMessage());
        }
        if (open != null && open.isTorn()) {
            cutOffTornTail(open, state);
        }
        // As after a crash during a copy. Ratis drops the closed files before a snapshot, but would append to this one.
        if (open != null && open.nextIndex() <= file.snapshot().index()) {
            file.logFolder().delete(open.name());
            file.logFolder().forceFolder();
        }
    }

    private void cutOffTornTail(OpenLogFile open, @Nullable ReplicaState state) throws IOException {
        if (state != null && open.nextIndex() == state.appliedIndex()) {
            // It was whole once, and so the store must stand in for it.
            if (!replica.covers(open.nextIndex())) {
                throw damagedLog("its last entry is lost");
            }
            retention.saveSnapshot(state.resumeAfter());
        }
        open.cutOffTornTail(file.logFolder());
        options.log().accept("cut the cluster's log off at entry " + open.nextIndex() + ", which was half written");
    }

    DamagedDataException damagedLog(@Nullable String detail) {
        return new DamagedDataException("this member's copy of the cluster's log is damaged (" + detail
                + "); check the disk, and " + options.self().howToReplace());
    }

    /** Returns once the folder is part of a cluster. */
    void settle(BooleanSupplier stopped) throws IOException {
        if (options.listed().size() == 1 && monitor.look().keys() == 0) {
            listenForAnOlderCluster();
        }
        while (!file.isSettled() && !stopped.getAsBoolean()) {
            BootstrapRules.Decision decision = BootstrapRules.decide(monitor.look(), options.listed(), askAround());
            if (decision instanceof BootstrapRules.Found found) {
                replica.begin(found.level());
                file.settle(found.clusterId(), found.founders());
            } else if (decision instanceof BootstrapRules.Join join) {
                replica.begin(null);
                file.settle(join.clusterId(), List.of());
            } else if (decision instanceof BootstrapRules.Follow follow) {
                peers.speakFor(follow.clusterId());
                if (fetcher.tryFetch(RaftPosition.START.index(), follow.sourceAddress())) {
                    file.settle(follow.clusterId(), follow.founders());
                }
            } else if (decision instanceof BootstrapRules.Wait wait) {
                monitor.noteWhileStarting(wait.why());
            }
            parkNanos(file.isSettled() ? 0 : RETRY_NANOS);
        }
        peers.speakFor(file.clusterId());
    }

    /** A first member that has lost its disk has nobody to ask, if its list is still that of its first day. */
    private void listenForAnOlderCluster() {
        for (long waited = 0; waited < LISTENING_NANOS; waited += RETRY_NANOS) {
            parkNanos(RETRY_NANOS);
            if (raft.hasBeenCalled()) {
                throw new TapeKvException(
                        "a cluster counts on a member at this address, but the folder is empty or new;"
                                + " check --data, or list all members in --cluster, and "
                                + options.self().howToReplace());
            }
        }
    }

    /** Ratis keeps a folder from another cluster out, but says nothing that an operator could act on. */
    void checkWhileAlone() {
        MemberStatus self = monitor.look();
        if ((!self.leader().isEmpty() && self.members().size() > 1)
                || self.role().equals(MemberStatus.JOINING)) {
            lastComplaint = "";
            return;
        }
        Map<String, Peers.Answer> answers = peers.describe(listedAddresses());
        BootstrapRules.checkSameCluster(self, options.listed().size(), answers.values());
        List<String> complaints = new ArrayList<>();
        answers.forEach((address, answer) -> {
            MemberStatus other = answer.status();
            if (other == null) {
                complaints.add(address + " (" + answer.failure() + ")");
            } else if (other.isSettled() && !other.clusterId().equals(self.clusterId())) {
                complaints.add(address + " (its folder belongs to another cluster)");
            }
        });
        String complaint = String.join(", ", complaints);
        if (self.leader().isEmpty() && !complaint.isEmpty() && !complaint.equals(lastComplaint)) {
            options.log().accept("out of reach: " + complaint);
        }
        lastComplaint = complaint;
    }

    /** The listed members, and the leader that they name, which the list may be too old to have. */
    private Map<String, Peers.Answer> askAround() {
        Map<String, Peers.Answer> answers = new HashMap<>(peers.describe(listedAddresses()));
        for (Peers.Answer answer : List.copyOf(answers.values())) {
            MemberStatus other = answer.status();
            String leader = other == null ? null : other.members().get(other.leader());
            if (leader != null
                    && !answers.containsKey(leader)
                    && !leader.equals(options.self().raftAddress())) {
                answers.putAll(peers.describe(List.of(leader)));
            }
        }
        return answers;
    }

    private List<String> listedAddresses() {
        return options.others().stream().map(MemberAddress::raftAddress).toList();
    }
}
