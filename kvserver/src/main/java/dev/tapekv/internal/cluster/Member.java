package dev.tapekv.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.cluster.config.MemberAddress;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.lead.LeaderAppender;
import dev.tapekv.internal.cluster.lead.ReadConfirmer;
import dev.tapekv.internal.cluster.lead.RoundLog;
import dev.tapekv.internal.cluster.lead.Sequencer;
import dev.tapekv.internal.cluster.membership.AdminCommand;
import dev.tapekv.internal.cluster.membership.ClusterCommands;
import dev.tapekv.internal.cluster.membership.Failover;
import dev.tapekv.internal.cluster.membership.Membership;
import dev.tapekv.internal.cluster.membership.Topology;
import dev.tapekv.internal.cluster.peer.PeerService;
import dev.tapekv.internal.cluster.peer.Peers;
import dev.tapekv.internal.cluster.peer.Rpc;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.cluster.propose.ReplicatedBackend;
import dev.tapekv.internal.cluster.raft.Raft;
import dev.tapekv.internal.cluster.raft.RaftLogRetention;
import dev.tapekv.internal.cluster.raft.RatisSettings;
import dev.tapekv.internal.cluster.replica.Applier;
import dev.tapekv.internal.cluster.replica.Replica;
import dev.tapekv.internal.cluster.snapshot.SnapshotFetcher;
import dev.tapekv.internal.cluster.snapshot.SnapshotInstaller;
import dev.tapekv.internal.cluster.snapshot.SnapshotSender;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.server.Replication;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.PeriodicTask;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.jspecify.annotations.Nullable;

/**
 * A store as one member of a cluster: puts the parts together, starts them and stops them. Open the store with {@link
 * #openStore}, give the member to a server, and then {@link #start} it.
 */
public final class Member implements Replication, AutoCloseable {
    private static final byte[] NO_BYTES = {};

    /** So many at once mean that more are waiting. */
    private static final int MANY_DUE_KEYS = 256;

    private final ClusterOptions options;
    private final StoreActor actor;
    private final MemberFile file;
    private final ExecutorService background = Executors.newCachedThreadPool(new DaemonThreads("tapekv-cluster"));
    private final ExecutorService sender = Executors.newSingleThreadExecutor(new DaemonThreads("tapekv-propose"));
    private final CompletableFuture<String> failure = new CompletableFuture<>();
    private final Raft raft;
    private final Peers peers;
    private final Proposer proposer;
    private final Replica replica;
    private final SnapshotSender snapshotSender;
    private final RaftStateMachine stateMachine;
    private final StatusMonitor monitor;
    private final LeaderAppender appender;
    private final RoundLog rounds;
    private final ReadConfirmer reads;
    private final Broadcasts broadcasts = new Broadcasts();
    private final Membership membership;
    private final ReplicatedBackend backend;
    private final AdminCommand command;
    private final Topology topology;
    private final Failover failover;
    private final JoinProtocol joinProtocol;
    private final List<PeriodicTask> tasks = new ArrayList<>();
    private volatile boolean stopped;

    /** Throws a {@link TapeKvException} if the folder is another member's, or the Raft port is taken */
    public static Store openStore(ClusterOptions options, StoreOptions storeOptions) {
        RatisSettings.quietLogs();
        MemberFile unused = new MemberFile(options.disk(), options.self());
        Raft.checkPort(options);
        try {
            new SnapshotInstaller(options.disk()).recover();
        } catch (IOException e) {
            throw new TapeKvException("cannot put the copied store in place: " + e.getMessage(), e);
        }
        return Store.open(options.folder(), storeOptions.replica());
    }

    public Member(ClusterOptions options, StoreActor actor) {
        this.options = options;
        this.actor = actor;
        Store store = actor.store();
        file = new MemberFile(options.disk(), options.self());
        raft = new Raft(options.self().id(), sender);
        peers = new Peers(options.tls(), file.clusterId());
        proposer = new Proposer(options.self().id(), actor, new ProposersLog());
        replica = new Replica(actor, proposer);
        snapshotSender = new SnapshotSender(store, replica);
        SnapshotFetcher fetcher = new SnapshotFetcher(options, replica, peers, this::otherAddresses, failure::complete);
        RaftLogRetention retention = new RaftLogRetention(store, file);
        stateMachine = new RaftStateMachine(
                replica, fetcher, file, retention, this::askMembers, background, options.log(), failure::complete);
        monitor = new StatusMonitor(options, file, store, replica, raft, stateMachine, fetcher);
        appender = new LeaderAppender(options, raft, peers, actor, replica, sender);
        rounds = new RoundLog(options, raft, peers, store, replica, sender);
        reads = new ReadConfirmer(options.self().id(), raft, peers);
        membership = new Membership(options, file, raft, peers, replica, rounds);
        backend = new ReplicatedBackend(actor, proposer, monitor::status, replica::level, broadcasts, appender::write);
        command = new AdminCommand(monitor::status, membership, peers, background);
        topology = new Topology(monitor::status, options.listed(), peers);
        failover = new Failover(options.self().id(), raft, peers, background);
        joinProtocol = new JoinProtocol(options, file, replica, fetcher, peers, monitor, raft, retention);

        every(50, this::watch);
        every(100, appender::measureRoom);
        every(20, this::evict);
        every(250, () -> retention.trim(raft.slowestFollowerIndex()));
        every(100, this::expireKeys);
        every(250, this::standAsideInTrouble);
        every(500, membership::changeOverIfAllCan);
        every(1000, this::reconnectWhileLeaderless);
        every(1000, rounds::compareClocks);
        every(1000, topology::refresh);
        every(2000, joinProtocol::checkWhileAlone);
        every(5000, snapshotSender::endAbandoned);
    }

