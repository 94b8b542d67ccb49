package dev.tapekv.embedded;

import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.api.Callbacks;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All of an embedded store that needs the actor, which starts on first use: asynchronous calls, watches and listeners. */
final class AsyncRuntime {
    private static final Duration WAIT_FOR_ROOM = Duration.ofMinutes(1);
    private static final int MAX_PORT = 65_535;

    private final Store store;
    private final Procedures procedures;
    private final Callbacks callbacks = new Callbacks(WAIT_FOR_ROOM);
    private final Set<Server> servers = ConcurrentHashMap.newKeySet();
    private volatile @Nullable StoreActor actor;
    private @Nullable ProcedureRunner runner;
    private @Nullable Feed feed;
    private boolean closed;

    AsyncRuntime(Store store, Procedures procedures) {
        this.procedures = procedures;
        this.store = store;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The failure goes to the caller's future.
    <T extends @Nullable Object> CompletableFuture<T> apply(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        StoreActor running = actor;
        try {
            running = running == null ? start() : running;
        } catch (StoreClosedException e) {
            return CompletableFuture.failedFuture(e);
        }
        Callbacks.Pending<BatchOutcome, T> pending = callbacks.admit(payloadBytes(operations), answer);
        if (!pending.isRefused()) {
            running.inOrder().apply(operations).whenComplete(pending::finish);
        }
        return pending.future();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The failure goes to the caller's future.
    CompletableFuture<byte @Nullable []> call(String name, List<byte[]> arguments) {
        long bytes = arguments.stream().mapToLong(argument -> argument.length).sum();
        Callbacks.Pending<byte @Nullable [], byte @Nullable []> pending = callbacks.admit(bytes, result -> result);
        if (!pending.isRefused()) {
            try {
                runner().call(name, arguments)
                        .whenComplete((result, failure) ->
                                pending.finish(result, failure == null ? null : Futures.unwrap(failure)));
            } catch (TapeKvException e) {
                pending.finish(null, e);
            }
        }
        return pending.future();
    }

    private synchronized ProcedureRunner runner() {
        StoreActor running = start();
        if (runner == null) {
            runner = new ProcedureRunner(procedures, running.inOrder());
        }
        return runner;
    }

    synchronized Feed feed() {
        StoreActor running = start();
        if (feed == null) {
            feed = new Feed(running, running);
        }
        return feed;
    }

    synchronized Publication publish(ServerOptions options, int port, int httpPort) {
        if (port < 0 || port > MAX_PORT || httpPort < EmbeddedStore.NO_HTTP || httpPort > MAX_PORT) {
            throw new IllegalArgumentException(
                    "ports are from 0 to " + MAX_PORT + ", not " + port + " and " + httpPort);
        }
        Server server =
                Server.start(start(), options.procedures(procedures).port(port).httpPort(httpPort));
        servers.add(server);
        return new Publication() {
            @Override
            public int port() {
                return server.port();
            }

            @Override
            public int httpPort() {
                return server.httpPort();
            }

            @Override
            public void close() {
                server.close();
                servers.remove(server);
            }
        };
    }

    /** Lets the asynchronous calls that were made finish. */
    synchronized void close() {
        closed = true;
        try (callbacks;
                StoreActor unused = actor;
                ProcedureRunner unusedToo = runner;
                Feed watches = feed) {
            servers.forEach(Server::close);
        }
    }

    private synchronized StoreActor start() {
        if (closed) {
            throw new StoreClosedException("the store is closed");
        }
        StoreActor running = actor;
        if (running == null) {
            running = StoreActor.start(store);
            actor = running;
        }
        return running;
    }

    private static long payloadBytes(List<Operation> operations) {
        long bytes = 0;
        for (Operation operation : operations) {
            bytes += operation.key().length + operation.value().length;
            bytes += operation.condition() instanceof Condition.ValueIs is ? is.value().length : 0;
        }
        return bytes;
    }
}
