package dev.tapekv.internal.command.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.CommandForwarder.Verdict;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.command.dispatch.WaitQueue.Place;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The clients whose {@link Blocking} commands have found nothing. A write to one of their keys, whoever makes it, only
 * marks that key's queue. The commands are attempted again between other commands, and so see nothing that may yet be rolled
 * back. On a member of a cluster each attempt is forwarded like any command. Only the actor may use it.
 */
final class BlockedClients {
    private static final int HEAP_BYTES_PER_KEY = 512;
    private static final String REPLACED = "TRYAGAIN this member is taking over another's copy of the data";

    private final ServerContext server;
    private final CommandForwarder forwarder;
    private final Executor actor;
    private final CommandContext call;
    private final Keys probe = new Keys();
    private final Map<WaitQueue.Name, WaitQueue> queues = new HashMap<>();
    private final Queue<WaitQueue> ready = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean serveScheduled = new AtomicBoolean();
    private long arrivals;

    BlockedClients(ServerContext server, CommandForwarder forwarder, Executor actor) {
        this.server = server;
        this.forwarder = forwarder;
        this.actor = actor;
        call = new CommandContext(server);
    }

    /** Follows a first attempt that replied from {@code start} on, while its lock is still held. */
    void blockIfNil(CommandContext attempted, long start) {
        Session session = attempted.session();
        if (session.parkedCount() > 0 || !Blocking.isNil(session.reply().position() - start)) {
            return;
        }
        try {
            BlockedClient client = block(session, attempted.command(), attempted.request());
            if (client != null) {
                Function<Keys, Request> pinning = client.wait.pinning();
                if (pinning != null) {
                    client.pin(pinning.apply(attempted.keys()));
                }
                session.reply().truncate(start);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            session.reply().truncate(start);
            fail(session, e);
        }
    }

    /** For a request that waits, and whose attempts are forwarded. Its keys are watched first, so no push slips by. */
    void blockAndAttempt(Session session, Command command, Request request) {
        try {
            BlockedClient client;
            try (ReadAccess unused = server.store().read()) {
                client = requireNonNull(block(session, command, request));
            }
            Function<Keys, Request> pinning = client.wait.pinning();
            if (pinning == null) {
                attempt(client);
                return;
            }
            var pinned = server.backend().read(access -> pinning.apply(new Keys().use(access)));
            DeferredReply pause = session.park();
            awaitAttempt(client);
            var unused = pinned.whenComplete((made, failure) -> {
                if (failure == null) {
                    pause.finish(nothing -> client.pin(made));
                } else {
                    pause.fail(failure);
                }
            });
        } catch (StoreClosedException beingReplaced) {
            fail(session, new CommandException(REPLACED));
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(session, e);
        }
    }

    boolean hasReadyKeys() {
        return !queues.isEmpty() && !ready.isEmpty(); // The first is the quicker to ask.
    }

    /** Serves those whose keys have changed. The store's lock must not be held. */
    void serve() {
        for (WaitQueue queue; (queue = ready.poll()) != null; ) {
            queue.ready.set(false);
            serve(queue);
        }
    }

    /** Ends a wait with this reply, unless an attempt that is under way finds something. */
    void end(BlockedClient client, Consumer<Reply> reply) {
        if (client.attempting) {
            client.ending = reply;
        } else if (!client.released) {
            release(client);
            try {
                reply.accept(client.session.reply());
            } catch (TapeKvException noMemory) {
                client.session.close();
            }
        }
    }

    /** Takes a client out of its queues, and lets its connection go on. */
    void release(BlockedClient client) {
        if (client.released) {
            return;
        }
        client.released = true;
        attemptIsOver(client);
        for (Place place : client.places) {
            place.queue.remove(client);
            if (place.queue.isEmpty()) {
                queues.remove(place.queue.name);
                place.queue.watch.close();
            }
        }
        client.timedOut.complete(false);
        client.session.quota().release(client.reservedBytes);
        client.session.setBlocked(null);
        client.session.channel().resumeWith(() -> {});
    }

    /** Needs the store's lock. Returns null if the request does not wait. */
    private @Nullable BlockedClient block(Session session, Command command, Request request) {
        Request kept = request.copy();
        Wait wait = ((Blocking) command.handler()).waitOf(kept);
        if (wait == null) {
            return null;
        }
        List<Slice> keys = wait.keys();
        BlockedClient client = new BlockedClient(this, session, command, ++arrivals, kept, wait);
        long heapBytes = 2 * kept.heapBytes() + (long) HEAP_BYTES_PER_KEY * keys.size();
        session.quota().reserve(heapBytes);
        client.reservedBytes = heapBytes;
        session.setBlocked(client);
        for (int i = 0; i < keys.size(); i++) {
            Place place = queues.computeIfAbsent(
                            WaitQueue.Name.of(keys.get(i)),
                            name -> new WaitQueue(name, server.store(), this::markReady))
                    .add(client, i);
            if (place != null) {
                client.places.add(place);
            }
        }
        if (wait.timeoutMillis() != Wait.FOREVER) {
            var unused = client.timedOut
                    .completeOnTimeout(true, wait.timeoutMillis(), MILLISECONDS)
                    .thenAccept(expired -> {
                        if (expired) {
                            actor.execute(() -> timeOut(client));
                        }
                    });
        }
        return client;
    }

    private void timeOut(BlockedClient client) {
        serve(); // What was pushed in time comes first.
        end(client, Reply::nilArray);
    }

    /** Any thread. The task is for when no further command comes to have the queue served. */
    private void markReady(WaitQueue queue) {
        if (queue.ready.compareAndSet(false, true)) {
            ready.add(queue);
            if (serveScheduled.compareAndSet(false, true)) {
                actor.execute(this::serveAsScheduled);
            }
        }
    }

    private void serveAsScheduled() {
        serveScheduled.set(false);
        serve();
    }

    private void serve(WaitQueue queue) {
        for (Place place = queue.after(null); place != null; place = queue.after(place)) {
            BlockedClient client = place.client;
            if (queue.watch.isObsolete()) {
                end(client, reply -> reply.error(REPLACED));
            } else if (!client.attempting && place.hasChangedSinceAttempt()) {
                long supply = supplyFor(place);
                if (supply < 0) {
                    return;
                }
                if (supply > queue.attemptsUnderWay) {
                    queue.attemptsUnderWay++;
                    client.promptedBy = queue;
                    retry(client);
                }
            }
        }
    }

    /** Negative if the key has nothing for anybody in its queue. */
    private long supplyFor(Place place) {
        try (ReadAccess access = server.store().read()) {
            probe.use(access).work().reset();
            long supply = place.client.wait.supply(probe, place.keyIndex);
            return supply > 0 || place.queue.anyEndsWithKey() || probe.findAny(place.queue.key) ? supply : -1;
        } catch (RuntimeException e) {
            return Long.MAX_VALUE; // The attempt meets the same, and knows what to do about it.
        }
    }

    private void retry(BlockedClient client) {
        if (client.released) {
            return;
        }
        if (client.session.channel().hasHungUp()) {
            client.session.close();
            return;
        }
        try {
            attempt(client);
        } catch (RuntimeException | OutOfMemoryError e) {
            attemptIsOver(client);
            end(client, reply -> reply.error(ErrorReplies.lineFor(e)));
        }
    }

    private void attempt(BlockedClient client) {
        Session session = client.session;
        Command command = client.command;
        long start = session.reply().position();
        client.places.forEach(Place::noteAttempt);
        call.setSession(session);
        call.select(command, client.request);
        if (!forwarder.takes(command) || forwarder.forward(call) == Verdict.RUN_HERE) {
            session.reply().ensureRoomForShortReply();
            try (ReadAccess access = command.access() == Access.WRITE
                    ? server.store().write()
                    : server.store().read()) {
                call.setAccess(access);
                call.run(command, client.request);
            } finally {
                call.setAccess(null);
            }
        }
        if (session.parkedCount() > 0) {
            awaitAttempt(client);
        } else {
            attempted(client, start);
        }
    }

    private void awaitAttempt(BlockedClient client) {
        client.attempting = true;
        client.session.lastParked().whenWritten(start -> {
            if (client.session.reply().position() == start) { // It was a pause, after which the command runs again.
                actor.execute(() -> retry(client));
            } else {
                attempted(client, start);
            }
        });
    }

    private void attempted(BlockedClient client, long start) {
        Reply reply = client.session.reply();
        attemptIsOver(client);
        if (!Blocking.isNil(reply.position() - start)) {
            release(client);
            return;
        }
        reply.truncate(start);
        if (client.ending != null) {
            end(client, client.ending);
        }
    }

    /** Its queues passed it over meanwhile, and kept an element for it. */
    private void attemptIsOver(BlockedClient client) {
        if (client.promptedBy != null) {
            client.promptedBy.attemptsUnderWay--;
            client.promptedBy = null;
        }
        if (client.attempting) {
            client.attempting = false;
            client.places.forEach(place -> markReady(place.queue));
        }
    }

    private static void fail(Session session, Throwable failure) {
        String line = ErrorReplies.lineFor(failure);
        if (!session.unblock(reply -> reply.error(line))) {
            session.reply().error(line);
        }
    }
}
