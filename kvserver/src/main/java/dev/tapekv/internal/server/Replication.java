package dev.tapekv.internal.server;

import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.operation.Backend;

/** What stands between a server and its store when that is one of several replicas. */
public interface Replication {
    /** Takes the actor's place for other threads. */
    Backend backend();

    /** Called once, before the first connection is accepted. It may add commands and metrics. */
    CommandForwarder attach(ServerContext server);
}
