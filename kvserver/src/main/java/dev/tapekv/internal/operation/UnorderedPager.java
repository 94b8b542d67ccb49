package dev.tapekv.internal.operation;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.ArrayList;
import java.util.List;

/**
 * Pages through all keys in the order of their hashes, for clients of the first release, whose cursors are integers, and
 * for procedures in a cluster that still has such members. Those must see these very pages, so the bounds are fixed.
 */
public final class UnorderedPager {
    private static final int ENTRIES_PER_STEP = 32;
    private static final int MAX_STEPS = 16;
    private static final int MAX_VISITED_BYTES = 1 << 20;
    private static final int MAX_ORDERED_ROWS = 1024;

    private final Slice prefix;
    private final boolean withValues;
    private final List<Row> rows = new ArrayList<>();
    private long visitedBytes;

    private UnorderedPager(Slice prefix, boolean withValues) {
        this.prefix = prefix;
        this.withValues = withValues;
    }

    public static ScanPage page(ReadAccess access, long cursor, Slice prefix, boolean withValues) {
        boolean mayBeFew = cursor == 0 && (prefix.length() > 0 || access.size() < MAX_ORDERED_ROWS);
        if (mayBeFew && FeatureLevel.EFFECTS.appliesTo(access)) {
            Content content = withValues ? Content.VALUES : Content.METADATA;
            KeyRange range = KeyRange.startingWith(prefix.toBytes());
            try {
                RangePage all = RangePager.page(access, new RangeQuery(range, MAX_ORDERED_ROWS, content));
                if (!all.more()) { // It needs no cursor, so it can come from the key tree.
                    return toPage(0, all.rows(), all.damagedSkipped());
                }
            } catch (DataNotReadyException e) {
                // Waiting could outlast the client's timeout. Its next scan will find the tree.
            }
        }
        UnorderedPager scan = new UnorderedPager(prefix, withValues);
        Entry entry = new Entry();
        long next = cursor;
        int steps = 0;
        do {
            next = access.scan(next, ENTRIES_PER_STEP, entry, scan::visit);
        } while (next != 0 && ++steps < MAX_STEPS && scan.visitedBytes < MAX_VISITED_BYTES);
        return toPage(next, scan.rows, entry.damagedSkipped());
    }

    private static ScanPage toPage(long cursor, List<Row> found, long damagedSkipped) {
        List<Row> rows = found.stream().filter(row -> !row.isCollection()).toList();
        return new ScanPage(
                cursor,
                rows.stream().map(Row::key).toList(),
                rows.stream().map(Row::toOutcome).toList(),
                damagedSkipped);
    }

    private void visit(Entry entry) {
        visitedBytes += entry.key().length() + entry.valueLength();
        if (entry.key().startsWith(prefix)) {
            rows.add(RangePager.rowOf(entry, withValues && !entry.isLarge()));
        }
    }
}