    /** Every member keeps track of the keys that are due, and the leader deletes them. */
    private void expireKeys() {
        Store store = actor.store();
        if (!replica.replicatesEffects()) {
            store.expireWithoutRecords();
            return;
        }
        for (boolean more = true; more; ) {
            List<Slice> due = store.dueKeys(System.currentTimeMillis());
            Consumer<WriteAccess> drops = access -> due.stream()
                    .filter(key -> !access.contains(key))
                    .forEach(key -> access.drop(key, DeleteCause.EXPIRED));
            more = !due.isEmpty()
                    && appender.write(drops).exceptionally(failed -> false).join()
                    && due.size() >= MANY_DUE_KEYS;
        }
    }

    /** Only the leader's store decides which keys of a cache go, so that all members lose the same. */
    private void evict() {
        Store store = actor.store();
        while (store.wantsEviction()
                && appender.write(store::evict).exceptionally(failed -> false).join()) {
            // A segment's worth takes several entries.
        }
    }

    /** Each task has its own thread, so that one that waits holds up no other. */
    private void every(long millis, Runnable task) {
        tasks.add(new PeriodicTask("tapekv-member", MILLISECONDS.toNanos(millis), task, thrown -> {
            if (!(thrown instanceof StoreClosedException)) { // As it is while its files are being replaced.
                failure.complete(thrown.getMessage() == null ? thrown.toString() : thrown.getMessage());
            }
        }));
    }

    @Override
    public Backend backend() {
        return backend;
    }

    @Override
    public CommandForwarder attach(ServerContext server) {
        Sequencer sequencer = new Sequencer(actor, rounds, replica, server, options.disk(), broadcasts);
        appender.attach(sequencer);
        replica.attach(new Applier(server, proposer, broadcasts), sequencer::onApplied);
        server.commands().add("tape.cluster", -2, Access.NONE, Keys.NONE, command::run);
        ClusterCommands.addTo(server.commands(), topology);
        server.metrics().include(monitor::describe);
        return backend;
    }

    /** Finds the others and takes part, in the background. Until then requests are refused. */
    public void start() {
        background.execute(() -> {
            try {
                takePart();
            } catch (IOException | RuntimeException e) {
                Throwable cause = e instanceof TapeKvException ? e : rootCause(e);
                if (cause instanceof ChecksumException) {
                    cause = joinProtocol.damagedLog(cause.getMessage());
                }
                failure.complete(cause instanceof TapeKvException ? cause.getMessage() : "cannot start: " + cause);
            }
        });
    }

    /** Completes with the reason if this member cannot go on, and should be closed. */
    public CompletableFuture<String> failure() {
        return failure.copy();
    }

    private void takePart() throws IOException {
        boolean wasSettled = file.isSettled();
        joinProtocol.prepare(() -> stopped);
        appender.measureRoom();
        synchronized (this) {
            if (stopped) {
                return;
            }
            raft.listen(
                    options,
                    file,
                    stateMachine,
                    new PeerService(file::clusterId, this::answer).definition(),
                    this::suspectLeader);
            replica.noteLogEnd(raft.logEnd());
        }
        if (!wasSettled) {
            joinProtocol.settle(() -> stopped);
            synchronized (this) {
                if (stopped) {
                    return;
                }
                raft.takePart(file);
            }
        }
        file.noteLogExists();
        appender.measureRoom();
        synchronized (this) {
            if (!stopped) {
                tasks.forEach(PeriodicTask::start);
            }
        }
    }

