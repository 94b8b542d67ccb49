package dev.tapekv.internal.command.admin;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.config.Version;
import dev.tapekv.internal.metrics.Traffic;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.StoreStats;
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

    static void reply(CommandContext call) {
        call.spendOnQuery(WORK_BYTES);
        Info info = new Info(call.request());
        info.describe(call.server());
        call.reply().verbatim(info.text.toString());
    }

    private void describe(ServerContext server) {
        StoreStats store = server.store().stats();
        Traffic tcp = server.metrics().tcp();
        if (startSection("Server")) {
            long uptimeSeconds = (System.currentTimeMillis() - server.startedAtMillis()) / 1000;
            field("redis_version", Version.REDIS);
            field("server_name", "tapekv");
            field("tapekv_version", Version.TAPEKV);
            field("redis_mode", "standalone");
            field("process_id", ProcessHandle.current().pid());
            field("tcp_port", server.port());
            field("uptime_in_seconds", uptimeSeconds);
            field("uptime_in_days", uptimeSeconds / 86_400);
        }
        if (startSection("Clients")) {
            field("connected_clients", server.sessions().size());
            field(
                    "blocked_clients",
                    server.sessions().stream()
                            .filter(session -> session.parkedCount() > 0)
                            .count());
        }
        if (startSection("Memory")) {
            Runtime jvm = Runtime.getRuntime();
            long usedBytes = jvm.totalMemory() - jvm.freeMemory() + store.indexBytes() + store.treeBytes();
            field("used_memory", usedBytes);
            field("used_memory_human", String.format(Locale.ROOT, "%.2fM", usedBytes / (double) (1 << 20)));
            field("maxmemory", 0);
            field("maxmemory_policy", "noeviction");
        }
        if (startSection("Persistence")) {
            field("loading", 0);
            field("aof_enabled", 1);
            field("aof_rewrite_in_progress", store.compacting() ? 1 : 0);
            field("aof_last_write_status", store.failed() || store.diskFull() ? "err" : "ok");
            field("aof_current_size", store.diskBytes());
        }
        if (startSection("Stats")) {
            field("total_connections_received", tcp.acceptedConnections());
            field("total_commands_processed", tcp.requests());
            field("instantaneous_ops_per_sec", tcp.requestsPerSecond());
            field("rejected_connections", tcp.refusedConnections());
            field("total_error_replies", tcp.errors());
            field("expired_keys", store.expiredKeys());
            field("evicted_keys", 0);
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
        if (startSection("Keyspace") && store.keys() > 0) {
            field("db0", "keys=" + store.keys() + ",expires=" + store.expiringKeys() + ",avg_ttl=0");
        }
    }

    /** Returns whether the request asks for the section. */
    private boolean startSection(String title) {
        boolean wanted = request.count() == 1
                || Stream.of(title.toLowerCase(Locale.ROOT), "default", "all", "everything")
                        .anyMatch(this::isNamed);
        if (wanted) {
            text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
        }
        return wanted;
    }

    private boolean isNamed(String section) {
        return IntStream.range(1, request.count()).anyMatch(index -> request.is(index, section));
    }

    private void field(String name, Object value) {
        text.append(name).append(':').append(value).append("\r\n");
    }
}
