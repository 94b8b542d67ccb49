package dev.tapekv.internal.range;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import java.util.List;

/**
 * An atomic batch that involves ranges. If all its checks hold, its queries are answered, its ranges are counted, and its
 * operations are applied, in that order.
 */
public record RangeBatch(
        List<RangeCheck> checks, List<RangeQuery> queries, List<KeyRange> counted, List<Operation> operations) {
    /** The bound on all the pages of one batch. Queries that come after it is reached get no page. */
    public static final int MAX_PAGE_BYTES = 4 << 20;

    /** A check that does not hold shows as an outcome that is not applied. */
    public record Result(List<RangePage> pages, List<Long> counts, BatchOutcome outcome) {
        public static final Result CHECK_FAILED = of(BatchOutcome.failedAt(0));

        public static Result of(BatchOutcome outcome) {
            return new Result(List.of(), List.of(), outcome);
        }
    }

    public static RangeBatch of(RangeQuery query) {
        return new RangeBatch(List.of(), List.of(query), List.of(), List.of());
    }

    public static RangeBatch counting(KeyRange range) {
        return new RangeBatch(List.of(), List.of(), List.of(range), List.of());
    }

    public boolean hasRanges() {
        return !checks.isEmpty() || !queries.isEmpty() || !counted.isEmpty();
    }
}