    private CompletableFuture<byte[]> answer(Rpc rpc, byte[] request) {
        ByteReader in = new ByteReader(request);
        return switch (rpc) {
            case DESCRIBE -> CompletableFuture.completedFuture(monitor.look().encode());
            case APPEND -> appender.receive(request);
            case COMMITTED -> {
                raft.noteCommitted(RaftPosition.readFrom(in));
                yield CompletableFuture.completedFuture(NO_BYTES);
            }
            case LOG_END -> CompletableFuture.completedFuture(failover.describeLogEnd());
            case CONFIRM_READ -> reads.answer(in);
            case TERM ->
                CompletableFuture.completedFuture(
                        new ByteWriter().number(raft.term()).toBytes());
            case ADD_MEMBER -> inBackground(() -> membership.add(MemberAddress.parse(in.text())));
            case REMOVE_MEMBER -> inBackground(() -> membership.remove(in.text()));
            case OPEN_COPY -> CompletableFuture.completedFuture(snapshotSender.open(in));
            case READ_COPY -> CompletableFuture.completedFuture(snapshotSender.read(in));
            case END_COPY -> CompletableFuture.completedFuture(snapshotSender.end(in));
        };
    }

    private CompletableFuture<byte[]> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, background).thenApply(done -> NO_BYTES);
    }

    private void suspectLeader() {
        if (!stopped) {
            failover.suspectLeader();
        }
    }

    private void watch() {
        monitor.look();
        actor.execute(proposer::tick);
        if (actor.store().stats().failed()) {
            failure.complete("the store has failed, as the warning above says");
        } else if (raft.hasStopped()) {
            failure.complete("member " + options.self().id() + " has left the cluster: it was removed, unless an error"
                    + " above says otherwise; to add it again, start it with an empty folder");
        }
    }

    /**
     * A leader that applies nothing would soon take no more entries. It may stand again, because Ratis's pause of
     * elections leaves a candidate that never goes on.
     */
    private void standAsideInTrouble() {
        if (!stateMachine.trouble().isEmpty()
                && raft.members().size() > 1
                && monitor.status().isLeader()) {
            raft.handOver(null);
        }
    }

    /** Ratis asks for votes over connections that gRPC, after a long outage, tries only once in two minutes. */
    private void reconnectWhileLeaderless() {
        if (!raft.leader().isEmpty()) {
            return;
        }
        raft.members().forEach((id, address) -> {
            if (!id.equals(options.self().id())) {
                var unused = peers.call(address, Rpc.DESCRIBE, NO_BYTES)
                        .thenRunAsync(
                                () -> {
                                    if (raft.leader().isEmpty()) {
                                        raft.reconnect(id);
                                    }
                                },
                                background);
            }
        });
    }

    /** This one included. Never empty. */
    private List<Peers.Answer> askMembers() {
        Set<String> addresses = new LinkedHashSet<>(raft.members().values());
        addresses.add(options.self().raftAddress());
        return List.copyOf(peers.describe(addresses).values());
    }

    /** The leader's first. */
    private List<String> otherAddresses() {
        Map<String, String> members = raft.members();
        Set<String> addresses = new LinkedHashSet<>();
        if (members.containsKey(raft.leader())) {
            addresses.add(requireNonNull(members.get(raft.leader())));
        }
        addresses.addAll(members.values());
        options.listed().forEach(member -> addresses.add(member.raftAddress()));
        addresses.remove(options.self().raftAddress());
        return new ArrayList<>(addresses);
    }

    /** Answers what is waiting, so call it before the server closes. */
    @Override
    public synchronized void close() {
        if (stopped) {
            return;
        }
        membership.resign();
        stopped = true;
        monitor.noteStopping();
        tasks.forEach(PeriodicTask::stop);
        stateMachine.stopApplying();
        actor.executeAndWait(() -> proposer.failAll(monitor.status().refusal()));
        peers.close();
        try (snapshotSender) {
            raft.close();
        } finally {
            sender.shutdown();
            background.shutdown();
            awaitBackground();
        }
    }

    private void awaitBackground() {
        try {
            background.awaitTermination(10, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Throwable rootCause(Throwable failure) {
        return failure.getCause() == null ? failure : rootCause(failure.getCause());
    }

    private final class ProposersLog implements Proposer.Log {
        @Override
        public CompletableFuture<Integer> append(BatchFragment fragment) {
            return appender.send(fragment);
        }

        @Override
        public boolean takesWholeBatches() {
            return appender.executesHere();
        }

        @Override
        public CompletableFuture<Proposer.ReadPoint> confirmRead() {
            return reads.confirm();
        }

        @Override
        public int read(List<PendingRequest> requests, long timeMillis) {
            return replica.read(requests, timeMillis);
        }

        @Override
        public String leader() {
            return raft.leader();
        }

        @Override
        public String refusal() {
            return monitor.status().refusal();
        }

        @Override
        public @Nullable ReplicaState state() {
            return replica.state();
        }
    }
}
