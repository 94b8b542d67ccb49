package dev.tapekv.internal.http;

import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.http.exchange.HttpConnection;
import dev.tapekv.internal.http.exchange.HttpConnections;
import dev.tapekv.internal.http.exchange.HttpSettings;
import dev.tapekv.internal.http.routes.Route;
import dev.tapekv.internal.http.routes.Routes;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.ProcedureRunner;
import io.undertow.Undertow;
import io.undertow.UndertowOptions;
import io.undertow.server.DefaultByteBufferPool;
import io.undertow.server.handlers.PathHandler;
import io.undertow.server.protocol.http.HttpOpenListener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.TimeZone;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.nustaq.kontraktor.remoting.http.undertow.Http4K;
import org.nustaq.kontraktor.util.Pair;
import org.xnio.ChannelListeners;
import org.xnio.IoUtils;
import org.xnio.OptionMap;
import org.xnio.Options;
import org.xnio.StreamConnection;
import org.xnio.channels.AcceptingChannel;

/** The HTTP port of one server. */
public final class HttpListener implements AutoCloseable {
    private static final int BUFFER_BYTES = 16 << 10;
    private static final int IDLE_BUFFERS = 256;
    private static final int BUFFERS_PER_THREAD = 4;
    private static final Duration CLOSING_GRACE = Duration.ofSeconds(2);

    private static final OptionMap SOCKET_OPTIONS = OptionMap.builder()
            .set(Options.TCP_NODELAY, true)
            .set(Options.REUSE_ADDRESSES, true)
            .set(Options.BACKLOG, 4096)
            .getMap();

    private static final OptionMap PROTOCOL_OPTIONS = OptionMap.builder()
            .set(UndertowOptions.DECODE_URL, false) // Undertow's decoding mangles ';' and bytes that are not UTF-8.
            .set(UndertowOptions.ALWAYS_SET_KEEP_ALIVE, false)
            .set(UndertowOptions.ALLOW_UNESCAPED_CHARACTERS_IN_URL, true)
            .set(UndertowOptions.MAX_HEADER_SIZE, HttpConnection.MAX_HEAD_BYTES + 2 * BUFFER_BYTES)
            .set(UndertowOptions.MAX_ENTITY_SIZE, -1L) // Each route has its own limit, and names it.
            .getMap();

    /** Held here, since the JDK forgets the level of a logger that nobody refers to. */
    private static final List<Logger> CHATTY_LOGGERS =
            List.of(Logger.getLogger("io.undertow"), Logger.getLogger("org.xnio"), Logger.getLogger("org.jboss"));

    private final Undertow undertow;
    private final HttpConnections connections;
    private final AcceptingChannel<StreamConnection> port;

    private HttpListener(Undertow undertow, HttpConnections connections, AcceptingChannel<StreamConnection> port) {
        this.undertow = undertow;
        this.connections = connections;
        this.port = port;
    }

    public static HttpListener start(
            HttpSettings settings,
            Backend backend,
            Feed feed,
            ProcedureRunner procedures,
            MemoryBudget budget,
            Metrics metrics,
            BooleanSupplier storeFailed)
            throws IOException {
        CHATTY_LOGGERS.stream().filter(log -> log.getLevel() == null).forEach(log -> log.setLevel(Level.WARNING));
        loadTimeZones();
        InetSocketAddress address = settings.address();
        Pair<PathHandler, Undertow> host = new Host().getServer(address.getPort(), address.getHostString());
        List<Route> routes = Routes.all(backend, feed, procedures, metrics, storeFailed, settings.password());
        RouteHandler handler = new RouteHandler(new RequestGuard(settings), routes);
        host.car().addPrefixPath("/", handler);

        HttpOpenListener protocol = new HttpOpenListener(
                new DefaultByteBufferPool(true, BUFFER_BYTES, IDLE_BUFFERS, BUFFERS_PER_THREAD), PROTOCOL_OPTIONS);
        protocol.setRootHandler(host.car());
        Undertow undertow = host.cdr();
        try {
            HttpConnections connections =
                    new HttpConnections(settings, protocol, handler::handlePlain, budget, metrics.http());
            AcceptingChannel<StreamConnection> port = undertow.getWorker()
                    .createStreamConnectionServer(
                            address, ChannelListeners.openListenerAdapter(connections::accept), SOCKET_OPTIONS);
            port.resumeAccepts();
            return new HttpListener(undertow, connections, port);
        } catch (IOException | RuntimeException e) {
            undertow.stop();
            throw e;
        }
    }

    /**
     * The JDK reads them from a file at first use, and fails for good if no descriptor is free just then. That use would
     * be the warning that none is free, and every Date header needs them.
     */
    private static void loadTimeZones() {
        var unused = TimeZone.getDefault().toZoneId().getRules();
    }

    public int port() {
        return port.getLocalAddress(InetSocketAddress.class).getPort();
    }

    /** Stops listening, gives the requests under way a moment to finish, and drops the connections. */
    @Override
    public void close() {
        IoUtils.safeClose(port);
        connections.awaitAnswers(CLOSING_GRACE);
        undertow.stop();
    }

    /**
     * The threads and the handler tree. It opens no port of its own, since Undertow's listeners have no hook for a new
     * connection, which is where the limits begin. One instance a server: a stopped one never listens again.
     */
    private static final class Host extends Http4K {
        @Override
        protected Undertow.Builder customize(
                Undertow.Builder builder, PathHandler root, int port, String hostName, @Nullable SSLContext tls) {
            int ioThreads = Math.max(1, Math.min(8, Runtime.getRuntime().availableProcessors() / 2));
            return builder.setHandler(root)
                    .setIoThreads(ioThreads)
                    .setWorkerThreads(ioThreads + 1)
                    .setWorkerOption(Options.WORKER_NAME, "tapekv-http")
                    .setWorkerOption(Options.THREAD_DAEMON, true)
                    .setServerOption(UndertowOptions.SHUTDOWN_TIMEOUT, (int) CLOSING_GRACE.toMillis());
        }
    }
}
