package dev.tapekv.internal.procedure;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.api.AbstractStore;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.operation.RangeExecutor;
import dev.tapekv.internal.operation.RangePager;
import dev.tapekv.internal.operation.UnorderedPager;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The store as a procedure sees it: the usual API, for the length of one call. */
abstract class ProcedureStore extends AbstractStore {
    private volatile boolean ended;

    abstract <T> T read(Function<ReadAccess, T> query);

    abstract BatchOutcome write(List<Operation> operations);

    abstract <T extends @Nullable Object> T change(Function<WriteAccess, T> change);

    void end() {
        ended = true;
    }

    @Override
    public BatchOutcome apply(List<Operation> operations) {
        checkNotEnded();
        return Operations.anyWrites(operations)
                ? write(operations)
                : read(access -> OperationExecutor.apply(access, operations));
    }

    @Override
    public RangeBatch.Result applyRanges(RangeBatch batch) {
        checkNotEnded();
        Function<ReadAccess, RangeBatch.Result> apply =
                access -> RangeExecutor.apply(new Keys().use(ordered(access)), batch);
        return Operations.anyWrites(batch.operations()) ? change(apply::apply) : read(apply);
    }

    @Override
    public RangePage page(RangeQuery query) {
        checkNotEnded();
        return read(access -> RangePager.page(ordered(access), query));
    }

    @Override
    public long count(KeyRange range) {
        checkNotEnded();
        return read(access -> RangePager.count(ordered(access), range));
    }

    @Override
    public @Nullable Row poll(KeyRange range) {
        checkNotEnded();
        return this.<@Nullable Row>change(access -> RangeExecutor.poll(new Keys().use(ordered(access)), range));
    }

    /** While a cluster has members without order, all must do without, or they would part ways. */
    private static ReadAccess ordered(ReadAccess access) {
        if (!FeatureLevel.ORDERED_KEYS.appliesTo(access)) {
            throw new OrderUnsupportedException(null);
        }
        return access;
    }

    @Override
    public ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues) {
        checkNotEnded();
        return read(access -> UnorderedPager.page(access, cursor, Slice.of(prefix), withValues));
    }

    @Override
    public long size() {
        checkNotEnded();
        return read(ReadAccess::size);
    }

    private void checkNotEnded() {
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
