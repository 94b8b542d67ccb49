package dev.tapekv.internal.cluster.execute;

import dev.tapekv.internal.cluster.execute.PendingRequest.ForConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Keeps one connection's reads from running far ahead of the client that takes their replies. Once these hold a few
 * megabytes, the other reads are postponed, and proposed again when their turn has come. A read that a write follows cannot
 * be, so a write waits until few reads are ahead of it. Only the actor may use it.
 */
public final class ReadBacklog {
    private static final long MAX_HELD_BYTES = 4 << 20;
    private static final int MAX_READS_AHEAD_OF_WRITE = 128;

    private final Consumer<PendingRequest> proposer;
    private final List<ForConnection> postponed = new ArrayList<>(0);
    private CompletableFuture<Void> turn = new CompletableFuture<>();
    private int unansweredReads;
    private long writeCount;
    private long heldBytes;

    public ReadBacklog(Consumer<PendingRequest> proposer) {
        this.proposer = proposer;
    }

    public boolean admits(boolean isWrite) {
        return postponed.isEmpty() && !(isWrite && unansweredReads > MAX_READS_AHEAD_OF_WRITE);
    }

    /** All replies so far have been written to the connection. */
    public void noteDrained() {
        heldBytes = 0;
    }

    /** Returns how many writes there have been. */
    long add(boolean isWrite) {
        unansweredReads += isWrite ? 0 : 1;
        return isWrite ? ++writeCount : writeCount;
    }

    boolean postpones(long writesBefore) {
        return heldBytes > MAX_HELD_BYTES && writesBefore == writeCount;
    }

    void noteHeld(long bytes) {
        heldBytes += bytes;
    }

    void postpone(ForConnection read) {
        postponed.add(read);
        if (postponed.size() == 1) {
            turn = read.turn();
            var unused = turn.whenComplete((come, closed) -> resumeIfDue());
        }
        resumeIfDue();
    }

    void noteReadEnded() {
        unansweredReads--;
        resumeIfDue();
    }

    /** Not while a later read is still on its way, or that would see an earlier state than these. */
    private void resumeIfDue() {
        if (turn.isDone() && !postponed.isEmpty() && postponed.size() == unansweredReads) {
            List<ForConnection> reads = List.copyOf(postponed);
            postponed.clear();
            heldBytes = 0;
            reads.forEach(turn.isCompletedExceptionally() ? ForConnection::drop : proposer);
        }
    }
}
