package dev.tapekv.internal.command;

import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.store.access.WriteAccess;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Takes commands away from their handlers, to have them answered elsewhere. Only the actor calls it. */
public interface CommandForwarder {
    /** Leaves every command to its handler. */
    CommandForwarder LOCAL = new CommandForwarder() {
        @Override
        public boolean takes(Command command) {
            return false;
        }

        @Override
        public Verdict forward(CommandContext call) {
            return Verdict.RUN_HERE;
        }
    };

    enum Verdict {
        /** It has been answered, or its reply is parked. The connection's next command follows at once. */
        TAKEN,
        /** It is offered again once one of the connection's parked replies has been written. */
        WAIT,
        RUN_HERE
    }

    static CommandForwarder of(ServerContext server) {
        return server.backend() instanceof CommandForwarder cluster ? cluster : LOCAL;
    }

    boolean takes(Command command);

    /** For a command that it {@link #takes}. The store's lock is not held. */
    Verdict forward(CommandContext call);

    /** What those who answer the commands all know. */
    default FeatureLevel featureLevel() {
        return FeatureLevel.LATEST;
    }

    default boolean isClustered() {
        return false;
    }

    /** For the handler of a write in a cluster: has the message handed to every member, if the write commits. */
    default void broadcast(byte[] message) {
        throw new IllegalStateException("a single server has nobody to tell");
    }

    /** Before the server starts. The listener gets every message in order, on the actor, without the store's lock. */
    default void onBroadcast(Consumer<byte[]> listener) {}

    /**
     * Has a write that no client asked for run on the actor and replicated, if this member leads. Completes with whether it
     * was applied. Any thread may call, and should wait for one before it asks for the next.
     */
    default CompletableFuture<Boolean> writeAsLeader(Consumer<WriteAccess> change) {
        return CompletableFuture.completedFuture(false);
    }
}
