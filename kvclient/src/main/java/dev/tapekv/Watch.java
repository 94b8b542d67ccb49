package dev.tapekv;

import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Passes a store's committed changes to a listener, in order and once each, on a daemon thread of its own. The listener may
 * block, and may use the store: a slow one falls behind, and holds up nobody. A remote watch has a connection of its own,
 * and after losing that it goes on where it was, with any of the store's addresses, for however long that takes.
 *
 * <p>Any thread may call. Applications do not implement this interface: it may gain methods.
 */
public interface Watch extends AutoCloseable {
    /**
     * Returns the version up to which the listener has had every change, to be kept for {@link WatchStart#after}. It also
     * moves on, every few seconds, past the changes of other keys. It is empty until a watch that began with the {@linkplain
     * WatchStart#contents contents} has given them all, and what changed meanwhile.
     */
    OptionalLong version();

    /** Completes once the listener has had all that was committed before the watch began. Fails if it ends before that. */
    CompletableFuture<Void> caughtUp();

    /**
     * Completes when the watch is closed, and fails if anything else ends it: a {@link HistoryLostException}, the closing of
     * its store, or what the listener threw. If this method was never called, such a failure is logged.
     */
    CompletableFuture<Void> ended();

    /** Ends the watch, and waits for a call of the listener that is under way, unless that is the caller. */
    @Override
    void close();
}
