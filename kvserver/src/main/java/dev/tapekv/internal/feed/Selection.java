package dev.tapekv.internal.feed;

import dev.tapekv.Change.Kind;
import dev.tapekv.internal.store.feed.ChangeCursor;
import dev.tapekv.internal.store.feed.ChangeCursor.Pass;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.watch.RawChange;
import dev.tapekv.internal.watch.WatchQuery;
import dev.tapekv.internal.watch.WatchQuery.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Picks out one watch's changes, and marks which of them ends each transaction. For whichever thread is reading the log for
 * that watch.
 */
final class Selection {
    private final Slice from;
    private final @Nullable Slice to;
    private final Values values;
    private final boolean allDatabases;
    private List<RawChange> picked = new ArrayList<>();
    private long pickedBytes;

    /** The last one, until it is known whether its transaction has another for this watch. */
    private @Nullable RawChange held;

    private long heldTransaction;

    Selection(WatchQuery query, boolean allDatabases) {
        byte[] end = query.range().to();
        this.from = Slice.of(query.range().from());
        this.to = end == null ? null : Slice.of(end);
        this.values = query.values();
        this.allDatabases = allDatabases;
    }

    /** What all of its keys start with. */
    byte[] commonPrefix() {
        int length = to == null ? 0 : Arrays.mismatch(from.array(), to.array());
        return Arrays.copyOf(from.array(), Math.max(0, length));
    }

    boolean needsValues() {
        return values != Values.NONE;
    }

    boolean matches(Pass pass) {
        Slice key = pass.entry().key();
        return (allDatabases || key.space() == 0)
                && (pass.isClear() || (!key.isBefore(from) && (to == null || key.isBefore(to))));
    }

    boolean accepts(RawChange change) {
        return values != Values.REQUIRED || change.kind() != Kind.PUT || change.value() != null;
    }

    void add(RawChange change, long transaction) {
        if (accepts(change)) {
            if (held != null) {
                picked.add(transaction == heldTransaction ? held.endingTransaction(false) : held);
            }
            held = needsValues() ? change : change.withoutValue();
            heldTransaction = transaction;
            pickedBytes += held.heapBytes();
        }
    }

    /** Since the last {@link #take}. */
    long pickedBytes() {
        return pickedBytes;
    }

    /** Returns all that was added, but for a last change that the cursor's transaction may yet follow with another. */
    List<RawChange> take(ChangeCursor cursor) {
        if (held != null && !(cursor.isWithinTransaction() && cursor.transaction() == heldTransaction)) {
            picked.add(held);
            held = null;
        }
        List<RawChange> taken = picked;
        picked = new ArrayList<>();
        pickedBytes = 0;
        return taken;
    }

    boolean holdsBack() {
        return held != null;
    }

    void clear() {
        picked = new ArrayList<>();
        pickedBytes = 0;
        held = null;
    }
}
