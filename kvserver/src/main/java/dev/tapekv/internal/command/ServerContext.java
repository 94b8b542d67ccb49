package dev.tapekv.internal.command;

import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.pubsub.Broker;
import dev.tapekv.internal.store.Store;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The server, as its commands see it.
 *
 * @param backend for work that a parked command goes on with from another thread
 * @param sessions the open TCP connections; only the actor may use the set
 */
public record ServerContext(
        Store store,
        Backend backend,
        CommandTable commands,
        MemoryBudget budget,
        Metrics metrics,
        @Nullable Password password,
        int port,
        long startedAtMillis,
        Settings settings,
        Activity activity,
        Broker broker,
        RecentWrites recentWrites,
        Set<Session> sessions) {}
