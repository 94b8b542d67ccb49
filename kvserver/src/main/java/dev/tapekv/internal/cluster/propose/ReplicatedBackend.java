package dev.tapekv.internal.cluster.propose;

import dev.tapekv.Procedure;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.BusyException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.cluster.config.MemberStatus;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns whatever would touch the store, from TCP or from other threads, into {@link PendingRequest}s. */
public final class ReplicatedBackend implements CommandForwarder, Backend {
    private final Executor actor;
    private final Proposer proposer;
    private final ConnectionRequests connections;
    private final Supplier<MemberStatus> status;
    private final Supplier<FeatureLevel> level;
    private final Broadcasts broadcasts;
    private final Function<Consumer<WriteAccess>, CompletableFuture<Boolean>> leadersWrites;
    private final Semaphore backlog = new Semaphore(StoreActor.MAX_BACKLOG);

    public ReplicatedBackend(
            Executor actor,
            Proposer proposer,
            Supplier<MemberStatus> status,
            Supplier<FeatureLevel> level,
            Broadcasts broadcasts,
            Function<Consumer<WriteAccess>, CompletableFuture<Boolean>> leadersWrites) {
        this.actor = actor;
        this.proposer = proposer;
        connections = new ConnectionRequests(proposer);
        this.status = status;
        this.level = level;
        this.broadcasts = broadcasts;
        this.leadersWrites = leadersWrites;
    }

    @Override
    public boolean takes(Command command) {
        return command.usesStore() || command.has(Command.Trait.NEEDS_CONNECTION);
    }

    /** A member that serves nothing may be behind the cluster, and so sends the client to another. */
    @Override
    public FeatureLevel featureLevel() {
        FeatureLevel now = level.get();
        String refusal = now == FeatureLevel.LATEST ? "" : status.get().refusal();
        if (!refusal.isEmpty()) {
            throw new StoreUnavailableException(refusal);
        }
        return now;
    }

    @Override
    public Verdict forward(CommandContext call) {
        return connections.forward(call);
    }

    @Override
    public boolean isClustered() {
        return true;
    }

    @Override
    public void broadcast(byte[] message) {
        broadcasts.send(message);
    }

    @Override
    public void onBroadcast(Consumer<byte[]> listener) {
        broadcasts.listen(listener);
    }

    @Override
    public CompletableFuture<Boolean> writeAsLeader(Consumer<WriteAccess> change) {
        return leadersWrites.apply(change);
    }

    @Override
    public CompletableFuture<BatchOutcome> apply(List<Operation> operations) {
        if (!Operations.anyWrites(operations)) {
            return read(access -> OperationExecutor.apply(access, operations));
        }
        try {
            OperationExecutor.requireKnown(featureLevel(), operations);
        } catch (TapeKvException e) {
            return CompletableFuture.failedFuture(e);
        }
        return submit(new PendingRequest.Operations(BatchCodec.encode(operations)));
    }

    @Override
    public CompletableFuture<byte @Nullable []> call(String name, Procedure.Atomic procedure, List<byte[]> arguments) {
        return submit(new PendingRequest.ProcedureCall(name, arguments));
    }

    @Override
    public <T> CompletableFuture<T> read(Function<ReadAccess, T> query) {
        return submit(new PendingRequest.Query<>(query));
    }

    @Override
    public Map<String, Object> memberStatus() {
        MemberStatus now = status.get();
        return new TreeMap<>(
                Map.of("node", now.id(), "role", now.role(), "leader", now.leader(), "lag", now.lagEntries()));
    }

    private <T extends @Nullable Object> CompletableFuture<T> submit(PendingRequest.ForFuture<T> request) {
        if (!backlog.tryAcquire()) {
            return CompletableFuture.failedFuture(new BusyException(
                    "the limit of " + StoreActor.MAX_BACKLOG + " waiting calls is reached; try again"));
        }
        var unused = request.future.whenComplete((result, failure) -> backlog.release());
        actor.execute(() -> proposer.add(request));
        return request.future;
    }
}
