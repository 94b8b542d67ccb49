package dev.tapekv.internal.command;

import dev.tapekv.internal.compat.FeatureLevel;

/** Takes commands away from their handlers, to have them answered elsewhere. Only the actor calls it. */
public interface CommandForwarder {
    /** Leaves every command to its handler. */
    CommandForwarder LOCAL = new CommandForwarder() {
        @Override
        public boolean takes(Session session, Command command) {
            return false;
        }

        @Override
        public void route(CommandContext call) {
            throw new IllegalStateException("no command is taken");
        }
    };

    boolean takes(Session session, Command command);

    /** What those who answer the commands all know. */
    default FeatureLevel featureLevel() {
        return FeatureLevel.LATEST;
    }

    /** If so, a connection that awaits a reply gets no more commands routed until it has had one. */
    default boolean isCongested() {
        return false;
    }

    /**
     * Must {@link CommandContext#park}, or throw before it does. A connection's next command is routed without waiting for this
     * one's reply, and the replies are put in order. Any other command waits for them all.
     */
    void route(CommandContext call);
}
