package dev.tapekv.internal.command.dispatch;

import static java.util.Objects.requireNonNull;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Activity;
import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Trait;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.CommandForwarder.Verdict;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.TransactionCommands;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.types.collection.PartPrefetch;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a connection's requests in batches: it looks up all the commands, takes the store's lock once, has all the keys
 * prefetched, and then runs them in order. Only the actor may use it.
 */
public final class Dispatcher {
    public static final int MAX_BATCH_REQUESTS = PrefetchKeys.CAPACITY;

    /** A turn ends once its commands have gone through this many bytes: a millisecond or so. */
    private static final long TURN_WORK_BYTES = 1 << 20;

    private final ServerContext server;
    private final CommandForwarder forwarder;
    private final CommandContext call;
    private final BlockedClients blocked;
    private final PrefetchKeys prefetch = new PrefetchKeys();
    private final PartPrefetch parts;
    private final @Nullable Command[] commands = new Command[MAX_BATCH_REQUESTS];
    private final int[] slots = new int[MAX_BATCH_REQUESTS];
    private final Activity activity;
    private final BatchTimer timer;
    private boolean batchWrites;
    private long batchWorkBytes;
    private long turnEndNanos;
    private boolean turnOver;
    private @Nullable ReadAccess held;
    /** As of when the lock was last taken. */
    private boolean mayBeCold;

    public Dispatcher(ServerContext server, CommandForwarder forwarder, Executor actor) {
        this.server = server;
        this.forwarder = forwarder;
        this.blocked = new BlockedClients(server, forwarder, actor);
        this.call = new CommandContext(server);
        this.parts = new PartPrefetch(call.keys());
        this.activity = server.activity();
        this.timer = new BatchTimer(activity);
    }

    /**
     * Returns how many of the requests were run. The others must be offered again when the session can go on, or in its next
     * turn if this one {@linkplain #isTurnOver is over}.
     */
    public int run(Session session, Request[] requests, int count, long turnEndNanos) {
        this.turnEndNanos = turnEndNanos;
        turnOver = false;
        batchWorkBytes = 0;
        call.setSession(session);
        batchWrites = false;
        for (int i = 0; i < count; i++) {
            slots[i] = server.commands().slotOf(requests[i], 0);
            Command command = server.commands().resolve(slots[i], requests[i]);
            commands[i] = command;
            batchWrites |= command != null && command.access() == Access.WRITE;
        }
        try {
            int done = 0;
            while (done < count
                    && !turnOver
                    && !session.isEnding()
                    && !session.isBlocked()
                    && !session.channel().isCongested()) {
                if (blocked.hasReadyKeys()) { // Those who wait come before any later command.
                    unlock();
                    blocked.serve();
                    if (session.isEnding()) { // It was closed to make room for their replies.
                        break;
                    }
                }
                if (!runOne(session, requests, done, count)) {
                    break;
                }
                done++;
            }
            return done;
        } finally {
            unlock();
            timer.afterBatch(session, requests);
        }
    }

    /** Whether the last batch has done so much that the other connections come next. */
    public boolean isTurnOver() {
        return turnOver;
    }

    /** Returns false if the request must wait for parked replies. */
    private boolean runOne(Session session, Request[] requests, int index, int count) {
        Command command = commands[index];
        Request request = requests[index];
        session.setCommandSlot(slots[index]);
        String refusal = refusal(session, command, request);
        if (command == null || refusal != null) {
            return refuse(session, command, request, refusal != null ? refusal : UnknownCommands.errorFor(request));
        }
        if (session.isQueuing() && !command.has(Trait.IMMEDIATE)) {
            TransactionCommands.queue(session, command, request);
            return true;
        }
        if (forwarder.takes(command)) {
            unlock();
            call.select(command, request);
            if (command.handler() instanceof Blocking blocking && blocking.waitOf(request) != null) {
                if (session.parkedCount() > 0) {
                    return false;
                }
                blocked.blockAndAttempt(session, command, request);
                activity.called(session, slots[index], request);
                return true;
            }
            Verdict verdict = forwarder.forward(call);
            if (verdict == Verdict.TAKEN) {
                activity.called(session, slots[index], request);
            }
            if (verdict != Verdict.RUN_HERE) {
                return verdict == Verdict.TAKEN;
            }
        }
        if (session.parkedCount() > 0) {
            return false;
        }
        return runHere(session, requests, index, count);
    }

