package dev.tapekv.internal.cli.serve;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.cli.tool.ToolCommand;
import dev.tapekv.internal.cluster.Member;
import dev.tapekv.internal.cluster.config.ClusterOptions;
import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.procedure.Plugins;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = "Serve a store until SIGTERM or Ctrl-C.",
        footer = "%nEach option is also an environment variable: TAPEKV_HTTP_PORT for --http-port.",
        sortOptions = false,
        defaultValueProvider = EnvironmentDefaults.class)
public final class ServeCommand implements Callable<Integer> {
    enum Sync {
        EVERYSEC,
        ALWAYS
    }

    enum WhenFull {
        REFUSE,
        EVICT
    }

    @Spec
    CommandSpec spec;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The store's folder, created if missing. Default: data.")
    Path data = Path.of("data");

    @Option(
            names = "--sync",
            paramLabel = "everysec|always",
            description = "Force writes to the disk once a second, or before each is acknowledged. Default: everysec.")
    Sync sync = Sync.EVERYSEC;

    @Option(
            names = "--max-disk",
            paramLabel = "SIZE",
            converter = Converters.Size.class,
            description = "The most that the folder may take, such as 20G. Default: no limit.")
    long maxDiskBytes = Long.MAX_VALUE;

    @Option(
            names = "--when-full",
            paramLabel = "refuse|evict",
            description =
                    "At --max-disk, refuse writes, or delete the keys that have not been used lately. Default: refuse.")
    WhenFull whenFull = WhenFull.REFUSE;

    @Option(
            names = "--history",
            paramLabel = "SIZE",
            converter = Converters.Size.class,
            description = "Keep this much of the newest log, for watches that fall behind or resume. Default: 16M.")
    @Nullable
    Long historyBytes;

    @Option(
            names = "--notify-keyspace-events",
            paramLabel = "LETTERS",
            converter = Converters.KeyspaceEvents.class,
            description = "Publish Redis's keyspace notifications from the start, such as KEA. Default: none.")
    String keyspaceEvents = "";

    @Option(names = "--plugins", paramLabel = "DIR", description = "Install the procedures of the jars in this folder.")
    @Nullable
    Path plugins;

    @Mixin
    ScriptOptions scripts;

    @Mixin
    ListenOptions listen;

    @Mixin
    MemberOptions member;

    @Override
    public Integer call() {
        ServerLog.install();
        CommandLine command = spec.commandLine();
        StoreOptions storeOptions = storeOptions(command);
        StopSignal stop = new StopSignal();
        int status = ToolCommand.FAILED;
        try {
            KeyManager[] identity = listen.readIdentity(command);
            ClusterOptions cluster = member.toClusterOptions(command, data, listen, identity);
            if (identity != null) {
                ClusterOptions.Tls members = cluster == null ? null : cluster.tls();
                PemFiles.dateWarnings(identity, members == null ? null : members.authority(), Instant.now())
                        .forEach(ServerLog::warn);
            }
            try (Server server = Server.bind(listen.toServerOptions(command, identity)
                            .keyspaceEvents(keyspaceEvents)
                            .procedures(procedures(command))
                            .scripts(scripts.toLimits(command)));
                    Store store = cluster == null
                            ? Store.open(data, storeOptions)
                            : Member.openStore(cluster, storeOptions)) {
                stop.listen();
                serve(server, store, cluster, stop);
            }
            command.getOut().println("TapeKV has stopped");
            status = 0;
        } catch (TapeKvException e) {
            ToolCommand.printFailure(
                    command, e); // Here, because after a signal the JVM halts as soon as it has the status.
        } finally {
            stop.exitWith(status);
        }
        return status;
    }

    private void serve(Server server, Store store, @Nullable ClusterOptions cluster, StopSignal stop) {
        try (StoreActor actor = StoreActor.start(store);
                server;
                Member self = cluster == null ? null : new Member(cluster, actor)) {
            server.serve(actor, self);
            announce(server, store, spec.commandLine().getOut());
            if (self != null) {
                self.start();
            }
            stop.awaitOr(self == null ? new CompletableFuture<>() : self.failure());
        }
    }

    private void announce(Server server, Store store, PrintWriter out) {
        out.println("Serving " + data.toAbsolutePath().normalize() + ", with "
                + store.stats().keys() + " keys");
        out.println("TapeKV " + Version.TAPEKV + " is ready: " + String.join(" ", server.urls()));
    }

    private Procedures procedures(CommandLine command) {
        if (plugins == null) {
            return Procedures.NONE;
        }
        Procedures procedures = Plugins.load(plugins);
        command.getOut().println("Procedures: " + (procedures.isEmpty() ? "none in " + plugins : procedures));
        return procedures;
    }

    private StoreOptions storeOptions(CommandLine command) {
        if (data.toString().isEmpty()) {
            throw new ParameterException(command, "--data must name a folder");
        }
        if (maxDiskBytes < StoreOptions.MIN_MAX_DISK_BYTES) {
            throw new ParameterException(command, "--max-disk must be at least 1M, not " + maxDiskBytes + " bytes");
        }
        if (whenFull == WhenFull.EVICT && maxDiskBytes == Long.MAX_VALUE) {
            throw new ParameterException(command, "--when-full evict needs --max-disk, the size of the cache");
        }
        StoreOptions options = new StoreOptions();
        if (historyBytes != null) {
            options.historyBytes(historyBytes);
        }
        return options.syncAlways(sync == Sync.ALWAYS)
                .maxDiskBytes(maxDiskBytes)
                .evictWhenFull(whenFull == WhenFull.EVICT)
                .onProgress(new RecoveryProgress(command.getErr(), System::nanoTime))
                .onWarning(ServerLog::warn);
    }
}
