package dev.tapekv.internal.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.KeyRange;
import dev.tapekv.StoreClosedException;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.watch.ChangePage;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.function.Consumer;

/** The watches of one server, or of one embedded store. It has no threads until the first begins. Any thread may call. */
public final class Feed implements AutoCloseable {
    private static final int CATCH_UP_THREADS = 2;

    private final StoreActor actor;
    private final Backend backend;
    private final Tailer tailer;
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(
            CATCH_UP_THREADS, new DaemonThreads("tapekv-catch-up"), new DiscardPolicy());

    /** Apart from the pool, which may be waiting for the disk. */
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("tapekv-heartbeat"), new DiscardPolicy());

    private CompletableFuture<?> membershipCheck = CompletableFuture.completedFuture(null);
    private boolean started;
    private boolean closed;

    /** @param backend the actor itself, or what stands in for it in a cluster */
    public Feed(StoreActor actor, Backend backend) {
        this.actor = actor;
        this.backend = backend;
        tailer = new Tailer(actor.store(), actor);
    }

    /** Of database 0. It never blocks; a failure to begin is that of the first page. */
    public Subscription subscribe(WatchQuery query) {
        return subscribe(new Selection(query, false), catchUp -> catchUp.open(query));
    }

    /** Of every database, without values, and after any number that is within the history. */
    Subscription subscribeToAllKeys(long afterVersion) {
        WatchQuery query = new WatchQuery(KeyRange.all(), WatchStart.after(afterVersion), WatchQuery.Values.NONE);
        return subscribe(new Selection(query, true), catchUp -> catchUp.openAbove(afterVersion));
    }

    private Subscription subscribe(Selection selection, Consumer<CatchUp> open) {
        Subscription subscription = new Subscription(selection, this::forget);
        if (admit(subscription)) {
            open.accept(new CatchUp(actor.store(), backend, pool, tailer, subscription));
        } else {
            subscription.fail(closedException());
        }
        return subscription;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    public int watchCount() {
        return subscriptions.size();
    }

    /** For work on pages that is too long for the thread that delivers them. */
    Executor pool() {
        return pool;
    }

    private synchronized boolean admit(Subscription subscription) {
        if (!started) {
            started = true;
            var unused = timer.scheduleWithFixedDelay(
                    this::heartbeat, ChangePage.HEARTBEAT_MILLIS, ChangePage.HEARTBEAT_MILLIS, MILLISECONDS);
        }
        return !closed && subscriptions.add(subscription);
    }

    private void forget(Subscription subscription) {
        subscriptions.remove(subscription);
        pool.execute(() -> tailer.forget(subscription));
    }

    private void heartbeat() {
        subscriptions.forEach(Subscription::heartbeat);
        if (!subscriptions.isEmpty()
                && membershipCheck.isDone()
                && !backend.memberStatus().isEmpty()) {
            // A member that is cut off gets no changes, and its watches would take that for quiet.
            membershipCheck = backend.read(access -> true).exceptionally(failure -> {
                failAll(Futures.unwrap(failure));
                return false;
            });
        }
    }

    private void failAll(Throwable cause) {
        subscriptions.forEach(subscription -> subscription.fail(cause));
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        failAll(closedException());
        timer.shutdown();
        pool.shutdown();
        tailer.close();
    }

    private static StoreClosedException closedException() {
        return new StoreClosedException("the store is closed");
    }
}