    private boolean runHere(Session session, Request[] requests, int index, int count) {
        Command command = requireNonNull(commands[index]);
        timer.beforeCommand(session, requests, command);
        if (!command.usesStore()) {
            unlock();
        } else {
            try {
                if (command.access() == Access.WRITE) {
                    // Once the write is made, a LIMIT would be a lie. A longer reply comes first, or shares its group.
                    session.reply().ensureRoomForShortReply();
                }
                if (held == null) {
                    lock(requests, index, count);
                }
            } catch (TapeKvException e) {
                return refuse(session, command, requests[index], ErrorReplies.lineFor(e));
            }
        }
        long replyStart = session.reply().position();
        boolean done = mayBeCold ? runWaitingForDisk(command, requests[index]) : call.run(command, requests[index]);
        if (command.handler() instanceof Blocking) {
            blocked.blockIfNil(call, replyStart);
        }
        long workBytes = call.takeWorkBytes();
        batchWorkBytes += workBytes;
        if (done) {
            timer.afterCommand(session, requests, index, slots[index], workBytes);
            activity.called(session, slots[index], requests[index]);
        }
        turnOver = batchWorkBytes >= TURN_WORK_BYTES
                || (!command.keys().areFixed() && timer.readingNanos() - turnEndNanos > 0);
        return done;
    }

    /** The commands that may wait are those that do nothing but look keys up before their first write. */
    private boolean runWaitingForDisk(Command command, Request request) {
        ReadAccess access = held;
        if (access == null
                || command.has(Trait.NEEDS_CONNECTION)
                || (command.access() == Access.WRITE
                        && !command.keys().areFixed()
                        && !command.name().equals("tape.apply"))) {
            return call.run(command, request);
        }
        return access.waiting(() -> call.run(command, request));
    }

    private boolean refuse(Session session, @Nullable Command command, Request request, String errorLine) {
        if (session.parkedCount() > 0) {
            return false;
        }
        activity.rejected(session, request);
        TransactionCommands.refuse(session, command, errorLine);
        return true;
    }

    /** Why a known command may not run; null if it may. */
    private @Nullable String refusal(Session session, @Nullable Command command, Request request) {
        if (command == null) {
            return null;
        }
        if (!command.accepts(request.count())) {
            return CommandException.wrongArity(command.name()).getMessage();
        }
        if (!session.isAuthenticated() && command.access() != Access.OPEN) {
            return "NOAUTH Authentication required.";
        }
        if (session.lastingRefusal() != null && command.access() != Access.OPEN) {
            return session.lastingRefusal();
        }
        if (session.isSubscribed() && !session.reply().isResp3() && !command.has(Trait.WHILE_SUBSCRIBED)) {
            return "ERR Can't execute '" + command.name() + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT /"
                    + " RESET are allowed in this context";
        }
        Command.Keys keys = command.keys();
        try {
            if (command.since() != FeatureLevel.INITIAL && (command.access() == Access.WRITE || session.isQueuing())) {
                forwarder.featureLevel().require(command.since(), command.name());
            }
            for (int i = keys.first(), end = keys.end(request); i < end; i += keys.step()) {
                Limits.checkKey(request.length(i));
            }
            return null;
        } catch (TapeKvException e) {
            return ErrorReplies.lineFor(e);
        }
    }

    /** Takes the lock for the commands from {@code first} up to the next one that runs without it. */
    private void lock(Request[] requests, int first, int count) {
        ReadAccess access =
                batchWrites ? server.store().write() : server.store().read();
        held = access;
        mayBeCold = server.store().mayBeCold();
        call.setAccess(access);
        boolean usesParts = false;
        int index = first;
        for (; index < count; index++) {
            Command command = commands[index];
            if (command == null || !command.usesStore()) {
                break;
            }
            usesParts |= command.handler() instanceof Prefetching;
            Command.Keys keys = command.keys();
            Request request = requests[index];
            request.setDatabase(call.database());
            for (int i = keys.first(), end = keys.end(request); i < end && !prefetch.isFull(); i += keys.step()) {
                if (command.access() == Access.WRITE) {
                    prefetch.addForWrite(request.arg(i));
                } else {
                    prefetch.add(request.arg(i));
                }
            }
        }
        access.prefetch(prefetch);
        if (usesParts) {
            boolean throwsIfCold = access.allowWaiting(); // Nothing here may wait for the disk.
            try {
                prefetchParts(requests, first, index);
            } finally {
                if (throwsIfCold) {
                    access.forbidWaiting();
                }
            }
        }
    }

    /** Looking a header up once more pays only if several requests share it. */
    private void prefetchParts(Request[] requests, int first, int end) {
        for (int from = first, to; from < end; from = to) {
            Command command = requireNonNull(commands[from]);
            to = from + 1;
            if (command.handler() instanceof Prefetching prefetching && command.accepts(requests[from].count())) {
                while (to < end
                        && slots[to] == slots[from]
                        && command.accepts(requests[to].count())
                        && requests[to].arg(1).sameBytes(requests[from].arg(1))) {
                    to++;
                }
                if (to - from > 1) {
                    try {
                        call.select(command, requests[from]);
                        call.keys().countLookups(false);
                        prefetching.parts().addTo(parts, call, requests, from, to);
                        parts.run();
                    } catch (TapeKvException | DataNotReadyException e) {
                        return; // The command meets the same, and deals with it.
                    }
                }
            }
        }
    }

    private void unlock() {
        ReadAccess access = held;
        if (access != null) {
            held = null;
            call.setAccess(null);
            access.close();
        }
    }
}
