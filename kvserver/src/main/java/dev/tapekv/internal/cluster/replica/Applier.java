package dev.tapekv.internal.cluster.replica;

import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.EntryHeader;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.BatchExecution;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.execute.ReplicatedWriteAccess;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;

/** Applies an entry as one group of the store, together with the state that says so. Only the actor may use it. */
public final class Applier {
    private final Store store;
    private final Proposer proposer;
    private final CommandRunner commands;

    public Applier(ServerContext server, Proposer proposer) {
        this.store = server.store();
        this.proposer = proposer;
        this.commands = new CommandRunner(server);
    }

    /** For an entry that changes no key. */
    ReplicaState record(ReplicaState state) {
        try (WriteAccess access = store.write()) {
            access.putReplicaState(Slice.of(state.encode()));
        }
        return state;
    }

    /** If this throws, the store is as it was. */
    ReplicaState execute(ReplicaState before, EntryHeader header, BatchFragment last, Slice batch) {
        try (WriteAccess access = store.write()) {
            access.beginReplicated(Math.max(before.timeMillis(), header.timeMillis()), before.lastVersion());
            ReplicatedWriteAccess replicated = new ReplicatedWriteAccess(access, header, before);
            BatchExecution execution = new BatchExecution(new BatchCodec(batch), access, replicated, commands);
            for (PendingRequest request : proposer.requestsOf(last)) {
                request.run(execution);
                replicated.throwIfFaulted();
            }
            execution.finish();
            ReplicaState after = before.after(
                    last, access.now(), access.lastVersion(), replicated.checksum(), replicated.putBytes());
            access.putReplicaState(Slice.of(after.encode()));
            access.commit();
            return after;
        } finally {
            commands.dropReply();
        }
    }
}
