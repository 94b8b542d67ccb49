package dev.tapekv.internal.watch;

import dev.tapekv.StoreClosedException;
import dev.tapekv.Watch;
import dev.tapekv.internal.DaemonThreads;
import java.lang.System.Logger.Level;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Passes the changes of a source to a listener. */
public final class WatchThread implements Watch {
    private final ChangeSource source;
    private final Consumer<RawChange> listener;
    private final Thread thread;
    private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Apart from {@link #ended}, whose dependents are the application's code. */
    private final CompletableFuture<Void> listenerIdle = new CompletableFuture<>();

    private volatile long version;
    private volatile boolean closed;
    private volatile boolean endObserved;

    private WatchThread(ChangeSource source, Consumer<RawChange> listener, ChangePage first) {
        this.source = source;
        this.listener = listener;
        version = first.version();
        thread = new DaemonThreads("tapekv-watch").newThread(() -> run(first));
    }

    /** Returns once the watch has its place in the store's history. A source's first page has no changes. */
    public static Watch start(ChangeSource source, Consumer<RawChange> listener) {
        try {
            WatchThread watch = new WatchThread(source, listener, source.next());
            watch.thread.start();
            return watch;
        } catch (RuntimeException | Error e) {
            source.close();
            throw e;
        }
    }

    private void run(ChangePage first) {
        Throwable failure = new CancellationException("the watch was closed");
        try (source) {
            for (ChangePage page = first; deliver(page); ) {
                page = source.next();
            }
        } catch (RuntimeException | Error e) {
            failure = closed ? failure : e;
        }
        boolean failed = !closed;
        listenerIdle.complete(null);
        caughtUp.completeExceptionally(failure);
        if (!failed) {
            ended.complete(null);
            return;
        }
        ended.completeExceptionally(failure);
        if (!endObserved && !(failure instanceof StoreClosedException)) {
            System.getLogger(Watch.class.getName()).log(Level.WARNING, "A watch has ended", failure);
        }
    }

    /** Returns whether to go on. */
    private boolean deliver(ChangePage page) {
        for (RawChange change : page.changes()) {
            if (closed) {
                return false;
            }
            listener.accept(change);
            if (page.isResumable()) {
                version = change.version();
            }
        }
        version = page.version();
        if (page.caughtUp()) {
            caughtUp.complete(null);
        }
        return !closed;
    }

    @Override
    public OptionalLong version() {
        long reached = version;
        return reached == ChangePage.NO_VERSION ? OptionalLong.empty() : OptionalLong.of(reached);
    }

    @Override
    public CompletableFuture<Void> caughtUp() {
        return caughtUp.copy();
    }

    @Override
    public CompletableFuture<Void> ended() {
        endObserved = true;
        return ended.copy();
    }

    @Override
    public void close() {
        closed = true;
        source.close();
        if (Thread.currentThread() != thread) {
            listenerIdle.join();
        }
    }
}
