package dev.tapekv.internal.cluster.replica;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.EntryHeader.TimeChange;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/** Brings fragments to the leader, and on the leader, gives them an {@link EntryHeader} and hands them to Ratis. Any thread may call. */
public final class LeaderAppender {
    private static final long MAX_STORE_MARGIN_BYTES = 8 << 20;
    private static final long MAX_LOG_MARGIN_BYTES = 128 << 20;

    private final String self;
    private final Raft raft;
    private final Peers peers;
    private final Store store;
    private final FolderTree disk;
    private final Replica replica;
    private final Executor sender;
    private final ClockQuorum clocks;
    private volatile long maxPutBytes;

    /** @param sender takes the calls that may block off the actor */
    public LeaderAppender(
            ClusterOptions options, Raft raft, Peers peers, Store store, Replica replica, Executor sender) {
        this.self = options.self().id();
        this.raft = raft;
        this.peers = peers;
        this.store = store;
        this.disk = options.disk();
        this.replica = replica;
        this.sender = sender;
        this.clocks = new ClockQuorum(System::currentTimeMillis, this::askClocks, options.log());
    }

    /** Never blocks. */
    public CompletableFuture<?> send(BatchFragment fragment) {
        return CompletableFuture.completedFuture(fragment).thenComposeAsync(this::sendToLeader, sender);
    }

    private CompletableFuture<Void> sendToLeader(BatchFragment fragment) {
        String leader = raft.leader();
        if (leader.equals(self)) {
            return append(replica.level(), fragment.encode());
        }
        String address = raft.members().get(leader);
        if (address == null) {
            throw new RefusedException("there is no leader");
        }
        return peers.call(address, Rpc.APPEND, fragment.encode()).thenAccept(reply -> {});
    }

    /**
     * A follower learns that its entry is committed only with the next one, or a heartbeat a quarter of a second later.
     * So an empty entry follows.
     */
    public CompletableFuture<Void> appendForwarded(byte[] encoded) {
        return append(replica.level(), encoded).thenRunAsync(this::appendEmpty, sender);
    }

    private void appendEmpty() {
        var unused = raft.append(ByteString.EMPTY);
    }

    /** On the leader. Completes once it has applied the entry. */
    public CompletableFuture<Void> changeOver(FeatureLevel level) {
        return append(level, new byte[0]).thenRunAsync(this::appendEmpty, sender);
    }

    private CompletableFuture<Void> append(FeatureLevel level, byte[] encoded) {
        if (!raft.isReadyLeader()) {
            throw new RefusedException("it is not the leader");
        }
        ReplicaState now = requireNonNull(replica.state());
        TimeChange timeChange = timeChange(level, now.timeMillis());
        EntryHeader header = new EntryHeader(
                level,
                System.currentTimeMillis(),
                maxPutBytes,
                OperationExecutor.OWN_HEAP_BYTES,
                now.appliedIndex(),
                now.checksum(),
                timeChange);
        return raft.append(
                UnsafeByteOperations.unsafeWrap(header.encode()).concat(UnsafeByteOperations.unsafeWrap(encoded)));
    }

    /** The time is set back only once this store is ready, so that the others have swept in the background too. */
    private TimeChange timeChange(FeatureLevel level, long clusterMillis) {
        if (!EntryHeader.canSetTimeBack(level) || !clocks.confirmsAhead(clusterMillis)) {
            return TimeChange.NONE;
        }
        return store.prepareToSetTimeBack() ? TimeChange.SET_BACK : TimeChange.PREPARE;
    }

    /** Clocks are put right, and members come back, while the cluster's time stands still. */
    public void compareClocks() {
        ReplicaState state = replica.state();
        if (state != null
                && EntryHeader.canSetTimeBack(state.level())
                && !raft.leader().isEmpty()) {
            clocks.reconsider(state.timeMillis());
        }
    }

    private List<Long> askClocks() {
        return peers.describe(raft.members().values()).values().stream()
                .map(answer -> answer.status() == null ? 0 : answer.status().clockMillis())
                .toList();
    }

    /**
     * Puts are refused well before the disk is full. Were the members to meet its end, none could apply the log, and so
     * none could reach the deletes in it.
     */
    public void measureRoom() {
        ReplicaState state = replica.state(); // First, so that a put in between counts twice rather than never.
        long storeRoom = store.putRoomBytes();
        long storeMargin =
                Math.min(MAX_STORE_MARGIN_BYTES, (storeRoom + store.stats().diskBytes()) / 8);
        long logMargin = Math.min(MAX_LOG_MARGIN_BYTES, disk.totalBytes() / 4);
        long roomBytes = Math.min(storeRoom - storeMargin, disk.usableBytes() - logMargin);
        maxPutBytes = (state == null ? 0 : state.putBytes()) + Math.max(0, roomBytes);
    }
}
