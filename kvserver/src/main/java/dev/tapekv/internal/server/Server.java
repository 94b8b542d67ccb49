package dev.tapekv.internal.server;

import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.command.Activity;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.MessageRelay;
import dev.tapekv.internal.command.RecentWrites;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.Settings;
import dev.tapekv.internal.command.admin.ServerCommands;
import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.feed.KeyspaceNotifier;
import dev.tapekv.internal.feed.WatchCommand;
import dev.tapekv.internal.http.HttpListener;
import dev.tapekv.internal.http.exchange.HttpSettings;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.metrics.StoreMetrics;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.ProcedureCommands;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.pubsub.Broker;
import dev.tapekv.internal.resp.RespServer;
import dev.tapekv.internal.script.ScriptCommands;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a store over TCP and HTTP. It owns neither the store nor its actor, and must be closed before them.
 *
 * <p>It starts in two steps, so that a port in use is found before a folder is created or recovered.
 */
public final class Server implements AutoCloseable {
    private final ServerOptions options;
    private final InetAddress address;
    private final ServerSocketChannel tcpSocket;
    private final int port;

    /** Holds the HTTP port until its listener binds it. */
    private final @Nullable ServerSocketChannel httpReservation;

    private final int httpPort;
    private final CommandTable commands = StandardCommands.table();
    private final Metrics metrics = new Metrics();
    private final List<String> urls = new ArrayList<>();

    /** What {@link #close} does, the last started first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private Server(
            ServerOptions options,
            InetAddress address,
            ServerSocketChannel tcpSocket,
            @Nullable ServerSocketChannel httpReservation) {
        this.options = options;
        this.address = address;
        this.tcpSocket = tcpSocket;
        this.httpReservation = httpReservation;
        port = tcpSocket.socket().getLocalPort();
        httpPort = httpReservation == null
                ? ServerOptions.OFF
                : httpReservation.socket().getLocalPort();
        closers.push(() -> Ports.release(tcpSocket));
        closers.push(() -> Ports.release(httpReservation));
    }

    /**
     * Takes the ports. Clients that connect now wait until {@link #serve}.
     *
     * @throws StartupException if a port cannot be had, or the options would expose the data
     */
    public static Server bind(ServerOptions options) {
        InetAddress address = Ports.resolve(options.bind);
        options.checkExposure(address);
        ServerSocketChannel tcp = Ports.bind(address, options.port, "TCP");
        try {
            boolean http = options.httpPort != ServerOptions.OFF;
            return new Server(options, address, tcp, http ? Ports.bind(address, options.httpPort, "HTTP") : null);
        } catch (RuntimeException e) {
            Ports.release(tcp);
            throw e;
        }
    }

    /** Binds and serves. */
    public static Server start(StoreActor actor, ServerOptions options) {
        Server server = bind(options);
        try {
            server.serve(actor);
            return server;
        } catch (RuntimeException | Error e) {
            server.close();
            throw e;
        }
    }

    /** More commands may be added before {@link #serve}. */
    public CommandTable commands() {
        return commands;
    }

    public Metrics metrics() {
        return metrics;
    }

    public void serve(StoreActor actor) {
        serve(actor, null);
    }

    /** As a member of a cluster, unless {@code replication} is null. */
    public synchronized void serve(StoreActor actor, @Nullable Replication replication) {
        Backend backend = replication == null ? actor : replication.backend();
        Settings settings = ServerCommands.fixedSettings(
                port, options.limits.maxConnections(), actor.store().evictsWhenFull());
        ServerContext context = new ServerContext(
                actor.store(),
                backend,
                commands,
                options.budget,
                metrics,
                options.password,
                port,
                System.currentTimeMillis(),
                settings,
                new Activity(commands, metrics.tcp(), settings),
                new Broker(),
                new RecentWrites(),
                new LinkedHashSet<>());
        metrics.include(report -> {
            StoreMetrics.describe(actor.store().stats(), report);
            report.gauge("actor_backlog", "Calls that wait for the actor or for a force.", actor.backlog());
            report.gauge("buffer_used_bytes", "Heap held for requests and replies.", options.budget.usedBytes());
            report.gauge("buffer_max_bytes", "The budget for requests and replies.", options.budget.capacityBytes());
        });
        MessageRelay.listen(context);
        ProcedureRunner procedures = new ProcedureRunner(options.procedures, context.backend());
        closers.push(procedures::close);
        ProcedureCommands.addTo(commands, procedures);
        addScripts(context, actor);
        Feed feed = new Feed(actor, backend);
        closers.push(feed::close);
        WatchCommand.addTo(commands, feed);
        KeyspaceNotifier.addTo(context, feed, actor, options.keyspaceEvents);
        metrics.include(report -> report.gauge("watches", "Watches that are open.", feed.watchCount()));
        CommandForwarder forwarder = replication == null ? CommandForwarder.LOCAL : replication.attach(context);
        RespServer resp = new RespServer(tcpSocket, options.tls, options.limits, actor, context, forwarder);
        resp.start();
        closers.push(resp::close);
        urls.add(url("tapekv", port));
        Ports.release(httpReservation);
        if (httpPort != ServerOptions.OFF) {
            serveHttp(backend, feed, procedures, () -> actor.store().stats().failed());
        }
    }

    private void addScripts(ServerContext context, StoreActor actor) {
        try {
            ScriptCommands scripts = ScriptCommands.addTo(context, options.scripts);
            closers.push(() -> actor.execute(scripts::close));
        } catch (LinkageError e) {
            throw new StartupException(
                    "scripts need party.iroiro.luajava:lua51 and its natives on the class path, and a temporary folder"
                            + " (java.io.tmpdir) from which those can be loaded: " + e,
                    e);
        }
    }

    private void serveHttp(Backend backend, Feed feed, ProcedureRunner procedures, BooleanSupplier storeFailed) {
        HttpSettings settings =
                HttpSettings.of(new InetSocketAddress(address, httpPort), options.password, options.tls);
        try {
            HttpListener http =
                    HttpListener.start(settings, backend, feed, procedures, options.budget, metrics, storeFailed);
            closers.push(http::close);
            closers.push(feed::close); // First, since the listener waits for its answers to end.
            urls.add(url("http", httpPort));
        } catch (IOException e) {
            throw new StartupException(
                    "cannot listen for HTTP on " + Ports.authority(address, httpPort) + ": " + e.getMessage(), e);
        } catch (NoClassDefFoundError e) {
            throw new StartupException(
                    "HTTP needs de.ruedigermoeller:kontraktor-http and io.undertow:undertow-core on the class path", e);
        }
    }

    public int port() {
        return port;
    }

    /** {@link ServerOptions#OFF} if there is none. */
    public int httpPort() {
        return httpPort;
    }

    /** Where it is being served. */
    public synchronized List<String> urls() {
        return List.copyOf(urls);
    }

    @Override
    public synchronized void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private String url(String scheme, int portNumber) {
        return scheme + (options.tls == null ? "" : "s") + "://" + Ports.authority(address, portNumber);
    }
}
