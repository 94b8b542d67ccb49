package dev.tapekv.internal.command;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.collection.PartPrefetch;

/**
 * The handler of a command that can name the parts it will use. Those are keys that no request has, so the dispatcher asks for
 * them when a pipeline repeats the command on one collection.
 */
public record Prefetching(Handler handler, Parts parts) implements Handler {
    @FunctionalInterface
    public interface Parts {
        /** The requests from one index up to another have the same key, and each has the right number of arguments. */
        void addTo(PartPrefetch prefetch, CommandContext call, Request[] requests, int from, int to);
    }

    @Override
    public void run(CommandContext call) {
        handler.run(call);
    }
}
