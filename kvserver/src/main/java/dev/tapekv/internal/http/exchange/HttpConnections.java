package dev.tapekv.internal.http.exchange;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.metrics.Traffic;
import io.undertow.connector.PooledByteBuffer;
import io.undertow.protocols.ssl.UndertowXnioSsl;
import io.undertow.server.protocol.http.HttpOpenListener;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.xnio.ChannelListener;
import org.xnio.ChannelListeners;
import org.xnio.IoUtils;
import org.xnio.OptionMap;
import org.xnio.StreamConnection;

/** The open connections, and what they share: their number and the memory budget. IO threads call it. */
public final class HttpConnections {
    private final HttpSettings settings;
    final HttpOpenListener protocol;
    final Consumer<HttpExchange> plainHandler;
    private final MemoryBudget budget;
    private final Traffic traffic;
    private final Set<HttpConnection> open = ConcurrentHashMap.newKeySet();

    public HttpConnections(
            HttpSettings settings,
            HttpOpenListener protocol,
            Consumer<HttpExchange> plainHandler,
            MemoryBudget budget,
            Traffic traffic) {
        this.settings = settings;
        this.protocol = protocol;
        this.plainHandler = plainHandler;
        this.budget = budget;
        this.traffic = traffic;
    }

    public void accept(StreamConnection socket) {
        if (isBeyondBoundAddress(socket)) {
            IoUtils.safeClose(socket);
            return;
        }
        if (open.size() >= settings.maxConnections() && !dropLongestStalled()) {
            refuse(socket);
            return;
        }
        LazySuspension.install(socket.getSourceChannel());
        StreamConnection channel = secured(socket);
        HttpConnection connection = new HttpConnection(channel, this, settings.stallPeriod());
        open.add(connection);
        traffic.connectionOpened();
        if (settings.tls() == null) {
            channel.setCloseListener(closed -> forget(connection));
            new PlainConnection(connection, this).start();
        } else {
            giveToUndertow(connection, null);
        }
    }

    /** For good, with the bytes that have been read and not answered. */
    void giveToUndertow(HttpConnection connection, @Nullable PooledByteBuffer unanswered) {
        StreamConnection channel = connection.channel;
        protocol.handleEvent(channel, unanswered);
        if (channel.isOpen()) {
            ChannelListener<? super StreamConnection> undertows = channel.getCloseListener();
            channel.setCloseListener(closed -> {
                ChannelListeners.invokeChannelListener(closed, undertows);
                forget(connection);
            });
        } else {
            forget(connection);
        }
    }

    /** Takes memory from the budget, if need be from clients that hold it and have stopped moving. */
    boolean tryReserve(long bytes, HttpConnection asking) {
        if (budget.tryReserve(bytes)) {
            return true;
        }
        for (HttpConnection other : open) {
            if (other != asking && other.stalledNanos() > 0 && other.holdsMemory()) {
                other.drop();
                if (budget.tryReserve(bytes)) {
                    return true;
                }
            }
        }
        return false;
    }

    MemoryBudget budget() {
        return budget;
    }

    Traffic traffic() {
        return traffic;
    }

    /** Any thread may call. */
    public void awaitAnswers(Duration patience) {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        while (open.stream().anyMatch(HttpConnection::isInExchange) && System.nanoTime() - deadlineNanos < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    /** Java takes 0.0.0.0 to mean every IPv6 address too, and XNIO has no way to say otherwise. */
    private boolean isBeyondBoundAddress(StreamConnection socket) {
        return settings.address().getAddress() instanceof Inet4Address
                && !(socket.getLocalAddress(InetSocketAddress.class).getAddress() instanceof Inet4Address);
    }

    private StreamConnection secured(StreamConnection socket) {
        SSLContext tls = settings.tls();
        return tls == null
                ? socket
                : new UndertowXnioSsl(socket.getWorker().getXnio(), OptionMap.EMPTY, tls)
                        .wrapExistingConnection(socket, OptionMap.EMPTY, false);
    }

    private boolean dropLongestStalled() {
        HttpConnection longest = null;
        long longestNanos = 0;
        for (HttpConnection connection : open) {
            long nanos = connection.stalledNanos();
            if (nanos > longestNanos) {
                longest = connection;
                longestNanos = nanos;
            }
        }
        if (longest != null) {
            longest.drop();
        }
        return longest != null;
    }

    private void refuse(StreamConnection socket) {
        traffic.connectionRefused();
        if (settings.tls() == null) {
            new Problem(503, "the limit of " + settings.maxConnections() + " HTTP connections is reached")
                    .sendRaw(socket.getSinkChannel().getConduit());
        }
        IoUtils.safeClose(socket);
    }

    private void forget(HttpConnection connection) {
        if (open.remove(connection)) {
            connection.closed();
            traffic.connectionClosed();
        }
    }
}
