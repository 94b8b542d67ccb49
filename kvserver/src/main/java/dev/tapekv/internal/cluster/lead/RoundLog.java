package dev.tapekv.internal.cluster.lead;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.RoundHeader;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Hands the leader's entries to Ratis, and tells the other members when they are committed. Any thread may call. */
public final class RoundLog implements Sequencer.Log {
    /** Below Ratis's limit, and above the size at which a round is full. */
    private static final int MAX_FRAGMENT_BYTES = 3 << 19;

    /** Long enough for a client that writes in a loop to come back, and save the message. */
    private static final long ANNOUNCE_AFTER_MILLIS = 2;

    private final String self;
    private final Raft raft;
    private final Peers peers;
    private final Store store;
    private final Replica replica;
    private final Executor sender;
    private final Executor soon;
    private final ClockQuorum clocks;
    private final AtomicReference<@Nullable RaftPosition> unannounced = new AtomicReference<>();

    /** @param sender takes the calls that may block off the actor */
    public RoundLog(ClusterOptions options, Raft raft, Peers peers, Store store, Replica replica, Executor sender) {
        this.self = options.self().id();
        this.raft = raft;
        this.peers = peers;
        this.store = store;
        this.replica = replica;
        this.sender = sender;
        soon = CompletableFuture.delayedExecutor(ANNOUNCE_AFTER_MILLIS, MILLISECONDS, Runnable::run);
        clocks = new ClockQuorum(System::currentTimeMillis, this::askClocks, options.log());
    }

    @Override
    public boolean isLeading() {
        return raft.isReadyLeader();
    }

    @Override
    public boolean hasOtherMembers() {
        return raft.members().size() > 1;
    }

    @Override
    public CompletableFuture<?> append(RoundHeader header, BatchId id, byte[] round) {
        unannounced.set(null); // The entry brings the news.
        return appendFrom(0, header, id, round);
    }

    /** One fragment after another, since Ratis keeps on the heap all that it has yet to commit. */
    private CompletableFuture<Void> appendFrom(int offset, RoundHeader header, BatchId id, byte[] round) {
        BatchFragment fragment = BatchFragment.of(id, round, offset, MAX_FRAGMENT_BYTES);
        CompletableFuture<Void> appended = CompletableFuture.completedFuture(fragment)
                .thenComposeAsync(next -> raft.append(header.encode(), next.encode()), sender);
        return fragment.isLast()
                ? appended
                : appended.thenCompose(done -> appendFrom(fragment.end(), header, id, round));
    }

    /** Completes once this member has applied the entry. It may block briefly. */
    public CompletableFuture<Void> changeOver(FeatureLevel level) {
        return appendAlone(level, RoundHeader.TimeChange.NONE);
    }

    private CompletableFuture<Void> appendAlone(FeatureLevel level, RoundHeader.TimeChange change) {
        if (!raft.isReadyLeader()) {
            throw new RefusedException("it is not the leader");
        }
        RoundHeader header = new RoundHeader(level, System.currentTimeMillis(), RaftPosition.START.index(), 0, change);
        return raft.append(header.encode(), new byte[0]).thenRun(() -> announce(raft.committed()));
    }

    /** The time is set back only once this store is ready, so that the others have swept in the background too. */
    @Override
    public CompletableFuture<?> correctTime() {
        return CompletableFuture.completedFuture(requireNonNull(replica.state()))
                .thenComposeAsync(
                        state -> clocks.confirmsAhead(state.timeMillis())
                                ? appendAlone(state.level(), timeChange())
                                : CompletableFuture.completedFuture(null),
                        sender);
    }

    private RoundHeader.TimeChange timeChange() {
        return store.prepareToSetTimeBack() ? RoundHeader.TimeChange.SET_BACK : RoundHeader.TimeChange.PREPARE;
    }

    /** Clocks are put right, and members come back, while the cluster's time stands still. */
    public void compareClocks() {
        ReplicaState state = replica.state();
        if (state != null
                && state.replicatesEffects()
                && !raft.leader().isEmpty()
                && clocks.reconsider(state.timeMillis())
                && raft.isReadyLeader()) {
            var unused = correctTime();
        }
    }

    private List<Long> askClocks() {
        return peers.describe(raft.members().values()).values().stream()
                .map(answer -> answer.status() == null ? 0 : answer.status().clockMillis())
                .toList();
    }

    /** Ratis would tell them only with the next entry or heartbeat, and subscribers and blocked clients would wait. */
    @Override
    public void announce(RaftPosition committed) {
        unannounced.set(committed);
        soon.execute(() -> announceIfStill(committed));
    }

    private void announceIfStill(RaftPosition seen) {
        if (!unannounced.compareAndSet(seen, null)) {
            return;
        }
        ByteWriter out = new ByteWriter();
        seen.writeTo(out);
        raft.members().forEach((member, address) -> {
            if (!member.equals(self)) {
                var unused = peers.call(address, Rpc.COMMITTED, out.toBytes());
            }
        });
    }
}
