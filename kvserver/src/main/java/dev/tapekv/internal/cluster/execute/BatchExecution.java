package dev.tapekv.internal.cluster.execute;

import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import org.jspecify.annotations.Nullable;

/**
 * One batch on its way through the store. On the member that proposed it, the {@link PendingRequest}s take their writes in
 * turn, so that each read runs between the writes that it came between.
 */
public interface BatchExecution {
    ReadAccess reader();

    CommandRunner commands();

    /** Moves to the next write, whose result must then be taken. False if no more of them are in this entry. */
    boolean nextWrite();

    /** Of a command. Null if the memory budget has no room for it. */
    @Nullable
    HeldReply reply();

    /** Of a command, for a caller that is no connection. */
    Slice replyBytes();

    /** The one that is selected after a command. */
    int database();

    /** Of operations. Throws as a single server would. */
    BatchOutcome outcome();
}
