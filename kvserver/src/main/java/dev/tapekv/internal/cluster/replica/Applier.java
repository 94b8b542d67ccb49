package dev.tapekv.internal.cluster.replica;

import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.entry.Round;
import dev.tapekv.internal.cluster.entry.RoundHeader;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.CommandRunner;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.format1.CommandExecution;
import dev.tapekv.internal.cluster.format1.CommandHeader;
import dev.tapekv.internal.cluster.propose.Proposer;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.Effects;
import dev.tapekv.internal.store.access.ProvisionalAccess;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies an entry as one group of the store, together with the state that says so. If a method throws, the store is as
 * it was. Only the actor may use it.
 */
public final class Applier {
    /** @param news tells those who wait, once the state is known as this member's */
    record Applied(ReplicaState state, Runnable news) {}

    private final Store store;
    private final Proposer proposer;
    private final Broadcasts broadcasts;
    private final CommandRunner commands;

    public Applier(ServerContext server, Proposer proposer, Broadcasts broadcasts) {
        this.store = server.store();
        this.proposer = proposer;
        this.broadcasts = broadcasts;
        this.commands = new CommandRunner(server);
    }

    /** For an entry that changes no key. */
    Applied record(ReplicaState state, Runnable news) {
        try (WriteAccess access = store.write()) {
            access.putReplicaState(Slice.of(state.encode()));
        }
        return new Applied(state, news);
    }

    Applied execute(ReplicaState before, CommandHeader header, BatchId id, Slice batch) {
        List<PendingRequest> requests = proposer.requestsOf(id);
        try (WriteAccess access = store.write()) {
            ReplicaState after = CommandExecution.run(access, commands, before, header, batch, requests);
            return commit(access, after.after(id), () -> proposer.onApplied(id, requests.size()));
        } finally {
            commands.dropReply();
        }
    }

    /** @param isNew false if the round's messages may have been delivered before */
    Applied apply(ReplicaState before, RoundHeader header, Slice bytes, boolean isNew) {
        List<Runnable> news = new ArrayList<>();
        try (WriteAccess access = store.write()) {
            access.beginReplicated(Math.max(before.timeMillis(), header.timeMillis()), before.lastVersion());
            Round round = new Round(bytes);
            RoundExecution execution = new RoundExecution(round, access, commands);
            execution.run(List.of());
            ReplicaState after = before;
            while (round.hasBatch()) {
                BatchId id = round.batch();
                if (after.hasUsed(id)) {
                    news.add(() -> proposer.onPassedOver(id));
                } else {
                    int done = execution.run(proposer.requestsOf(id));
                    news.add(() -> proposer.onApplied(id, done));
                    after = after.after(id);
                }
            }
            Effects.noteLastVersion(access, round.lastVersion());
            return commit(
                    access, after.atTime(access.now(), access.lastVersion()).rebased(header.level()), () -> {
                        if (isNew) {
                            execution.messages().forEach(broadcasts::deliver);
                        }
                        news.forEach(Runnable::run);
                    });
        } finally {
            commands.dropReply();
        }
    }

    private static Applied commit(WriteAccess access, ReplicaState state, Runnable news) {
        access.putReplicaState(Slice.of(state.encode()));
        access.commit();
        return new Applied(state, news);
    }

    /** Runs reads without an entry, and returns how many: it stops at one that has to have the time agreed first. */
    public int read(List<PendingRequest> reads, long timeMillis) {
        try (ReadAccess held = store.read()) {
            ProvisionalAccess access = new ProvisionalAccess(held, timeMillis);
            for (int done = 0; done < reads.size(); done++) {
                reads.get(done).read(access, commands);
                if (access.isBrokenOff()) {
                    reads.get(done).forgetResult();
                    return done;
                }
            }
            return reads.size();
        }
    }
}
