package dev.tapekv.internal.cluster.propose;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.peer.RefusedException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Gets this member's requests into the log. One batch is in flight at a time, which keeps them in order, and whatever
 * arrives meanwhile shares the next. A batch is sent again until this member applies it, or gives up on it. One that only
 * reads stays here, and waits until this member has applied all that was committed when it set out. Only the actor may use
 * it.
 */
public final class Proposer {
    /** In place of the offset of a batch's next fragment. */
    public static final int IN_THE_LOG = -1;

    private static final int MAX_BATCH_REQUESTS = 8192;
    private static final long CONGESTED_BYTES = 8 << 20;
    private static final long PATIENCE_SECONDS = 8;

    /** What reads must see: all up to an entry, at the leader's time. */
    public record ReadPoint(RaftPosition committed, long timeMillis) {}

    /** The cluster, as far as proposing goes. No method blocks. */
    public interface Log {
        /**
         * Completes with the offset of the fragment that the leader wants next, or {@link #IN_THE_LOG}. Fails with a {@link
         * RefusedException} if the fragment has certainly not entered any log.
         */
        CompletableFuture<Integer> append(BatchFragment fragment);

        /** Whether a batch of any size can be appended as one fragment. */
        boolean takesWholeBatches();

        CompletableFuture<ReadPoint> confirmRead();

        /** Runs reads on this member's store, and returns how many. The next has to go with an entry. */
        int read(List<PendingRequest> reads, long timeMillis);

        /** Empty for none. */
        String leader();

        /** Why requests cannot be served now; empty if they can. */
        String refusal();

        /** This member's. */
        @Nullable
        ReplicaState state();
    }

    private static final class Flight {
        final List<PendingRequest> requests;
        final byte[] batch;
        long sequence;
        int offset;
        long progressNanos = System.nanoTime();
        /** Sendings of the last fragment that are not known to have been refused. */
        int doubts;
        /** Counts all sendings, to tell the latest. */
        int attempt;

        boolean attemptFailed;
        String sentTo = "";

        /** Whether it does without an entry. */
        boolean onlyReads;

        @Nullable
        ReadPoint readPoint;

        Flight(List<PendingRequest> requests, byte[] batch) {
            this.requests = requests;
            this.batch = batch;
        }
    }

    private final String member;
    private final long run = new SecureRandom().nextLong() >>> 1;
    private final Executor actor;
    private final Log log;
    private final ArrayDeque<PendingRequest> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private long lastSequence;
    private boolean launchScheduled;

    /**
     * Even for reads: to have the time agreed, or to use up the number of a batch that was given up, perhaps before a restart.
     */
    private boolean needsEntry = true;

    private @Nullable Flight flight;

    public Proposer(String member, Executor actor, Log log) {
        this.member = member;
        this.actor = actor;
        this.log = log;
    }

    boolean isCongested() {
        return waitingBytes > CONGESTED_BYTES;
    }

    void add(PendingRequest request) {
        String refusal = log.refusal();
        if (!refusal.isEmpty()) {
            request.fail(new StoreUnavailableException(refusal));
            return;
        }
        waiting.add(request);
        waitingBytes += request.heapBytes();
        if (flight == null && !launchScheduled) {
            launchScheduled = true;
            actor.execute(this::launch); // After this turn, which may bring more.
        }
    }

    /** Called many times a second. */
    public void tick() {
        Flight current = flight;
        if (current == null) {
            return;
        }
        String refusal = log.refusal();
        if (!refusal.isEmpty()) {
            failAll(refusal);
        } else if (System.nanoTime() - current.progressNanos > SECONDS.toNanos(PATIENCE_SECONDS)) {
            failAll("the cluster has not answered for " + PATIENCE_SECONDS + " s");
        } else if (current.readPoint == null && (current.attemptFailed || !current.sentTo.equals(log.leader()))) {
            send(current);
        }
    }

    /** The requests that wait for this batch: none, unless it is the one in flight. */
    public List<PendingRequest> requestsOf(BatchId batch) {
        Flight own = flightOf(batch);
        return own == null ? List.of() : own.requests;
    }

    /** The leader may have executed only the first of its requests. */
    public void onApplied(BatchId batch, int doneRequests) {
        Flight own = flightOf(batch);
        if (own != null) {
            needsEntry = false;
            land(own, doneRequests);
        }
    }

    private void land(Flight landed, int doneRequests) {
        for (int i = landed.requests.size() - 1; i >= doneRequests; i--) {
            waiting.addFirst(landed.requests.get(i));
            waitingBytes += landed.requests.get(i).heapBytes();
        }
        if (doneRequests > 0 && doneRequests < landed.requests.size()) {
            letOthersPass(landed.requests.get(doneRequests - 1));
        }
        flight = null;
        launch();
        landed.requests.subList(0, doneRequests).forEach(PendingRequest::answer);
    }

    /** Or a pipeline whose small commands each fill a round would keep every other client waiting until its end. */
    private void letOthersPass(PendingRequest filledTheRound) {
        List<PendingRequest> itsPipeline =
                waiting.stream().filter(filledTheRound::sharesConnectionWith).toList();
        waiting.removeIf(filledTheRound::sharesConnectionWith);
        waiting.addAll(itsPipeline);
    }

    /** At level 1, where fragments of a batch are entries. */
    public void onPartlyApplied(BatchId batch, int receivedBytes) {
        Flight own = flightOf(batch);
        if (own != null && own.offset != receivedBytes) {
            sendFrom(own, receivedBytes);
        }
    }

