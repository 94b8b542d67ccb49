package dev.tapekv.internal.operation;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.Store;

/**
 * What an answer waits for: that all it wrote or saw is as durable as the store promises. If the force fails, a write that
 * was made is in doubt, and any other answer becomes the store's failure.
 */
public final class ForceWait {
    private ForceWait() {}

    /** For a caller that may block, once it has closed its access. */
    public static void await(Store store, boolean wrote) {
        try {
            store.awaitDurable(store.ticket());
        } catch (TapeKvException forceFailed) {
            throw failure(forceFailed, wrote);
        }
    }

    /** For the actor, which asks again after each force. */
    public static boolean isOver(Store store, long ticket, boolean wrote) {
        try {
            return store.isDurable(ticket);
        } catch (TapeKvException forceFailed) {
            throw failure(forceFailed, wrote);
        }
    }

    private static TapeKvException failure(TapeKvException forceFailed, boolean wrote) {
        return wrote
                ? new OutcomeUnknownException(
                        "the write may not survive a restart: " + forceFailed.getMessage(), forceFailed)
                : forceFailed;
    }
}
