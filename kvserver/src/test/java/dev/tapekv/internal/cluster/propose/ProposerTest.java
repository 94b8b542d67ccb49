package dev.tapekv.internal.cluster.propose;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.BatchId;
import dev.tapekv.internal.cluster.entry.RaftPosition;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.cluster.peer.RefusedException;
import dev.tapekv.internal.compat.FeatureLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The orders of events that real members meet too rarely to test. */
@SuppressWarnings("FutureReturnValueIgnored")
class ProposerTest implements Proposer.Log {
    private final List<BatchFragment> sent = new ArrayList<>();
    private final List<CompletableFuture<Integer>> attempts = new ArrayList<>();
    private final List<CompletableFuture<Proposer.ReadPoint>> confirmations = new ArrayList<>();
    private final Proposer proposer = new Proposer("a", Runnable::run, this);
    private String leader = "b";
    private String refusal = "";
    private long appliedSequence = 7;
    private long appliedIndex;
    private boolean readsMeetExpiry;

    @Test
    void onlyAWriteThatMayBeInALogHasAnUnknownOutcome() {
        CompletableFuture<?> first = write(1);
        CompletableFuture<?> second = write(1);
        CompletableFuture<?> read = read();
        proposer.onApplied(sent.get(0).id(), 1);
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
        proposer.onPartlyApplied(sent.get(0).id(), BatchFragment.MAX_BYTES);
        proposer.onPartlyApplied(sent.get(0).id(), BatchFragment.MAX_BYTES);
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
        proposer.onPassedOver(sent.get(0).id());
        proposer.onPassedOver(sent.get(1).id());
        proposer.onApplied(sent.get(2).id(), 1);
        proposer.onPassedOver(sent.get(2).id());
        assertThat(sent).extracting(fragment -> fragment.id().sequence()).containsExactly(8L, 8L, 21L);
        assertThat(write).isCompleted();
    }

    @Test
    void whatTheLeaderDidNotExecuteGoesFirstInTheNextBatch() {
        write(1);
        List<CompletableFuture<?>> writes = List.of(write(10), write(20));
        proposer.onApplied(sent.get(0).id(), 1);
        write(100);
        proposer.onApplied(sent.get(1).id(), 1);

        assertThat(writes.stream().map(CompletableFuture::isDone)).containsExactly(true, false);
        assertThat(sent).extracting(BatchFragment::batchBytes).containsExactly(1, 30, 120);
    }

    @Test
    void aReadMakesNoEntryAndWaitsForWhatWasCommitted() {
        write(1);
        proposer.onApplied(sent.get(0).id(), 1);
        CompletableFuture<?> read = read();
        confirmations.get(0).complete(new Proposer.ReadPoint(new RaftPosition(1, 5), 0));
        assertThat(read).isNotDone();

        appliedIndex = 5;
        proposer.readIfCaughtUp();
        assertThat(read).isCompleted();
        assertThat(sent).hasSize(1);
    }

    @Test
    void aReadTakesAnEntryAfterAStartAWriteInDoubtOrAnExpiry() {
        read();
        proposer.onApplied(sent.get(0).id(), 1);
        write(1);
        loseMajority();
        refusal = "";
        read();
        proposer.onApplied(sent.get(2).id(), 1);
        assertThat(confirmations).isEmpty();

        readsMeetExpiry = true;
        CompletableFuture<?> read = read();
        confirmations.get(0).complete(new Proposer.ReadPoint(new RaftPosition(1, 0), 0));
        assertThat(read).isNotDone();
        assertThat(sent).extracting(BatchFragment::batchBytes).containsExactly(0, 1, 0, 0);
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
    public CompletableFuture<Integer> append(BatchFragment fragment) {
        sent.add(fragment);
        attempts.add(new CompletableFuture<>());
        return attempts.get(attempts.size() - 1);
    }

    @Override
    public boolean takesWholeBatches() {
        return false;
    }

    @Override
    public CompletableFuture<Proposer.ReadPoint> confirmRead() {
        confirmations.add(new CompletableFuture<>());
        return confirmations.get(confirmations.size() - 1);
    }

    @Override
    public int read(List<PendingRequest> reads, long timeMillis) {
        return readsMeetExpiry ? 0 : reads.size();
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
    public ReplicaState state() {
        return ReplicaState.first(FeatureLevel.LATEST, 0, 0)
                .at(appliedIndex, RaftPosition.START)
                .after(new BatchId("a", 0, appliedSequence));
    }
}
