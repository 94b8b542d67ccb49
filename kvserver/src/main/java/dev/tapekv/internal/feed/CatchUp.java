package dev.tapekv.internal.feed;

import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.feed.ChangeCursor;
import dev.tapekv.internal.store.feed.ChangeCursor.Mark;
import dev.tapekv.internal.store.feed.ChangeCursor.Pass;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.watch.RawChange;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads for one watch that the {@link Tailer} cannot serve: its contents, and the log from where it is to the end. It works
 * a page at a time, on the feed's pool, and never on two threads at once.
 */
final class CatchUp {
    /** Other watches get the thread after this much of the log. */
    private static final int TURN_LOG_BYTES = 4 << 20;

    private static final int MAX_CONTENTS_PAGE_KEYS = 1024;

    private final Store store;
    private final Backend backend;
    private final Executor pool;
    private final Tailer tailer;
    final Subscription subscription;
    private final Selection selection;
    private @Nullable KeyRange unlisted;
    private long startVersion;

    /**
     * The contents lack the keys that changed while they were listed. So the watch can be resumed only from this version on,
     * which shows that those changes were not lost.
     */
    private long resumableVersion;

    /** Null if its place is to be looked for by version. */
    private @Nullable ChangeCursor cursor;

    private record Listed(List<RawChange> changes, @Nullable KeyRange rest) {}

    CatchUp(Store store, Backend backend, Executor pool, Tailer tailer, Subscription subscription) {
        this.store = store;
        this.backend = backend;
        this.pool = pool;
        this.tailer = tailer;
        this.subscription = subscription;
        this.selection = subscription.selection;
    }

    /** The read makes a member of a cluster catch up first: it may not have the version yet. */
    void open(WatchQuery query) {
        then(backend.read(access -> true), unused -> {
            ChangeCursor latest = tailer.newCursorAtEnd();
            OptionalLong after = query.start().version();
            cursor = after.isEmpty() || after.getAsLong() == latest.version()
                    ? latest
                    : ChangeCursor.after(store.history(), after.getAsLong());
            startVersion = cursor.version();
            unlisted = query.start().includesContents() ? query.range() : null;
            subscription.begin(startVersion, latest.version(), unlisted == null, this::takeTurn);
        });
    }

    void openAbove(long version) {
        then(CompletableFuture.completedFuture(true), unused -> {
            cursor = ChangeCursor.above(store.history(), version);
            subscription.begin(version, version, true, this::takeTurn);
        });
    }

    /** From the tailer, before the subscription leaves it. */
    void goOnFrom(@Nullable Mark mark) {
        cursor = mark == null ? null : mark.resume();
        if (mark == null) {
            selection.clear();
        }
    }

    private void takeTurn() {
        KeyRange range = unlisted;
        if (range == null) {
            then(CompletableFuture.completedFuture(true), unused -> readLog());
            return;
        }
        then(backend.read(access -> list(access, range)), listed -> {
            unlisted = listed.rest;
            if (unlisted == null) {
                resumableVersion = tailer.newCursorAtEnd().version();
            }
            subscription.add(listed.changes, startVersion);
        });
    }

    private Listed list(ReadAccess access, KeyRange range) {
        List<RawChange> changes = new ArrayList<>();
        if (range.isEmpty()) {
            return new Listed(changes, null);
        }
        Entry entry = new Entry();
        byte[] to = range.to();
        var visitor = new Object() {
            byte[] lastKey = {};
            long bytes;
            int keys;

            boolean visit(Entry found) {
                boolean shown = found.version() <= startVersion; // A later one comes from the log.
                RawChange change = RawChanges.ofPresent(found, shown && selection.needsValues());
                if (shown && selection.accepts(change)) {
                    changes.add(change);
                }
                lastKey = change.key();
                bytes += change.heapBytes();
                return bytes < Subscription.PAGE_BYTES && ++keys < MAX_CONTENTS_PAGE_KEYS;
            }
        };
        boolean done = access.entries(
                Slice.of(range.from()),
                to == null ? null : Slice.of(to),
                false,
                MAX_CONTENTS_PAGE_KEYS,
                entry,
                visitor::visit);
        if (entry.damagedSkipped() > 0) {
            throw new DamagedDataException("the contents have damaged records; `tapekv verify` finds them");
        }
        return new Listed(changes, done ? null : range.after(visitor.lastKey));
    }

    private void readLog() {
        ChangeCursor own = cursor != null ? cursor : ChangeCursor.after(store.history(), subscription.version());
        cursor = own;
        if (subscription.version() >= resumableVersion) {
            subscription.becomeResumable();
        }
        boolean atEnd = read(own) && subscription.isResumable();
        if (!atEnd || !tailer.tryJoin(this, own)) {
            List<RawChange> changes = selection.take(own);
            subscription.add(changes, selection.holdsBack() ? 0 : own.version());
        }
    }

    /** Reads until a page is full, or it has had its turn. Returns whether it got to the end. */
    boolean read(ChangeCursor own) {
        long seenVersion = subscription.version(); // Above the cursor's, if that is from a tailer that was behind.
        try (Pass pass = own.pass(TURN_LOG_BYTES)) {
            while (selection.pickedBytes() < Subscription.PAGE_BYTES) {
                if (!pass.next()) {
                    return pass.isAtEnd();
                }
                if (own.version() > seenVersion && selection.matches(pass)) {
                    selection.add(RawChanges.of(pass, selection.needsValues(), store), own.transaction());
                }
            }
            return false;
        }
    }

    private <T> void then(CompletableFuture<T> future, Consumer<T> step) {
        var unused = future.thenAcceptAsync(
                        result -> {
                            if (!subscription.hasEnded()) {
                                step.accept(result);
                            }
                        },
                        pool)
                .exceptionally(failure -> {
                    subscription.fail(Futures.unwrap(failure));
                    return null;
                });
    }
}
