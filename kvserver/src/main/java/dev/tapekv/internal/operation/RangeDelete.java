package dev.tapekv.internal.operation;

import dev.tapekv.KeyRange;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.BulkWriter;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Deletes a range for a caller that must not wait. It lists a page of keys, deletes them in a batch, and goes on, so that
 * others are served in between however large the range is.
 */
public final class RangeDelete {
    private final Backend backend;
    private final CompletableFuture<Long> result = new CompletableFuture<>();
    private long deleted;

    private RangeDelete(Backend backend) {
        this.backend = backend;
    }

    /** Gives the number of keys deleted. It fails with {@link OutcomeUnknownException} if it was refused part-way. */
    public static CompletableFuture<Long> run(Backend backend, KeyRange range) {
        RangeDelete delete = new RangeDelete(backend);
        delete.goOn(range);
        return delete.result;
    }

    private void goOn(@Nullable KeyRange rest) {
        if (rest == null) {
            result.complete(deleted);
            return;
        }
        RangeQuery query = new RangeQuery(rest, BulkWriter.BATCH_OPERATIONS, Content.KEYS);
        then(backend.read(access -> RangePager.page(access, query)), page -> {
            List<Operation> deletes = page.rows().stream()
                    .map(row -> Operations.delete(row.key()))
                    .toList();
            then(backend.apply(deletes), outcome -> {
                deleted += Operations.countExisted(outcome);
                goOn(page.rest(rest));
            });
        });
    }

    /** Not one chain of futures, which would grow with the range. */
    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
        var unused = step.thenAccept(next).whenComplete((nothing, failure) -> {
            if (failure != null) {
                Throwable cause = Futures.unwrap(failure);
                boolean partWay = cause instanceof StoreUnavailableException && deleted > 0;
                result.completeExceptionally(partWay ? BulkWriter.stoppedPartWay(cause) : cause);
            }
        });
    }
}
