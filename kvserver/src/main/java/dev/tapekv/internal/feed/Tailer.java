package dev.tapekv.internal.feed;

import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.feed.Subscription.Offer;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.feed.ChangeCursor;
import dev.tapekv.internal.store.feed.ChangeCursor.Mark;
import dev.tapekv.internal.store.feed.ChangeCursor.Pass;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.watch.RawChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the end of the log once for all the watches that keep up with it. After a pause, the next write wakes it; while
 * writes pour in it looks at intervals instead, so that they pay for no wake-ups, and skips those that nobody watches. A few writes that the actor has made are
 * read by the actor itself, which spares their events two changes of thread.
 */
final class Tailer implements AutoCloseable {
    private static final long POLL_NANOS = 1_000_000;
    private static final int STEP_LOG_BYTES = 4 << 20;

    /** What the actor reads itself: a few microseconds' worth. */
    private static final int ACTOR_LOG_BYTES = 16 << 10;

    /** A watch that it serves. It has had the changes up to {@code joinedVersion}, which the tailer may be behind. */
    private record Follower(CatchUp catchUp, Selection selection, long joinedVersion) {}

    private final Store store;
    private final StoreActor actor;
    private final Thread thread = new DaemonThreads("tapekv-tailer").newThread(this::run);
    private final Runnable wakeUp = this::wakeUp;

    /** Fair, so that a watch can join a busy tailer. Guards all that is not volatile. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private final Map<Subscription, Follower> followers = new HashMap<>();
    private final PrefixTrie<Follower> byPrefix = new PrefixTrie<>();

    /** Those with changes that have yet to be offered. */
    private final Set<Follower> touched = new LinkedHashSet<>();

    private final List<Follower> candidates = new ArrayList<>();
    private final Consumer<Follower> addCandidate = candidates::add;

    /** Null while there are no followers. */
    private @Nullable ChangeCursor cursor;

    /** Every follower has been offered its changes up to here. */
    private volatile long version;

    private final LongSupplier progress = this::version;
    private volatile @Nullable Mark recent;
    private volatile boolean wokenByActor;
    private volatile boolean closed;

    Tailer(Store store, StoreActor actor) {
        this.store = store;
        this.actor = actor;
    }

    private long version() {
        return version;
    }

    /** For any thread. */
    ChangeCursor newCursorAtEnd() {
        ChangeCursor atEnd = ChangeCursor.atEnd(store.history(), recent);
        recent = atEnd.mark();
        return atEnd;
    }

    /** Takes over from a catch-up that has just been at the end of the log, unless it falls behind again meanwhile. */
    boolean tryJoin(CatchUp catchUp, ChangeCursor own) {
        Subscription subscription = catchUp.subscription;
        lock.lock();
        try {
            if (cursor != null && (!cursor.sharesHistoryWith(own) || (own.version() < version && !catchUp.read(own)))) {
                return false;
            }
            if (subscription.hasEnded()) {
                return true;
            }
            if (cursor == null) {
                cursor = own.mark().resume();
                version = own.version();
                if (thread.getState() == Thread.State.NEW) {
                    thread.start();
                }
                LockSupport.unpark(thread);
            }
            cursor.watchAll();
            subscription.join(subscription.selection.take(own), own.version(), progress);
            Follower follower = new Follower(catchUp, subscription.selection, subscription.version());
            followers.put(subscription, follower);
            byPrefix.add(follower.selection.commonPrefix(), follower);
        } finally {
            lock.unlock();
        }
        subscription.answer();
        return true;
    }

    /** Of a watch that has ended. */
    void forget(Subscription subscription) {
        lock.lock();
        try {
            Follower follower = followers.get(subscription);
            if (follower != null) {
                release(follower, null);
            }
        } finally {
            lock.unlock();
        }
    }

    private void run() {
        while (!closed) {
            long restNanos;
            lock.lock();
            try {
                restNanos = takeTurn();
            } catch (RuntimeException | Error e) {
                releaseAll();
                restNanos = POLL_NANOS;
            } finally {
                lock.unlock();
            }
            LockSupport.parkNanos(restNanos);
        }
    }

