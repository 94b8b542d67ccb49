package dev.tapekv.internal.remote;

import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.api.Callbacks;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.WatchQuery;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends any RESP command to one of several servers, from any number of threads, over one socket at a time. Commands
 * that arrive during a write share the next one. Replies come in order, so a command that blocks on the server wants a
 * connection of its own. Three daemon threads serve it: one sends and reconnects, one receives, one watches the time.
 *
 * <p>A reply is a byte array, a String for a status, a Long, null, or a List of these and of {@link ErrorReply}. An
 * error as the whole reply is thrown.
 */
public final class ServerConnection implements AutoCloseable {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration MAX_TIMEOUT = Duration.ofDays(3650);
    private static final long MAX_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(5);
    private static final int MAX_BACKOFF_DOUBLINGS = 6;

    private final Dialer dialer;
    private final Duration timeout;
    private final Outbox outbox;
    private final Callbacks callbacks;
    private final Thread timer;
    private final Set<RemoteChanges> watches = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    private ServerConnection(Dialer dialer, Duration timeout) {
        this.timeout = timeout;
        this.dialer = dialer;
        outbox = new Outbox(timeout);
        callbacks = new Callbacks(timeout);
        timer = new DaemonThreads("tapekv-timeouts")
                .newThread(() -> watchTime(Math.min(timeout.toNanos() / 8, MAX_TICK_NANOS)));
    }

    /**
     * Connects to the first of the URL's addresses that answers, trying each once.
     *
     * @param tlsCa the certificates to trust, in PEM; null for the JDK's
     * @throws IllegalArgumentException if the URL is malformed
     * @throws TapeKvException with one line that names the cause
     */
    public static ServerConnection open(
            String url, byte @Nullable [] password, @Nullable Path tlsCa, Duration timeout) {
        Duration bounded = timeout.compareTo(MAX_TIMEOUT) < 0 ? timeout : MAX_TIMEOUT;
        Dialer dialer = new Dialer(Address.parseAll(url), password, tlsCa, bounded);
        Wire first = dialAny(dialer);
        ServerConnection connection = new ServerConnection(dialer, bounded);
        connection.use(first);
        return connection.start();
    }

    /** A new connection with the same settings. It dials for its first command, within that command's timeout. */
    ServerConnection openAnother() {
        return new ServerConnection(new Dialer(dialer), timeout).start();
    }

    /** It has a socket of its own, and ends when this connection is closed. */
    ChangeSource openWatch(WatchQuery query) {
        RemoteChanges changes = new RemoteChanges(new Dialer(dialer), timeout, query, watches);
        if (closed) {
            changes.close();
            throw new StoreClosedException("the store is closed");
        }
        return changes;
    }

    /** Sends a command, and waits for its reply. */
    public @Nullable Object call(Effect effect, byte[]... command) {
        if (Thread.currentThread().isInterrupted()) {
            throw Exchange.notApplied("the calling thread is interrupted");
        }
        CompletableFuture<@Nullable Object> end = new CompletableFuture<>();
        Exchange exchange = new Exchange(command, Exchange.measure(command), effect, false, (reply, failure) -> {
            if (failure == null) {
                end.complete(reply);
            } else {
                end.completeExceptionally(failure);
            }
        });
        outbox.add(exchange);
        try {
            return end.get();
        } catch (ExecutionException e) {
            // The caller's stack says more than that of the thread which made the exception.
            throw (TapeKvException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            String why = "interrupted while waiting for the server";
            throw outbox.withdraw(exchange) ? Exchange.notApplied(why) : exchange.unanswered(why);
        }
    }

    /** Sends a command under the rules of {@link dev.tapekv.AsyncStore}; {@code answer} runs on the callback thread. */
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Effect effect, Function<@Nullable Object, T> answer, byte[]... command) {
        long commandBytes = Exchange.measure(command);
        Callbacks.Pending<@Nullable Object, T> pending = callbacks.admit(commandBytes, answer);
        if (!pending.isRefused()) {
            outbox.add(new Exchange(command, commandBytes, effect, true, pending::finish));
        }
        return pending.future();
    }

    /** Refuses new calls, and waits for those under way, unless the server is gone or this thread is interrupted. */
    @Override
    public void close() {
        while (outbox.windDown() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        outbox.stop();
        closed = true;
        watches.forEach(RemoteChanges::close);
        LockSupport.unpark(timer);
        callbacks.close();
    }

    static Wire dialAny(Dialer dialer) {
        List<String> failures = new ArrayList<>();
        while (true) {
            try {
                return dialer.dialNext();
            } catch (IOException e) {
                failures.add(e.getMessage());
                if (failures.size() == dialer.addressCount()) {
                    throw new StoreUnavailableException(String.join("; ", failures), e);
                }
            }
        }
    }

    private ServerConnection start() {
        timer.start();
        new DaemonThreads("tapekv-sender").newThread(this::sendAndReconnect).start();
        return this;
    }

    private void sendAndReconnect() {
        while (outbox.sendUntilWireIsNeeded()) {
            int rounds = outbox.fruitlessAttempts() / dialer.addressCount();
            if (rounds > 0) {
                LockSupport.parkNanos(FIRST_BACKOFF_NANOS << Math.min(rounds, MAX_BACKOFF_DOUBLINGS));
            }
            try {
                use(dialer.dialNext());
            } catch (IOException | RuntimeException e) {
                boolean forGood = e instanceof TapeKvException && dialer.addressCount() == 1;
                outbox.dialFailed(String.valueOf(e.getMessage()), forGood);
            }
        }
    }

    private void use(Wire wire) {
        if (outbox.attach(wire)) {
            new DaemonThreads("tapekv-receiver")
                    .newThread(new Receiver(wire, outbox))
                    .start();
        } else {
            wire.abort("the store was closed");
        }
    }

    private void watchTime(long tickNanos) {
        while (!closed) {
            LockSupport.parkNanos(tickNanos);
            outbox.expire();
        }
    }
}
