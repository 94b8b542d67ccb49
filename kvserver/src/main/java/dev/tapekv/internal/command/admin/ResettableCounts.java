package dev.tapekv.internal.command.admin;

import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.metrics.Traffic;
import java.util.LinkedHashMap;
import java.util.Map;

/** The counts of {@code INFO stats}, since {@code CONFIG RESETSTAT}. The metrics behind them never go back. */
final class ResettableCounts {
    private Map<String, Long> atReset = Map.of();

    Map<String, Long> sinceReset(ServerContext server) {
        Map<String, Long> counts = sinceStart(server);
        counts.replaceAll((name, count) -> count - atReset.getOrDefault(name, 0L));
        return counts;
    }

    void reset(ServerContext server) {
        atReset = sinceStart(server);
        server.activity().stats().reset();
    }

    private static Map<String, Long> sinceStart(ServerContext server) {
        Traffic tcp = server.metrics().tcp();
        Traffic http = server.metrics().http();
        Map<String, Long> counts = new LinkedHashMap<>();
        counts.put("total_connections_received", tcp.acceptedConnections());
        counts.put("total_commands_processed", tcp.requests());
        counts.put("rejected_connections", tcp.refusedConnections());
        counts.put("total_error_replies", tcp.errors());
        counts.put("expired_keys", server.store().stats().expiredKeys());
        counts.put("evicted_keys", server.store().stats().evictedKeys());
        counts.put("keyspace_hits", tcp.lookups().hits() + http.lookups().hits());
        counts.put("keyspace_misses", tcp.lookups().misses() + http.lookups().misses());
        return counts;
    }
}
