package dev.tapekv.internal.api;

import dev.tapekv.Batch;
import dev.tapekv.Item;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Collects one operation for each step. A requirement is a read without the value, under a condition. */
final class BatchBuilder implements Batch {
    private final AbstractStore store;
    private final List<Operation> steps = new ArrayList<>();

    BatchBuilder(AbstractStore store) {
        this.store = store;
    }

    @Override
    public Batch get(byte[] key) {
        return add(Operations.get(key));
    }

    @Override
    public Batch put(byte[] key, byte[] value) {
        return add(Operations.put(key, value));
    }

    @Override
    public Batch put(byte[] key, byte[] value, Duration ttl) {
        return add(Operations.put(key, value, ttl));
    }

    @Override
    public Batch delete(byte[] key) {
        return add(Operations.delete(key));
    }

    @Override
    public Batch requireAbsent(byte[] key) {
        return require(key, Condition.ABSENT);
    }

    @Override
    public Batch requirePresent(byte[] key) {
        return require(key, Condition.PRESENT);
    }

    @Override
    public Batch requireVersion(byte[] key, long version) {
        return require(key, Operations.atVersion(version));
    }

    @Override
    public Batch requireValue(byte[] key, byte[] value) {
        return require(key, new Condition.ValueIs(Operations.checkedValue(value)));
    }

    @Override
    public Result commit() {
        List<Operation> committed = List.copyOf(steps);
        return new Committed(committed, store.apply(committed));
    }

    @Override
    public CompletableFuture<Result> commitAsync() {
        List<Operation> committed = List.copyOf(steps);
        return store.applyAsync(committed, result -> new Committed(committed, result));
    }

    private Batch require(byte[] key, Condition condition) {
        return add(Operations.head(key).onlyIf(condition));
    }

    private Batch add(Operation step) {
        Operations.checkCount(steps.size() + 1);
        steps.add(step);
        return this;
    }

    private record Committed(List<Operation> steps, BatchOutcome result) implements Result {
        @Override
        public boolean applied() {
            return result.isApplied();
        }

        @Override
        public int failedStep() {
            return result.failedIndex();
        }

        @Override
        public boolean existed(int step) {
            return outcome(step).existed();
        }

        @Override
        public long version(int step) {
            return outcome(step).version();
        }

        @Override
        public @Nullable Item item(int step) {
            if (steps.get(step).kind() != Operation.Kind.GET) {
                throw new IllegalArgumentException("step " + step + " is not a get");
            }
            return Row.of(steps.get(step).key(), outcome(step));
        }

        @Override
        public String toString() {
            return applied() ? "applied " + steps.size() + " steps" : "not applied: step " + failedStep() + " failed";
        }

        private Outcome outcome(int step) {
            if (!applied()) {
                throw new IllegalStateException("the batch was " + this);
            }
            return result.outcomes().get(step);
        }
    }
}
