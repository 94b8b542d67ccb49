package dev.tapekv.internal.operation;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.api.AbstractStore;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The API's reads and writes for a store in this process, each of them one short turn under the store's lock. */
public abstract class LockingStore extends AbstractStore {
    protected abstract <T> T query(Function<ReadAccess, T> query);

    protected abstract <T extends @Nullable Object> T change(Function<WriteAccess, T> change);

    @Override
    public BatchOutcome apply(List<Operation> operations) {
        return Operations.anyWrites(operations)
                ? change(access -> OperationExecutor.apply(access, operations))
                : query(access -> OperationExecutor.apply(access, operations));
    }

    @Override
    public RangeBatch.Result applyRanges(RangeBatch batch) {
        Function<ReadAccess, RangeBatch.Result> apply =
                access -> RangeExecutor.apply(new Keys().use(ordered(access)), batch);
        return Operations.anyWrites(batch.operations()) ? change(apply::apply) : query(apply);
    }

    @Override
    public RangePage page(RangeQuery query) {
        return query(access -> RangePager.page(ordered(access), query));
    }

    @Override
    public long count(KeyRange range) {
        return query(access -> RangePager.count(ordered(access), range));
    }

    @Override
    public @Nullable Row poll(KeyRange range) {
        return this.<@Nullable Row>change(access -> RangeExecutor.poll(new Keys().use(ordered(access)), range));
    }

    @Override
    public ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues) {
        return query(access -> UnorderedPager.page(access, cursor, Slice.of(prefix), withValues));
    }

    @Override
    public long size() {
        return query(ReadAccess::size);
    }

    /** While a cluster has members without order, all must do without, or they would part ways. */
    private static ReadAccess ordered(ReadAccess access) {
        if (!FeatureLevel.EFFECTS.appliesTo(access)) {
            throw new OrderUnsupportedException(null);
        }
        return access;
    }
}
