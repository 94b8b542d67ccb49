package dev.tapekv.internal.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.cluster.snapshot.SnapshotFetcher;
import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.metrics.Report;
import dev.tapekv.internal.store.Store;
import java.util.Collections;
import java.util.Map;

/** Works out this member's {@link MemberStatus}, and tells the operator when it changes. */
final class StatusMonitor {
    /** Requests sit out an election, but do not wait for a majority to come back. */
    private static final long ELECTION_PATIENCE_NANOS = SECONDS.toNanos(2);

    private static final long MAX_SERVING_LAG_ENTRIES = 1000;
    static final String NO_LEADER = "there is no leader, which takes a majority of the members";

    private final ClusterOptions options;
    private final String listed;
    private final MemberFile file;
    private final Store store;
    private final Replica replica;
    private final Raft raft;
    private final RaftStateMachine stateMachine;
    private final SnapshotFetcher fetcher;
    private long leaderSeenNanos = System.nanoTime() - ELECTION_PATIENCE_NANOS;
    private boolean stopping;
    private String announced = "";
    private volatile String startingNote = "this member is starting";
    private volatile MemberStatus status;

    StatusMonitor(
            ClusterOptions options,
            MemberFile file,
            Store store,
            Replica replica,
            Raft raft,
            RaftStateMachine stateMachine,
            SnapshotFetcher fetcher) {
        this.options = options;
        this.listed = options.listed().stream().map(MemberAddress::toString).collect(joining(","));
        this.file = file;
        this.store = store;
        this.replica = replica;
        this.raft = raft;
        this.stateMachine = stateMachine;
        this.fetcher = fetcher;
        status = observe();
    }

    /** As of the last {@link #look}. Any thread may call. */
    MemberStatus status() {
        return status;
    }

    /** Says why this member has yet to take part. */
    void noteWhileStarting(String note) {
        if (!note.equals(startingNote)) {
            startingNote = note;
            options.log().accept(note);
            look();
        }
    }

    synchronized void noteStopping() {
        stopping = true;
        status = observe();
    }

    synchronized MemberStatus look() {
        status = observe();
        String news = newsOf(status);
        if (!news.isEmpty() && !news.equals(announced)) {
            announced = news;
            options.log().accept(news);
        }
        return status;
    }

    private MemberStatus observe() {
        String role = raft.role();
        String leader = raft.leader();
        if (!leader.isEmpty()) {
            leaderSeenNanos = System.nanoTime();
        }
        long appliedIndex = raft.appliedIndex();
        long committedIndex = raft.commitIndexes().values().stream().reduce(appliedIndex, Math::max);
        long lagEntries = committedIndex - appliedIndex;
        return new MemberStatus(
                options.self(),
                Version.TAPEKV,
                file.folderId(),
                file.clusterId(),
                listed,
                file.founders(),
                raft.members(),
                role,
                leader,
                raft.term(),
                appliedIndex,
                lagEntries,
                store.stats().keys(),
                stateMachine.givenUpIndex(),
                refusal(role, lagEntries),
                replica.level().number(),
                options.knownLevel().number(),
                System.currentTimeMillis());
    }

    private String refusal(String role, long lagEntries) {
        if (stopping) {
            return "this member is stopping";
        }
        if (fetcher.isCopying()) {
            return "this member is copying the store from another";
        }
        if (role.equals(MemberStatus.STARTING)) {
            return startingNote;
        }
        if (role.equals(MemberStatus.JOINING)) {
            return "this member waits to be added: run 'tapekv cluster add " + options.self() + "'";
        }
        if (!stateMachine.trouble().isEmpty()) {
            return stateMachine.trouble();
        }
        if (System.nanoTime() - leaderSeenNanos >= ELECTION_PATIENCE_NANOS) {
            return NO_LEADER;
        }
        return lagEntries > MAX_SERVING_LAG_ENTRIES ? "this member is catching up" : "";
    }

    private static String newsOf(MemberStatus now) {
        if (now.refusal().equals(NO_LEADER)
                || (now.role().equals(MemberStatus.JOINING) && now.leader().isEmpty())) {
            return now.refusal();
        }
        if (now.leader().isEmpty() || now.role().equals(MemberStatus.JOINING)) {
            return "";
        }
        return now.leader() + " leads in term " + now.term() + "; the members are "
                + String.join(", ", now.members().keySet()) + "; the cluster is at feature level " + now.level();
    }

    void describe(Report report) {
        MemberStatus now = status;
        for (String role : MemberStatus.ROLES) {
            report.labelled("role", role)
                    .gauge("cluster_role", "1 for this member's role.", role.equals(now.role()) ? 1 : 0);
        }
        report.gauge(
                "cluster_serving",
                "1 if this member takes requests.",
                now.refusal().isEmpty() ? 1 : 0);
        report.gauge("cluster_members", "Members of the cluster.", now.members().size());
        report.gauge("cluster_feature_level", "The feature level that this member's store is at.", now.level());
        report.gauge("cluster_term", "Raft's term, which every election raises.", now.term());
        report.gauge("cluster_applied_index", "The last entry that this member has applied.", now.appliedIndex());
        report.gauge("cluster_lag_entries", "Committed entries that this member has yet to apply.", now.lagEntries());
        report.counter(
                "cluster_copies_total", "Times that this member has copied another's store.", fetcher.fetchedCount());
        Map<String, Long> commitIndexes = now.isLeader() ? raft.commitIndexes() : Map.of();
        commitIndexes.forEach((member, index) -> report.labelled("member", member)
                .gauge(
                        "cluster_member_lag_entries",
                        "On the leader: committed entries that a member has yet to confirm.",
                        Collections.max(commitIndexes.values()) - index));
    }
}
