package dev.tapekv.internal.command.admin;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandStats;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.pubsub.TopicKind;
import dev.tapekv.internal.store.StoreStats;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Spaces;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The text of {@code INFO}: the fields of Redis that clients and monitors rely on, and then all of the server's metrics. */
final class Info {
    private static final long WORK_BYTES = 1 << 20;

    private final Request request;
    private final StringBuilder text = new StringBuilder();

    private Info(Request request) {
        this.request = request;
    }

    static void reply(CommandContext call, ResettableCounts counts) {
        call.spendOnQuery(WORK_BYTES);
        Info info = new Info(call.request());
        info.describe(call, counts);
        call.reply().verbatim(info.text.toString());
    }

    private void describe(CommandContext call, ResettableCounts counts) {
        ServerContext server = call.server();
        StoreStats store = server.store().stats();
        if (startSection("Server")) {
            long uptimeSeconds = (System.currentTimeMillis() - server.startedAtMillis()) / 1000;
            field("redis_version", Version.REDIS);
            field("server_name", "tapekv");
            field("tapekv_version", Version.TAPEKV);
            field("redis_mode", "standalone");
            field("os", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
            field("process_id", ProcessHandle.current().pid());
            field("tcp_port", server.port());
            field("uptime_in_seconds", uptimeSeconds);
            field("uptime_in_days", uptimeSeconds / 86_400);
        }
        if (startSection("Clients")) {
            field("connected_clients", server.sessions().size());
            field("maxclients", server.settings().get("maxclients"));
            field(
                    "blocked_clients",
                    server.sessions().stream().filter(Session::isBlocked).count());
        }
        if (startSection("Memory")) {
            long usedBytes = MemoryCommands.usedBytes(store);
            field("used_memory", usedBytes);
            field("used_memory_human", String.format(Locale.ROOT, "%.2fM", usedBytes / (double) (1 << 20)));
            field("maxmemory", server.settings().get("maxmemory"));
            field("maxmemory_policy", server.settings().get("maxmemory-policy"));
        }
        if (startSection("Persistence")) {
            field("loading", 0);
            field("aof_enabled", 1);
            field("aof_rewrite_in_progress", store.compacting() ? 1 : 0);
            field("aof_last_write_status", store.failed() || store.diskFull() ? "err" : "ok");
            field("aof_current_size", store.diskBytes());
        }
        if (startSection("Stats")) {
            counts.sinceReset(server).forEach(this::field);
            field("instantaneous_ops_per_sec", server.metrics().tcp().requestsPerSecond());
            field("pubsub_channels", server.broker().topics(TopicKind.CHANNEL).count());
            field("pubsub_patterns", server.broker().patternCount());
        }
        if (startSection("Replication")) { // Every server takes writes, which is what clients mean by a master.
            field("role", "master");
            field("connected_slaves", 0);
        }
        if (startSection("Cluster")) {
            field("cluster_enabled", 0);
        }
        if (startSection("Metrics")) {
            server.metrics().report().toInfoFields().forEach(this::field);
        }
        if (isAskedFor("commandstats")) {
            title("Commandstats");
            server.activity().stats().commands(server.commands()).forEach(this::describeCommand);
        }
        if (startSection("Errorstats")) {
            server.activity().stats().errors().forEach((code, count) -> field("errorstat_" + code, "count=" + count));
        }
        if (startSection("Keyspace")) {
            if (call.isInTransaction()) {
                describeDatabases(call.reader());
            } else {
                try (ReadAccess access = server.store().read()) {
                    describeDatabases(access);
                }
            }
        }
    }

    private void describeCommand(String name, CommandStats.Counts counts) {
        field(
                "cmdstat_" + name,
                String.format(
                        Locale.ROOT,
                        "calls=%d,usec=%d,usec_per_call=%.2f,rejected_calls=%d,failed_calls=%d",
                        counts.calls(),
                        counts.nanos() / 1000,
                        (double) counts.nanos() / 1000 / (double) Math.max(1, counts.calls()),
                        counts.rejected(),
                        counts.failed()));
    }

    private void describeDatabases(ReadAccess store) {
        for (int database = 0; database < Spaces.DATABASES; database++) {
            if (store.size(database) > 0) {
                field(
                        "db" + database,
                        "keys=" + store.size(database) + ",expires=" + store.expiringKeys(database) + ",avg_ttl=0");
            }
        }
    }

    /** Returns whether the request asks for the section. */
    private boolean startSection(String title) {
        boolean wanted = request.count() == 1 || isNamed("default") || isAskedFor(title.toLowerCase(Locale.ROOT));
        if (wanted) {
            title(title);
        }
        return wanted;
    }

    private boolean isAskedFor(String section) {
        return Stream.of(section, "all", "everything").anyMatch(this::isNamed);
    }

    private void title(String title) {
        text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
    }

    private boolean isNamed(String section) {
        return IntStream.range(1, request.count()).anyMatch(index -> request.is(index, section));
    }

    private void field(String name, Object value) {
        text.append(name).append(':').append(value).append("\r\n");
    }
}
