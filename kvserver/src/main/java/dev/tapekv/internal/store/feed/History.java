package dev.tapekv.internal.store.feed;

import dev.tapekv.HistoryLostException;
import dev.tapekv.StoreClosedException;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.access.WatchedPrefixes;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.Syncer;
import dev.tapekv.internal.store.support.StoreLock;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of the log that has every change since some version, and how far it may be shown. It lasts until the store is
 * closed or its files are replaced. Any thread may call, without an access open.
 */
public final class History {
    /** Segments up to the tail, which stay mapped until it is closed. Nothing from {@code end} on may be shown yet. */
    record Pinned(List<Segment> segments, long end) implements AutoCloseable {
        @Override
        public void close() {
            segments.forEach(Segment::release);
        }
    }

    /** Where to look for a version. No change up to {@code oldestVersion} can be shown. */
    record Start(Segment segment, long oldestVersion) {}

    /** A place between two records, and the version of the change before it. */
    record Place(Segment segment, long position, long version) {}

    private final Log log;
    private final ExclusiveAccess writer;
    private final StoreLock lock;
    private final Syncer syncer;
    private final boolean syncAlways;
    private final Runnable requestForce;
    private final Set<Runnable> waiting = ConcurrentHashMap.newKeySet();
    private volatile boolean anyWaiting;

    /** Guarded by the store's lock. */
    private boolean closed;

    public History(
            Log log, ExclusiveAccess writer, StoreLock lock, Syncer syncer, boolean syncAlways, Runnable requestForce) {
        this.log = log;
        this.writer = writer;
        this.lock = lock;
        this.syncer = syncer;
        this.syncAlways = syncAlways;
        this.requestForce = requestForce;
        if (syncAlways) {
            syncer.listeners().add(this::wakeReaders);
        }
    }

    /** After each write, once the lock has been let go. It costs one load unless a reader waits. */
    public void afterWrite() {
        if (anyWaiting) {
            if (syncAlways) {
                requestForce.run(); // Nobody else may be waiting for it.
            } else {
                wakeReaders();
            }
        }
    }

    /** Under the write lock. */
    public void close() {
        closed = true;
        wakeReaders();
    }

    private void wakeReaders() {
        anyWaiting = false;
        for (Iterator<Runnable> each = waiting.iterator(); each.hasNext(); ) {
            Runnable wakeUp = each.next();
            each.remove();
            wakeUp.run();
        }
    }

    /** Has {@code wakeUp} run once when more can be shown. Returns false if that is so already; it may run even then. */
    boolean awaitGrowth(long position, Runnable wakeUp) {
        return locked(() -> {
            waiting.add(wakeUp);
            anyWaiting = true;
            boolean grown = visibleEnd() > position;
            if (grown) {
                waiting.remove(wakeUp);
            }
            return !grown;
        });
    }

    /** Has the writer note its changes in this filter from now on, in place of any other. A closed store does not mind. */
    void noteWritesIn(@Nullable WatchedPrefixes watched) {
        int stripe = lock.lockRead();
        writer.noteWritesIn(watched);
        lock.unlockRead(stripe);
    }

    /** Null unless a reader may skip from this position to a later place without missing what is watched. */
    @Nullable
    Place skip(long position, WatchedPrefixes watched) {
        return this.<@Nullable Place>locked(() -> {
            long end = watched.skippableEnd(position);
            boolean inTail = end > log.tail().start() && end <= visibleEnd();
            return end > position && inTail ? new Place(log.tail(), end, watched.skippableVersion()) : null;
        });
    }

    /** Null if the segment is no longer a part of the history. */
    @Nullable
    Pinned pinFrom(Segment first) {
        return this.<@Nullable Pinned>locked(() -> {
            List<Segment> all = first == log.tail() ? List.of(first) : log.history();
            int index = all.lastIndexOf(first);
            if (index < 0) {
                return null;
            }
            Pinned pinned = new Pinned(all.subList(index, all.size()), visibleEnd());
            pinned.segments.forEach(Segment::pin);
            return pinned;
        });
    }

    /** The first segment that has this version or a later one, or else the tail. */
    Start find(long version) {
        return locked(() -> {
            long oldestVersion = log.historyVersion();
            if (version < oldestVersion) {
                throw new HistoryLostException(
                        "the changes after version " + version + " are no longer kept: the history" + " begins after "
                                + oldestVersion + ", and a larger --history keeps more of it");
            }
            return new Start(
                    log.history().stream()
                            .filter(segment -> segment.usage().lastVersion() >= version)
                            .findFirst()
                            .orElse(log.tail()),
                    oldestVersion);
        });
    }

    /** The segment that is {@code count} before the tail, or null if the history is not so long. */
    @Nullable
    Start beforeTail(int count) {
        return this.<@Nullable Start>locked(() -> {
            List<Segment> all = count == 0 ? List.of(log.tail()) : log.history();
            return count < all.size() ? new Start(all.get(all.size() - 1 - count), log.historyVersion()) : null;
        });
    }

    /** Under the store's lock: whether all that it holds may be shown. */
    boolean isAllVisible() {
        return visibleEnd() == log.end();
    }

    private long visibleEnd() {
        if (!syncAlways || syncer.durablePosition() >= log.end()) {
            return log.end();
        }
        requestForce.run();
        return syncer.durablePosition();
    }

    private <T extends @Nullable Object> T locked(Supplier<T> work) {
        int stripe = lock.lockRead();
        try {
            if (closed) {
                throw new StoreClosedException("the store is closed");
            }
            return work.get();
        } finally {
            lock.unlockRead(stripe);
        }
    }
}
