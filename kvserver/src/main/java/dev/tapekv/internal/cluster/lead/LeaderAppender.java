package dev.tapekv.internal.cluster.lead;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.FragmentAssembler;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.format1.CommandHeader;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings batches to the leader, and there, to where the cluster's level wants them. Any thread may call. */
public final class LeaderAppender {
    private static final byte[] NO_BYTES = {};

    private final String self;
    private final Raft raft;
    private final Peers peers;
    private final StoreActor actor;
    private final FolderTree disk;
    private final Replica replica;
    private final Executor sender;

    /** For the batches that come in fragments. Only the actor uses it. */
    private final FragmentAssembler incoming = new FragmentAssembler();

    private volatile @Nullable Sequencer sequencer;
    private volatile long maxPutBytes;

    /** @param sender takes the calls that may block off the actor */
    public LeaderAppender(
            ClusterOptions options, Raft raft, Peers peers, StoreActor actor, Replica replica, Executor sender) {
        this.self = options.self().id();
        this.raft = raft;
        this.peers = peers;
        this.actor = actor;
        this.disk = options.disk();
        this.replica = replica;
        this.sender = sender;
    }

    /** Once the server has its commands, and before the first request. */
    public void attach(Sequencer rounds) {
        sequencer = rounds;
    }

    /** Whether a batch of this member's would go straight to its own {@link Sequencer}. */
    public boolean executesHere() {
        return replica.replicatesEffects() && raft.leader().equals(self);
    }

    /** As {@link Proposer.Log#append}. Only for the actor, which it never blocks. */
    public CompletableFuture<Integer> send(BatchFragment fragment) {
        if (executesHere()) {
            return take(fragment).thenApply(Receipt::nextOffset);
        }
        String leader = raft.leader();
        if (leader.equals(self)) {
            return CompletableFuture.completedFuture(fragment)
                    .thenComposeAsync(next -> appendCommands(next.encode()), sender)
                    .thenApply(applied -> Proposer.IN_THE_LOG);
        }
        String address = raft.members().get(leader);
        if (address == null) {
            return CompletableFuture.failedFuture(new RefusedException("there is no leader"));
        }
        return peers.call(address, Rpc.APPEND, fragment.encode()).thenApply(reply -> {
            Receipt receipt = Receipt.decode(reply);
            raft.noteCommitted(receipt.committed);
            return receipt.nextOffset;
        });
    }

    /** On the leader, for {@link Rpc#APPEND}. */
    public CompletableFuture<byte[]> receive(byte[] encoded) {
        if (replica.replicatesEffects()) {
            return CompletableFuture.completedFuture(BatchFragment.readFrom(new ByteReader(encoded)))
                    .thenComposeAsync(this::take, actor)
                    .thenApply(Receipt::encode);
        }
        // A follower of the first release learns that its entry is committed only with the next one.
        return CompletableFuture.completedFuture(encoded)
                .thenComposeAsync(this::appendCommands, sender)
                .thenRunAsync(
                        () -> {
                            var unused = raft.append(NO_BYTES, NO_BYTES);
                        },
                        sender)
                .thenApply(applied -> NO_BYTES);
    }

    private CompletableFuture<Receipt> take(BatchFragment fragment) {
        Slice batch;
        try {
            batch = incoming.add(fragment, System.nanoTime() / 1_000_000, RaftPosition.START);
        } catch (OutOfMemoryError e) {
            return CompletableFuture.failedFuture(new RefusedException("the leader's heap has no room for the batch"));
        }
        return batch == null
                ? CompletableFuture.completedFuture(new Receipt(incoming.receivedBytes(fragment), RaftPosition.START))
                : requireNonNull(sequencer)
                        .submit(fragment.id(), batch)
                        .thenApply(position -> new Receipt(Proposer.IN_THE_LOG, position));
    }

    /** As {@link CommandForwarder#writeAsLeader}. */
    public CompletableFuture<Boolean> write(Consumer<WriteAccess> change) {
        return executesHere()
                ? CompletableFuture.completedFuture(change).thenComposeAsync(requireNonNull(sequencer)::submit, actor)
                : CompletableFuture.completedFuture(false);
    }

    private CompletableFuture<Void> appendCommands(byte[] fragment) {
        if (!raft.isReadyLeader()) {
            throw new RefusedException("it is not the leader");
        }
        return raft.append(
                CommandHeader.following(requireNonNull(replica.state()), maxPutBytes)
                        .encode(),
                fragment);
    }

    /** For the headers of level 1. */
    public void measureRoom() {
        ReplicaState state = replica.state(); // First, so that a put in between counts twice rather than never.
        if (state == null || !state.replicatesEffects()) {
            maxPutBytes = (state == null ? 0 : state.putBytes())
                    + DiskRoom.measure(actor.store(), disk).putBytes();
        }
    }

    /** The leader's answer to a fragment: {@code [nextOffset + 1][committed]}, or at level 1 no bytes. */
    private record Receipt(int nextOffset, RaftPosition committed) {
        static Receipt decode(byte[] bytes) {
            ByteReader in = new ByteReader(bytes);
            return in.hasMore()
                    ? new Receipt((int) in.number() - 1, RaftPosition.readFrom(in))
                    : new Receipt(Proposer.IN_THE_LOG, RaftPosition.START);
        }

        byte[] encode() {
            ByteWriter out = new ByteWriter().number(nextOffset + 1L);
            committed.writeTo(out);
            return out.toBytes();
        }
    }
}
