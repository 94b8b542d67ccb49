package dev.tapekv.internal.procedure;

import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.operation.LockingStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The store as a procedure sees it: the usual API, for the length of one call. */
abstract class ProcedureStore extends LockingStore {
    private volatile boolean ended;

    void end() {
        ended = true;
    }

    final void checkNotEnded() {
        if (ended) {
            throw new IllegalStateException("a procedure's store cannot be used after the procedure has returned");
        }
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        throw new UnsupportedOperationException("a procedure cannot make asynchronous calls");
    }

    @Override
    public byte @Nullable [] callProcedure(String name, List<byte[]> arguments) {
        throw noProcedures();
    }

    @Override
    public CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments) {
        throw noProcedures();
    }

    @Override
    public Matches matchSlice(String name, ScanCursor cursor, List<byte[]> arguments) {
        throw noProcedures();
    }

    private static UnsupportedOperationException noProcedures() {
        return new UnsupportedOperationException("a procedure cannot call another by name; call its code");
    }

    /** The store is not the procedure's to close. */
    @Override
    public void close() {}
}
