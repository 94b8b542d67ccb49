package dev.tapekv.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.locks.LockSupport.parkNanos;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.raft.RaftLogRetention;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.cluster.snapshot.SnapshotFetcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle.State;
import org.jspecify.annotations.Nullable;

/**
 * Ratis's state machine. It never passes over an entry that others can apply: it waits until it can, or until another
 * member's copy of the store has made that needless. A snapshot is no files, only a position that the store has made
 * durable.
 */
final class RaftStateMachine extends BaseStateMachine {
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(500);
    private static final int MAX_HEAP_FAILURES = 2;
    private static final byte[] RATIS_OWN_ENTRY = {};

    private final Replica replica;
    private final SnapshotFetcher fetcher;
    private final MemberFile file;
    private final RaftLogRetention retention;
    private final Supplier<List<Peers.Answer>> members;
    private final Executor background;
    private final Consumer<String> log;
    private final Consumer<String> stopMember;
    private volatile RaftPosition snapshot = RaftPosition.START;
    private volatile RaftPosition installed = RaftPosition.START;
    private volatile String trouble = "";
    private volatile long givenUpIndex;
    private volatile boolean stopping;

    RaftStateMachine(
            Replica replica,
            SnapshotFetcher fetcher,
            MemberFile file,
            RaftLogRetention retention,
            Supplier<List<Peers.Answer>> members,
            Executor background,
            Consumer<String> log,
            Consumer<String> stopMember) {
        this.replica = replica;
        this.fetcher = fetcher;
        this.file = file;
        this.retention = retention;
        this.members = members;
        this.background = background;
        this.log = log;
        this.stopMember = stopMember;
    }

    /** Why the log is not being applied; empty if it is. */
    String trouble() {
        return trouble;
    }

    /** 0, which is never a write, for none. */
    long givenUpIndex() {
        return givenUpIndex;
    }

    /** The entries from now on are left for the next start. */
    void stopApplying() {
        stopping = true;
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        snapshot = file.snapshot();
        reinitialize();
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto entry = transaction.getLogEntry();
        byte[] bytes = entry.getStateMachineLogEntry().getLogData().toByteArray();
        if (bytes.length > 0) {
            apply(new RaftPosition(entry.getTerm(), entry.getIndex()), bytes);
        }
        setLastAppliedTermIndex(TermIndex.valueOf(entry));
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        apply(new RaftPosition(term, index), RATIS_OWN_ENTRY);
        setLastAppliedTermIndex(TermIndex.valueOf(term, index));
    }

    private void apply(RaftPosition position, byte[] entry) {
        Replica.Step step = null;
        int heapFailures = 0;
        while (!stopping && !replica.covers(position.index())) {
            try {
                if (step != null && heapFailures >= MAX_HEAP_FAILURES) {
                    if (settleWithOthers(step)) {
                        break;
                    }
                    continue;
                }
                step = step == null ? replica.prepare(position, entry) : step;
                if (step != null) {
                    replica.apply(step);
                }
                break;
            } catch (RuntimeException | OutOfMemoryError e) {
                Throwable failure = Futures.unwrap(e);
                heapFailures +=
                        failure instanceof OutOfMemoryError || failure.getCause() instanceof OutOfMemoryError ? 1 : 0;
                recover(position, failure);
            }
        }
        ReplicaState state = replica.state();
        if (state != null) {
            retention.applied(state.resumeAfter(), entry.length);
        }
        if (!trouble.isEmpty() && !stopping) {
            trouble = "";
            log.accept("this member applies the cluster's log again");
        }
    }

    /**
     * A write that exhausts every heap must not halt the cluster for good. It is dropped once all members have promised
     * not to try it again, for then none has applied it, and its client was told that the outcome is unknown.
     */
    private boolean settleWithOthers(Replica.Step step) {
        long index = step.position().index();
        givenUpIndex = index;
        List<Peers.Answer> all = members.get();
        if (all.stream()
                .allMatch(member -> member.status() != null && member.status().givenUpIndex() == index)) {
            replica.applyAsEmpty(step);
            log.accept("no member has the heap for entry " + index + ", so its writes are dropped");
            return true;
        }
        if (!fetcher.tryFetch(index, "")) {
            parkNanos(RETRY_NANOS);
        }
        return false;
    }

    private void recover(RaftPosition position, Throwable failure) {
        String cause = failure instanceof TapeKvException ? failure.getMessage() : failure.toString();
        if (trouble.isEmpty()) {
            log.accept("this member serves nothing until it can apply entry " + position.index() + ": " + cause);
        }
        trouble = "this member cannot apply the cluster's log: " + cause;
        if (!(failure instanceof DamagedDataException && fetcher.tryFetch(position.index(), ""))) {
            parkNanos(RETRY_NANOS);
        }
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        RaftPosition latest = snapshot;
        return latest.equals(RaftPosition.START) ? null : new FileListSnapshotInfo(List.of(), latest.toTermIndex());
    }

    /** Ratis asks after every entry, and drops its log up to the answer. */
    @Override
    public synchronized long takeSnapshot() {
        RaftPosition durable = file.snapshot();
        if (!durable.isAfter(snapshot)
                || durable.index() > getLastAppliedTermIndex().getIndex()) {
            return RaftLog.INVALID_LOG_INDEX;
        }
        snapshot = durable;
        return durable.index();
    }

    /** The leader no longer has the entries that this member needs, or is about to add it. */
    @Override
    public CompletableFuture<TermIndex> notifyInstallSnapshotFromLeader(RoleInfoProto role, TermIndex leadersFirst) {
        String leader = role.getFollowerInfo().getLeaderInfo().getId().getAddress();
        return CompletableFuture.supplyAsync(() -> install(leadersFirst.getIndex() - 1, leader), background);
    }

    private TermIndex install(long leaderDroppedIndex, String leaderAddress) {
        try {
            // Ratis cannot install a snapshot that is behind the log that it has.
            long lastOwnIndex =
                    getServer().join().getDivision(getGroupId()).getRaftLog().getNextIndex() - 1;
            if (!fetcher.tryFetchSparing(Math.max(0, Math.max(leaderDroppedIndex, lastOwnIndex)), leaderAddress)) {
                parkNanos(RETRY_NANOS);
                throw new TapeKvException("no member has given a copy of the store yet");
            }
            installed = requireNonNull(replica.state()).resumeAfter();
            retention.saveSnapshot(installed);
            return installed.toTermIndex();
        } catch (IOException e) {
            throw new TapeKvException("cannot install a snapshot: " + e.getMessage(), e);
        }
    }

    /** Ratis pauses the state machine when it adopts what {@link #install} returned. */
    @Override
    public synchronized void pause() {
        snapshot = installed;
        getLifeCycle().transition(State.PAUSING);
        getLifeCycle().transition(State.PAUSED);
    }

    @Override
    public synchronized void reinitialize() {
        if (!snapshot.equals(RaftPosition.START)) {
            setLastAppliedTermIndex(snapshot.toTermIndex());
        }
        getLifeCycle().transition(State.STARTING);
        getLifeCycle().transition(State.RUNNING);
    }

    /** Comes before this member sends or takes an entry of the new term. */
    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        try {
            file.forceLogFolder();
        } catch (UncheckedIOException e) {
            notifyLogFailed(e, null);
        }
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        stopMember.accept("cannot write the cluster's log: " + cause.getMessage());
    }
}