    /** Returns how long to rest. */
    private long takeTurn() {
        ChangeCursor current = cursor;
        if (current == null) {
            return Long.MAX_VALUE;
        }
        if (current.skipUnwatched()) {
            offerTouched(current);
            return POLL_NANOS;
        }
        boolean quiet;
        try (Pass pass = current.pass(STEP_LOG_BYTES)) {
            boolean matched = read(current, pass, false);
            if (!matched && pass.logBytes() > ACTOR_LOG_BYTES && !current.isFiltered() && !followers.isEmpty()) {
                current.watchOnly(followers.values().stream()
                        .map(each -> each.selection.commonPrefix())
                        .toList());
            }
            if (!pass.isAtEnd()) {
                return 0;
            }
            quiet = pass.logBytes() == 0 || (pass.logBytes() < 2 * ACTOR_LOG_BYTES && (matched || wokenByActor));
        }
        return quiet && current.awaitMore(wakeUp) ? Long.MAX_VALUE : POLL_NANOS;
    }

    private void wakeUp() {
        wokenByActor = actor.isOnActor();
        if (wokenByActor) {
            actor.execute(this::readOnActor);
        } else {
            LockSupport.unpark(thread);
        }
    }

    private void readOnActor() {
        boolean done = false;
        if (lock.tryLock()) {
            try {
                done = cursor == null || readLittle(cursor);
            } catch (RuntimeException | Error e) {
                releaseAll();
            } finally {
                lock.unlock();
            }
        }
        if (!done) {
            LockSupport.unpark(thread);
        }
    }

    private boolean readLittle(ChangeCursor current) {
        try (Pass pass = current.pass(ACTOR_LOG_BYTES)) {
            if (pass.backlogBytes() > ACTOR_LOG_BYTES) {
                return false;
            }
            read(current, pass, true);
        }
        return current.awaitMore(wakeUp);
    }

    /** Returns whether any follower had a change. */
    private boolean read(ChangeCursor current, Pass pass, boolean onActor) {
        long bytes = 0;
        while (bytes < Subscription.PAGE_BYTES && pass.next()) {
            if (findFollowers(pass, current.version())) {
                if (onActor && pass.entry().hasParts() && pass.entry().type() == ValueType.STRING) {
                    pass.stepBack(); // Its value may be far longer than its record.
                    break;
                }
                bytes += share(pass, current.transaction());
            }
        }
        offerTouched(current);
        return bytes > 0;
    }

    private void offerTouched(ChangeCursor current) {
        for (Follower follower : List.copyOf(touched)) {
            offer(follower, current);
        }
        version = current.version();
        recent = current.mark();
    }

    private boolean findFollowers(Pass pass, long changeVersion) {
        candidates.clear();
        if (pass.isClear()) {
            candidates.addAll(followers.values());
        } else {
            byPrefix.forEachPrefixOf(pass.entry().key(), addCandidate);
        }
        if (!candidates.isEmpty()) {
            candidates.removeIf(each -> changeVersion <= each.joinedVersion || !each.selection.matches(pass));
        }
        return !candidates.isEmpty();
    }

    private long share(Pass pass, long transaction) {
        boolean withValue = false;
        for (Follower follower : candidates) {
            withValue |= follower.selection.needsValues();
        }
        RawChange change = RawChanges.of(pass, withValue, store);
        for (Follower follower : candidates) {
            follower.selection.add(change, transaction);
            touched.add(follower);
        }
        return change.heapBytes();
    }

    private void offer(Follower follower, ChangeCursor current) {
        Subscription subscription = follower.catchUp.subscription;
        long bytes = follower.selection.pickedBytes();
        List<RawChange> changes = follower.selection.take(current);
        boolean holdsBack = follower.selection.holdsBack();
        Offer outcome = subscription.offer(changes, bytes, holdsBack ? null : progress);
        if (outcome != Offer.KEEP) {
            release(follower, outcome == Offer.RELEASE ? current.mark() : null);
            return;
        }
        if (!holdsBack) {
            touched.remove(follower);
        }
        subscription.answer();
    }

    /** After a failure. Each goes on by itself from its own version, and so meets the failure if that concerns it. */
    private void releaseAll() {
        List.copyOf(followers.values()).forEach(follower -> release(follower, null));
    }

    private void release(Follower follower, @Nullable Mark mark) {
        followers.remove(follower.catchUp.subscription);
        byPrefix.remove(follower.selection.commonPrefix(), follower);
        touched.remove(follower);
        if (followers.isEmpty() && cursor != null) {
            cursor.watchAll();
            cursor = null;
        }
        follower.catchUp.goOnFrom(mark);
        follower.catchUp.subscription.leave();
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
