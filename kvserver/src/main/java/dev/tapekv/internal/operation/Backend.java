package dev.tapekv.internal.operation;

import dev.tapekv.Procedure;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.store.access.ReadAccess;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How threads other than the actor's get work done on it. Any thread may call, and none is blocked: when the actor's
 * bounded mailbox is full, the future fails. Futures complete once their answer may be acknowledged, on the actor's
 * thread, so whatever depends on them must be quick.
 */
public interface Backend {
    /** Applies all of the operations or none. */
    CompletableFuture<BatchOutcome> apply(List<Operation> operations);

    /** Runs an installed atomic procedure. */
    CompletableFuture<byte @Nullable []> call(String name, Procedure.Atomic procedure, List<byte[]> arguments);

    /** Runs a short query that sees every write acknowledged before this call. */
    <T> CompletableFuture<T> read(Function<ReadAccess, T> query);

    /** For a member of a cluster: its name, role, leader and lag, as texts and longs. Empty for a single server. */
    default Map<String, Object> memberStatus() {
        return Map.of();
    }
}
