package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.dispatch.Dispatcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Serves RESP on a bound socket, wholly on the actor's thread. Start and close it from any other thread. */
public final class RespServer implements AutoCloseable {
    private static final int MAX_ACCEPTS_PER_TURN = 64;
    private static final long ACCEPT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final StoreActor actor;
    final ServerContext context;
    final Dispatcher dispatcher;
    final SharedBuffers buffers = new SharedBuffers();
    final RespConnections connections;
    final @Nullable Tls tls;

    private final ServerSocketChannel listener;
    private final ConnectionLimits limits;
    private final Runnable afterTurn = this::afterTurn;
    private @Nullable SelectionKey pausedKey;
    private long pausedNanos;
    private long lastId;

    public RespServer(
            ServerSocketChannel listener,
            @Nullable SSLContext sslContext,
            ConnectionLimits limits,
            StoreActor actor,
            ServerContext context,
            CommandForwarder forwarder) {
        this.listener = listener;
        this.tls = sslContext == null ? null : new Tls(sslContext);
        this.limits = limits;
        this.actor = actor;
        this.context = context;
        this.dispatcher = new Dispatcher(context, forwarder, actor);
        this.connections = new RespConnections(context, limits.stallTimeout().toNanos());
    }

    public void start() {
        actor.executeAndWait(this::listen);
    }

    /** Closes the listener and every connection. */
    @Override
    public void close() {
        actor.executeAndWait(() -> {
            actor.loop().removeAfterTurn(afterTurn);
            try {
                listener.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                connections.closeAll();
                actor.loop().releaseClosedChannels();
            }
        });
        if (tls != null) {
            tls.close();
        }
    }

    private void listen() {
        try {
            listener.configureBlocking(false);
            SelectionKey key = actor.loop().register(listener, SelectionKey.OP_ACCEPT, () -> {});
            key.attach((Runnable) () -> accept(key));
            actor.loop().addAfterTurn(afterTurn);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void accept(SelectionKey key) {
        try {
            for (int i = 0; i < MAX_ACCEPTS_PER_TURN; i++) {
                SocketChannel channel = listener.accept();
                if (channel == null) {
                    return;
                }
                admit(channel);
            }
        } catch (IOException outOfDescriptors) {
            // The listener would stay ready, and the loop would spin.
            key.interestOps(0);
            pausedKey = key;
            pausedNanos = System.nanoTime();
        }
    }

    private void admit(SocketChannel channel) {
        try {
            channel.configureBlocking(false);
            if (connections.count() < limits.maxConnections()) {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
                channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
                connections.add(new Connection(this, channel, ++lastId));
                return;
            }
            if (tls == null) {
                String refusal = "-ERR max number of clients reached: the limit is " + limits.maxConnections() + "\r\n";
                channel.write(ByteBuffer.wrap(refusal.getBytes(UTF_8)));
            }
        } catch (IOException | LimitExceededException | OutOfMemoryError ignored) {
            // The client has gone already, or there is no memory for it.
        }
        context.metrics().tcp().connectionRefused();
        new Transport(channel).close();
    }

    private void afterTurn() {
        if (connections.afterTurn()) {
            actor.loop().forceTurn();
        }
        if (pausedKey != null && System.nanoTime() - pausedNanos > ACCEPT_PAUSE_NANOS) {
            pausedKey.interestOps(SelectionKey.OP_ACCEPT);
            pausedKey = null;
        }
    }
}
