package dev.tapekv.internal.cluster.propose;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.peer.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The orders of events that real members meet too rarely to test. */
class ProposerTest implements Proposer.Log {
    private final List<BatchFragment> sent = new ArrayList<>();
    private final List<CompletableFuture<Void>> attempts = new ArrayList<>();
    private final Proposer proposer = new Proposer("a", Runnable::run, this);
    private String leader = "b";
    private String refusal = "";
    private long appliedSequence = 7;

    @Test
    void onlyAWriteThatMayBeInALogHasAnUnknownOutcome() {
        CompletableFuture<?> first = write(1);
        CompletableFuture<?> second = write(1);
        CompletableFuture<?> read = read();
        proposer.onApplied(sent.get(0));
        CompletableFuture<?> unsent = write(1);
        attempts.get(1).completeExceptionally(new TapeKvException("it does not answer"));
        proposer.tick();
        attempts.get(2).completeExceptionally(new RefusedException("it is not the leader"));
        loseMajority();
        assertThat(first).isCompleted();
        assertThat(failureOf(second)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failureOf(read)).isInstanceOf(StoreUnavailableException.class);
        assertThat(failureOf(unsent)).isInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void aWriteThatWasRefusedEveryTimeWasNotApplied() {
        CompletableFuture<?> write = write(1);
        attempts.get(0).completeExceptionally(new RefusedException("it is not the leader"));
        loseMajority();
        assertThat(failureOf(write)).isInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void aLargeWriteWhoseLastFragmentWasNeverSentWasNotApplied() {
        CompletableFuture<?> write = write(3 * BatchFragment.MAX_BYTES);
        proposer.onPartlyApplied(sent.get(0), BatchFragment.MAX_BYTES);
        proposer.onPartlyApplied(sent.get(0), BatchFragment.MAX_BYTES);
        loseMajority();
        assertThat(sent).extracting(BatchFragment::offset).containsExactly(0, BatchFragment.MAX_BYTES);
        assertThat(failureOf(write)).isInstanceOf(StoreUnavailableException.class);
    }

    @Test
    void aBatchKeepsItsNumberUnlessThatWasTakenBeforeARestart() {
        CompletableFuture<?> write = write(1);
        leader = "c";
        proposer.tick();
        appliedSequence = 20;
        proposer.onPassedOver(sent.get(0));
        proposer.onPassedOver(sent.get(1));
        proposer.onApplied(sent.get(2));
        proposer.onPassedOver(sent.get(2));
        assertThat(sent).extracting(BatchFragment::sequence).containsExactly(8L, 8L, 21L);
        assertThat(write).isCompleted();
    }

    private void loseMajority() {
        refusal = "there is no leader";
        proposer.tick();
    }

    private CompletableFuture<?> write(int bytes) {
        return add(new PendingRequest.Operations(new byte[bytes]));
    }

    private CompletableFuture<?> read() {
        return add(new PendingRequest.Query<>(access -> "unused"));
    }

    private CompletableFuture<?> add(PendingRequest.ForFuture<?> request) {
        proposer.add(request);
        return request.future;
    }

    private static Throwable failureOf(CompletableFuture<?> future) {
        return future.handle((result, failure) -> failure).getNow(null);
    }

    @Override
    public CompletableFuture<?> append(BatchFragment fragment) {
        sent.add(fragment);
        attempts.add(new CompletableFuture<>());
        return attempts.get(attempts.size() - 1);
    }

    @Override
    public String leader() {
        return leader;
    }

    @Override
    public String refusal() {
        return refusal;
    }

    @Override
    public long appliedSequence(String member) {
        return appliedSequence;
    }
}
