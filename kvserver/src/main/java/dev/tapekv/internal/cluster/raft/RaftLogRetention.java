package dev.tapekv.internal.cluster.raft;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.config.MemberFile;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.store.Store;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Decides how much of the applied log to keep, so that a member that was briefly away need not copy the whole store. Any
 * thread may call.
 */
public final class RaftLogRetention {
    private static final long MIN_KEPT_BYTES = 16 << 20;
    private static final long MAX_KEPT_BYTES = 1 << 30;
    private static final long MARK_EVERY_BYTES = 4 << 20;
    /** Ratis keeps about this much on the heap for each entry, however small. */
    private static final int ENTRY_OVERHEAD_BYTES = 256;

    private record Mark(RaftPosition position, long logBytes) {}

    private final Store store;
    private final MemberFile file;
    private final ArrayDeque<Mark> marks = new ArrayDeque<>();
    private long logBytes;
    private long markedBytes;

    public RaftLogRetention(Store store, MemberFile file) {
        this.store = store;
        this.file = file;
    }

    public synchronized void applied(RaftPosition resumeAfter, int entryBytes) {
        logBytes += entryBytes + ENTRY_OVERHEAD_BYTES;
        if (logBytes - markedBytes >= MARK_EVERY_BYTES) {
            markedBytes = logBytes;
            marks.add(new Mark(resumeAfter, logBytes));
        }
    }

    /** Drops old entries, but waits, within a limit, for the slowest member that still answers. */
    public void trim(long slowestIndex) {
        RaftPosition droppable = takeDroppable(slowestIndex);
        if (droppable != null) {
            saveSnapshot(droppable);
        }
    }

    /** Lets Ratis drop the log up to a position that the store has applied. */
    public void saveSnapshot(RaftPosition position) {
        store.force();
        try {
            file.advanceSnapshot(position);
        } catch (IOException e) {
            throw new TapeKvException("cannot write this member's file: " + e.getMessage(), e);
        }
    }

    private synchronized @Nullable RaftPosition takeDroppable(long slowestIndex) {
        long keptBytes = Math.max(MIN_KEPT_BYTES, Math.min(store.stats().liveBytes() / 4, MAX_KEPT_BYTES));
        RaftPosition droppable = null;
        while (!marks.isEmpty()) {
            Mark oldest = marks.element();
            if (logBytes - oldest.logBytes < (oldest.position.index() < slowestIndex ? keptBytes : MAX_KEPT_BYTES)) {
                break;
            }
            droppable = marks.remove().position;
        }
        return droppable;
    }
}