    /** It came as an entry of level 1 after the changeover. */
    public void onIgnored(BatchId batch) {
        Flight own = flightOf(batch);
        if (own != null) {
            sendFrom(own, 0);
        }
    }

    /** A late batch from before this member's restart has used the sequence number up. */
    public void onPassedOver(BatchId batch) {
        Flight own = flightOf(batch);
        if (own != null) {
            number(own);
        }
    }

    /** A large round is on its way into the log, and all batches wait for it. */
    public void onProgress() {
        if (flight != null) {
            flight.progressNanos = System.nanoTime();
        }
    }

    /** Call it after each entry. */
    public void readIfCaughtUp() {
        Flight current = flight;
        ReadPoint point = current == null ? null : current.readPoint;
        ReplicaState state = point == null ? null : log.state();
        if (current == null || point == null || state == null || state.appliedIndex() < point.committed.index()) {
            return;
        }
        int done;
        try {
            done = log.read(current.requests, point.timeMillis);
        } catch (RuntimeException | OutOfMemoryError e) {
            failAll("this member cannot read its store: " + e.getMessage());
            return;
        }
        needsEntry = done < current.requests.size();
        land(current, done);
    }

    /** A batch that is given up may still be applied, but never after a later one. */
    public void failAll(String why) {
        Flight lost = flight;
        List<PendingRequest> unsent = List.copyOf(waiting);
        flight = null;
        waiting.clear();
        waitingBytes = 0;
        RuntimeException notApplied = new StoreUnavailableException(why);
        if (lost != null) {
            needsEntry |= lost.doubts > 0;
            RuntimeException unknown = new OutcomeUnknownException("the write may or may not be applied: " + why);
            lost.requests.forEach(request -> request.fail(request.writes() && lost.doubts > 0 ? unknown : notApplied));
        }
        unsent.forEach(request -> request.fail(notApplied));
    }

    private @Nullable Flight flightOf(BatchId batch) {
        return flight != null && !flight.onlyReads && batch.run() == run && batch.sequence() == flight.sequence
                ? flight
                : null;
    }

    private void launch() {
        launchScheduled = false;
        if (flight != null || waiting.isEmpty()) {
            return;
        }
        List<PendingRequest> requests = new ArrayList<>();
        int batchBytes = 0;
        do {
            PendingRequest request = waiting.remove();
            waitingBytes -= request.heapBytes();
            batchBytes += request.change.length;
            requests.add(request);
        } while (requests.size() < MAX_BATCH_REQUESTS
                && !waiting.isEmpty()
                && batchBytes + waiting.element().change.length <= BatchFragment.MAX_BYTES);
        flight = new Flight(requests, join(requests, batchBytes));
        ReplicaState state = log.state();
        flight.onlyReads = batchBytes == 0 && !needsEntry && state != null && state.replicatesEffects();
        if (flight.onlyReads) {
            send(flight);
        } else {
            number(flight);
        }
    }

    private static byte[] join(List<PendingRequest> requests, int batchBytes) {
        if (requests.size() == 1) {
            return requests.get(0).change;
        }
        ByteBuffer batch = ByteBuffer.allocate(batchBytes);
        requests.forEach(request -> batch.put(request.change));
        return batch.array();
    }

    private void number(Flight current) {
        ReplicaState state = log.state();
        lastSequence = Math.max(lastSequence, state == null ? 0 : state.sequenceOf(member)) + 1;
        current.sequence = lastSequence;
        current.offset = 0;
        current.doubts = 0;
        send(current);
    }

    private void sendFrom(Flight current, int offset) {
        if (offset > current.offset) {
            current.progressNanos = System.nanoTime();
        }
        current.offset = offset;
        send(current);
    }

    private void send(Flight current) {
        int attempt = ++current.attempt;
        current.attemptFailed = false;
        current.sentTo = log.leader();
        if (current.onlyReads) {
            confirm(current, attempt);
        } else {
            append(current, attempt);
        }
    }

    private void confirm(Flight current, int attempt) {
        var unused = log.confirmRead()
                .whenCompleteAsync(
                        (point, failure) -> {
                            if (failure != null) {
                                current.attemptFailed |= attempt == current.attempt;
                            } else if (current.readPoint == null) {
                                current.readPoint = point;
                                readIfCaughtUp();
                            }
                        },
                        actor);
    }

    private void append(Flight current, int attempt) {
        BatchId id = new BatchId(member, run, current.sequence);
        BatchFragment fragment = log.takesWholeBatches()
                ? BatchFragment.of(id, current.batch, 0, Integer.MAX_VALUE)
                : BatchFragment.of(id, current.batch, current.offset, BatchFragment.MAX_BYTES);
        int doubt = fragment.isLast() ? 1 : 0;
        current.doubts += doubt;
        var unused = log.append(fragment).whenComplete((nextOffset, failure) -> {
            if (failure == null && nextOffset == IN_THE_LOG) {
                return;
            }
            actor.execute(() -> {
                if (flightOf(id) == null) {
                    return;
                }
                if (failure == null || Futures.unwrap(failure) instanceof RefusedException) {
                    current.doubts -= doubt;
                }
                if (attempt == current.attempt && failure == null) {
                    sendFrom(current, nextOffset);
                } else {
                    current.attemptFailed |= attempt == current.attempt;
                }
            });
        });
    }
}
