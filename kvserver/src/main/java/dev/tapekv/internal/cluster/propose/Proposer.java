package dev.tapekv.internal.cluster.propose;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.store.format.Slice;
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
 * arrives meanwhile shares the next. A batch is sent again until this member applies it, or gives up on it. Only the
 * actor may use it.
 */
public final class Proposer {
    private static final int MAX_BATCH_REQUESTS = 8192;
    private static final long CONGESTED_BYTES = 8 << 20;
    private static final long PATIENCE_SECONDS = 8;

    /** The cluster, as far as proposing goes. No method blocks. */
    public interface Log {
        /** Fails with a {@link RefusedException} if the fragment has certainly not entered any log. */
        CompletableFuture<?> append(BatchFragment fragment);

        /** Empty for none. */
        String leader();

        /** Why requests cannot be served now; empty if they can. */
        String refusal();

        long appliedSequence(String member);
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
        } else if (current.attemptFailed || !current.sentTo.equals(log.leader())) {
            send(current);
        }
    }

    /** The requests that wait for this fragment's batch: none, unless it is the one in flight. */
    public List<PendingRequest> requestsOf(BatchFragment fragment) {
        Flight own = flightOf(fragment);
        return own == null ? List.of() : own.requests;
    }

    public void onApplied(BatchFragment last) {
        Flight own = flightOf(last);
        if (own != null) {
            flight = null;
            launch();
            own.requests.forEach(PendingRequest::answer);
        }
    }

    public void onPartlyApplied(BatchFragment fragment, int receivedBytes) {
        Flight own = flightOf(fragment);
        if (own != null && own.offset != receivedBytes) {
            own.offset = receivedBytes;
            own.progressNanos = System.nanoTime();
            send(own);
        }
    }

    /** A late batch from before this member's restart has used the sequence number up. */
    public void onPassedOver(BatchFragment last) {
        Flight own = flightOf(last);
        if (own != null) {
            number(own);
        }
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
            RuntimeException unknown = new OutcomeUnknownException("the write may or may not be applied: " + why);
            lost.requests.forEach(request -> request.fail(request.writes() && lost.doubts > 0 ? unknown : notApplied));
        }
        unsent.forEach(request -> request.fail(notApplied));
    }

    private @Nullable Flight flightOf(BatchFragment fragment) {
        return flight != null && fragment.run() == run && fragment.sequence() == flight.sequence ? flight : null;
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
        number(flight);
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
        lastSequence = Math.max(lastSequence, log.appliedSequence(member)) + 1;
        current.sequence = lastSequence;
        current.offset = 0;
        current.doubts = 0;
        send(current);
    }

    private void send(Flight current) {
        int length = Math.min(BatchFragment.MAX_BYTES, current.batch.length - current.offset);
        Slice bytes = new Slice().wrap(current.batch, current.offset, length);
        BatchFragment fragment =
                new BatchFragment(member, run, current.sequence, current.batch.length, current.offset, bytes);
        int doubt = fragment.end() == fragment.batchBytes() ? 1 : 0;
        int attempt = ++current.attempt;
        current.doubts += doubt;
        current.attemptFailed = false;
        current.sentTo = log.leader();
        var unused = log.append(fragment).whenComplete((appended, failure) -> {
            if (failure != null) {
                actor.execute(() -> {
                    current.attemptFailed |= attempt == current.attempt;
                    if (Futures.unwrap(failure) instanceof RefusedException
                            && fragment.sequence() == current.sequence) {
                        current.doubts -= doubt;
                    }
                });
            }
        });
    }
}
