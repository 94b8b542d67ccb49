package dev.tapekv.internal.feed;

import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.ChangeSource;
import java.util.concurrent.CompletionException;

/** A subscription, for a thread of this process to wait on. */
public record BlockingChanges(Subscription subscription) implements ChangeSource {
    @Override
    public ChangePage next() {
        try {
            return subscription.next().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public void close() {
        subscription.close();
    }
}
