package dev.tapekv.internal.transaction;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeCheck;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keys, ranges and counts as they were at one moment. Each lookup returns null if it cannot tell. */
final class Prefetched {
    static final Prefetched NOTHING = new Prefetched();

    /** Half of what a batch returns, so that the ranges have room to grow. */
    private static final long MAX_BYTES = RangeBatch.MAX_PAGE_BYTES / 2;

    private static final int MAX_RANGES = 1024;

    private final Map<byte[], Outcome> outcomes = new TreeMap<>(KeyRange.KEY_ORDER);
    private final NavigableMap<byte[], Row> rows = new TreeMap<>(KeyRange.KEY_ORDER);
    /** The ranges of which {@link #rows} has every key. */
    private final List<KeyRange> covered = new ArrayList<>();

    private final Map<KeyRange, Long> counts = new HashMap<>();

    private Prefetched() {}

    Prefetched(RangeBatch batch, RangeBatch.Result result) {
        for (int i = 0; i < batch.operations().size(); i++) {
            outcomes.put(
                    batch.operations().get(i).key(), result.outcome().outcomes().get(i));
        }
        for (int i = 0; i < result.pages().size(); i++) {
            RangePage page = result.pages().get(i);
            if (page.damagedSkipped() == 0) {
                covered.add(page.covered(batch.queries().get(i).range()));
                page.rows().forEach(row -> rows.put(row.key(), row));
            }
        }
        for (int i = 0; i < batch.counted().size(); i++) {
            counts.put(batch.counted().get(i), result.counts().get(i));
        }
    }

    /** Returns null if that is too much for one batch. */
    static @Nullable RangeBatch batchFor(Collection<byte[]> keys, List<RangeCheck> checks, long readBytes) {
        if (readBytes > MAX_BYTES || checks.size() > MAX_RANGES) {
            return null;
        }
        Map<Boolean, List<KeyRange>> byOnlyCounted = checks.stream()
                .collect(Collectors.partitioningBy(
                        RangeCheck::onlyCounts, Collectors.mapping(RangeCheck::range, Collectors.toList())));
        List<RangeQuery> queries = joined(Objects.requireNonNull(byOnlyCounted.get(false))).stream()
                .map(range -> new RangeQuery(range, Integer.MAX_VALUE, Content.VALUES, RangeBatch.MAX_PAGE_BYTES))
                .toList();
        return new RangeBatch(
                List.of(),
                queries,
                Objects.requireNonNull(byOnlyCounted.get(true)),
                keys.stream().map(Operations::get).toList());
    }

    /** Pages will not end at the same keys next time, so those that meet become one ascending range. */
    private static List<KeyRange> joined(List<KeyRange> ranges) {
        List<KeyRange> sorted = new ArrayList<>(ranges);
        sorted.removeIf(KeyRange::isEmpty);
        sorted.sort(Comparator.comparing(KeyRange::from, KeyRange.KEY_ORDER));
        Comparator<byte @Nullable []> endOrder = Comparator.nullsLast(KeyRange.KEY_ORDER);
        List<KeyRange> joined = new ArrayList<>();
        for (KeyRange range : sorted) {
            KeyRange last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
            if (last == null || endOrder.compare(last.to(), range.from()) < 0) {
                joined.add(KeyRange.between(range.from(), range.to()));
            } else if (endOrder.compare(last.to(), range.to()) < 0) {
                joined.set(joined.size() - 1, KeyRange.between(last.from(), range.to()));
            }
        }
        return joined;
    }

    @Nullable
    Outcome get(byte[] key) {
        Row row = rows.get(key);
        if (row != null && row.loadedValue() != null) {
            return row.toOutcome();
        }
        return row == null && covered.stream().anyMatch(range -> range.contains(key))
                ? Outcome.ABSENT
                : outcomes.get(key);
    }

    @Nullable
    Long count(KeyRange range) {
        return counts.get(range);
    }

    @Nullable
    RangePage page(RangeQuery query) {
        KeyRange wanted = query.range();
        for (KeyRange range : covered) {
            KeyRange part = wanted.intersect(range);
            boolean hasStart = wanted.isReversed()
                    ? Arrays.equals(part.to(), wanted.to())
                    : Arrays.equals(part.from(), wanted.from());
            if (hasStart && !part.isEmpty()) {
                List<Row> first = KeyMaps.first(rows, part, query.limit());
                boolean more = first.size() == query.limit() || !part.equals(wanted);
                return more && first.isEmpty() ? null : new RangePage(first, more, 0);
            }
        }
        return null;
    }
}
