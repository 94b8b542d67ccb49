package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.Spaces;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Empties spaces by giving them new indexes, in a way that a group can take back. Guarded by the store's lock. */
public final class Clears {
    /** In place of a space. */
    public static final int ALL_SPACES = -1;

    private static final int MAX_DISCARDED = 4;

    private final LiveRecords records;

    /** Indexes that a clear replaced, to be freed away from the lock. */
    private final Queue<HashIndex> discarded = new ConcurrentLinkedQueue<>();

    Clears(LiveRecords records) {
        this.records = records;
    }

    /** The indexes on the other side of a clear: to be put in place, or {@linkplain #discard discarded}. */
    public static final class Cleared {
        private final HashIndex[] indexes;
        /** A bit for each. */
        private final int spaces;

        private Runnable restoreSegments = () -> {};

        private Cleared(HashIndex[] indexes, int spaces) {
            this.indexes = indexes;
            this.spaces = spaces;
        }
    }

    /** What clearing a space, or {@link #ALL_SPACES}, would leave. It takes the memory, and changes nothing yet. */
    public Cleared prepare(int space) {
        HashIndex[] after = new HashIndex[Spaces.COUNT];
        Arrays.setAll(after, records::index);
        for (HashIndex index : records.usedIndexes()) {
            if (index.size() > 0 && (space == ALL_SPACES || space == index.space)) {
                OrderedIndex ordered = index.ordered;
                HashIndex empty = new HashIndex(records.disk, index.space);
                empty.ordered = ordered == null ? null : new OrderedIndex(ordered.tree.newEmpty(), true);
                after[index.space] = empty;
            }
        }
        return new Cleared(after, space == ALL_SPACES ? -1 : 1 << space);
    }

    /** Makes the clear whose record is at {@code position}. Returns what it has replaced. */
    public Cleared apply(Cleared after, long position) {
        Runnable restoreSegments = records.log().clear(after.spaces, position);
        Cleared before = swap(after);
        before.restoreSegments = restoreSegments;
        return before;
    }

    /** Takes a clear back, given what it replaced. Returns what this replaces. */
    public Cleared swap(Cleared other) {
        return new Cleared(records.replaceIndexes(other.indexes, other.restoreSegments), other.spaces);
    }

    /** Does nothing to the indexes that are in use. */
    public void discard(Cleared other) {
        for (HashIndex index : other.indexes) {
            if (index != records.unused && index != records.index(index.space) && !discarded.contains(index)) {
                discarded.add(index);
            }
        }
    }

    /** Needs no lock. A run of clears must not wait for maintenance, or the memory would pile up. */
    public void freeDiscardedIfMany() {
        if (!discarded.isEmpty() && discarded.size() > MAX_DISCARDED) {
            freeDiscarded();
        }
    }

    /** Needs no lock. */
    public void freeDiscarded() {
        for (HashIndex index; (index = discarded.poll()) != null; ) {
            index.close();
        }
    }
}
