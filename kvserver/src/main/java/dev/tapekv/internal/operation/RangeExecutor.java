package dev.tapekv.internal.operation;

import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeCheck;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.WorkLimit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the requests mean that decide on a range and act on it at one moment: a batch with ranges, and a poll. */
public final class RangeExecutor {
    /** The work of a seek or of a record's lookup, such that a transaction's most keys come to half the limit. */
    private static final long LOOKUP_WORK_BYTES = WorkLimit.MAX_BYTES / RangeCheck.MAX_VISITED_KEYS / 2;

    private final ReadAccess access;
    private final WorkLimit work;
    private final Entry entry;

    private RangeExecutor(Keys keys) {
        access = keys.reader();
        work = keys.work();
        entry = keys.entry();
    }

    /** Needs a {@link WriteAccess} if any of the operations writes. If this throws, nothing was changed. */
    public static RangeBatch.Result apply(Keys keys, RangeBatch batch) {
        keys.stopTime();
        RangeExecutor executor = new RangeExecutor(keys);
        if (!batch.checks().stream().allMatch(executor::holds)) {
            return RangeBatch.Result.CHECK_FAILED;
        }
        return new RangeBatch.Result(
                executor.pages(batch.queries()),
                batch.counted().stream().map(executor::count).toList(),
                OperationExecutor.apply(keys, batch.operations()));
    }

    /** Deletes the range's first key, and returns what it held, or null if there is none. A damaged one is an error. */
    public static @Nullable Row poll(Keys keys, KeyRange range) {
        RangePage page = RangePager.page(keys.reader(), new RangeQuery(range, 1, Content.KEYS));
        List<Row> first = page.rows();
        if (first.isEmpty()) {
            requireUndamaged(page.damagedSkipped());
            return null;
        }
        byte[] key = first.get(0).key();
        List<Operation> take = List.of(Operations.get(key), Operations.delete(key));
        return Row.of(key, Operations.first(OperationExecutor.apply(keys, take)));
    }

    private boolean holds(RangeCheck check) {
        KeyRange range = check.range();
        if (count(range) != check.count()) {
            return false;
        }
        if (check.onlyCounts() || check.count() == 0) {
            return true;
        }
        long damagedBefore = entry.damagedSkipped();
        int expected = (int) Math.min(check.count(), RangeCheck.MAX_VISITED_KEYS);
        long[] versionSum = {0};
        access.entries(RangePager.from(range), RangePager.to(range), false, expected, entry, found -> {
            work.spend(LOOKUP_WORK_BYTES + found.valueLength());
            versionSum[0] += found.version();
            return true;
        });
        requireUndamaged(entry.damagedSkipped() - damagedBefore);
        return check.matches(versionSum[0]);
    }

    private static void requireUndamaged(long damagedRecords) {
        if (damagedRecords > 0) {
            throw new DamagedDataException("a range that was read holds a damaged record; `tapekv verify` finds it");
        }
    }

    private List<RangePage> pages(List<RangeQuery> queries) {
        List<RangePage> pages = new ArrayList<>();
        long roomBytes = RangeBatch.MAX_PAGE_BYTES;
        for (int i = 0; i < queries.size() && roomBytes > 0; i++) {
            RangeQuery query = queries.get(i);
            int maxBytes = (int) Math.min(query.maxBytes(), roomBytes);
            RangePage page = RangePager.page(
                    access, new RangeQuery(query.range(), query.limit(), query.content(), maxBytes), entry);
            long pageBytes = page.rows().stream().mapToLong(Row::pageBytes).sum();
            work.spend(LOOKUP_WORK_BYTES * (1 + page.rows().size()) + pageBytes);
            roomBytes -= RangeQuery.ROW_OVERHEAD_BYTES + pageBytes;
            pages.add(page);
        }
        return pages;
    }

    private long count(KeyRange range) {
        work.spend(LOOKUP_WORK_BYTES);
        return RangePager.count(access, range);
    }
}
