package dev.tapekv.internal.command;

import dev.tapekv.internal.compat.FeatureLevel;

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

    boolean takes(Command command);

    /** For a command that it {@link #takes}. The store's lock is not held. */
    Verdict forward(CommandContext call);

    /** What those who answer the commands all know. */
    default FeatureLevel featureLevel() {
        return FeatureLevel.LATEST;
    }
}
