package dev.tapekv.internal.cluster.propose;

import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.cluster.entry.TransactionCodec;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.execute.ReadBacklog;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.CommandForwarder.Verdict;
import dev.tapekv.internal.command.Transaction;
import dev.tapekv.internal.command.TransactionCommands;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;

/**
 * Proposes the commands of RESP connections. One that needs its connection runs here instead, once this member has caught
 * up. Only the actor may use it.
 */
final class ConnectionRequests {
    private static final int MAX_PARKED_REPLIES = 4096;

    private final Proposer proposer;

    /** The wait that a connection's next request has been through. Weak, since the connection may close first. */
    private final Map<Session, CompletableFuture<?>> catchUps = new WeakHashMap<>();

    private final Map<Session, ReadBacklog> backlogs = new WeakHashMap<>();

    ConnectionRequests(Proposer proposer) {
        this.proposer = proposer;
    }

    Verdict forward(CommandContext call) {
        if (call.command().has(Command.Trait.NEEDS_CONNECTION) || TransactionCommands.isExec(call.command())) {
            return call.session().parkedCount() > 0 ? Verdict.WAIT : forwardCaughtUp(call);
        }
        boolean writes = call.command().access() == Command.Access.WRITE;
        if (call.session().isHeldUp()
                || !backlogOf(call.session()).admits(writes)
                || call.session().parkedCount() >= (proposer.isCongested() ? 1 : MAX_PARKED_REPLIES)) {
            return Verdict.WAIT;
        }
        propose(call, call.request(), writes, false);
        return Verdict.TAKEN;
    }

    private ReadBacklog backlogOf(Session session) {
        ReadBacklog backlog = backlogs.computeIfAbsent(session, unused -> new ReadBacklog(proposer::add));
        if (session.parkedCount() == 0) {
            backlog.noteDrained();
        }
        return backlog;
    }

    /** For the commands that depend on what this store has seen. A transaction does if it watches an absent key. */
    private Verdict forwardCaughtUp(CommandContext call) {
        Session session = call.session();
        boolean isExec = TransactionCommands.isExec(call.command());
        CompletableFuture<?> catchUp = catchUps.remove(session);
        if (catchUp == null && (!isExec || session.draft().watchesAbsentKey())) {
            CompletableFuture<?> started = call.server().backend().read(ReadAccess::size);
            DeferredReply pause = call.park();
            catchUps.put(session, started);
            var unused = started.whenComplete((size, failure) -> pause.finish(nothing -> {}));
            return Verdict.WAIT;
        }
        try {
            if (catchUp != null) {
                Futures.join(catchUp);
            }
            if (!isExec) {
                return Verdict.RUN_HERE;
            }
            Transaction transaction = TransactionCommands.take(session);
            boolean selects = transaction.requests().stream().anyMatch(request -> request.is(0, "select"));
            propose(
                    call,
                    TransactionCodec.pack(transaction),
                    selects || !transaction.onlyReads(call.server().commands()),
                    selects);
        } catch (CommandException e) {
            call.reply().error(ErrorReplies.lineFor(e));
        } catch (RuntimeException | OutOfMemoryError e) {
            if (isExec && e instanceof StoreUnavailableException) {
                // Not EXECABORT: clients look for TRYAGAIN, which is also what a proposed transaction gets.
                session.dropDraft();
                call.reply().error(ErrorReplies.lineFor(e));
            } else {
                TransactionCommands.refuse(session, call.command(), ErrorReplies.lineFor(e));
            }
        }
        return Verdict.TAKEN;
    }

    private void propose(CommandContext call, Request command, boolean writes, boolean selects) {
        try {
            call.session().pipelineFailure().check();
            if (writes && call.database() != 0) {
                CommandForwarder.of(call.server()).featureLevel().require(FeatureLevel.EFFECTS, "this database");
            }
            ReadBacklog backlog = backlogOf(call.session());
            PendingRequest.ForConnection request = writes
                    ? PendingRequest.ForConnection.writing(command, selects, call, backlog)
                    : PendingRequest.ForConnection.reading(command, call, backlog);
            request.chargeTo(call.server().budget());
            proposer.add(request);
        } catch (RuntimeException e) {
            call.park().forwarded().fail(e);
        }
    }
}
