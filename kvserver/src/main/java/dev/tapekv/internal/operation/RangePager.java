package dev.tapekv.internal.operation;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.collection.CollectionHeader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a page of a range holds, for every way into the store. Its bounds keep the lock short, and the heap small. */
public final class RangePager {
    private static final int MAX_PRESIZED_ROWS = 1024;

    private final RangeQuery query;
    private final List<Row> rows;
    private long pageBytes;

    private RangePager(RangeQuery query) {
        this.query = query;
        rows = new ArrayList<>(Math.min(query.limit(), MAX_PRESIZED_ROWS));
    }

    public static RangePage page(ReadAccess access, RangeQuery query) {
        return page(access, query, new Entry());
    }

    /** For a caller that has an entry to lend. */
    public static RangePage page(ReadAccess access, RangeQuery query, Entry entry) {
        KeyRange range = query.range();
        if (range.isEmpty()) {
            return RangePage.END;
        }
        RangePager pager = new RangePager(query);
        long damaged;
        if (query.content() == Content.KEYS) {
            boolean reachedEnd = access.keys(from(range), to(range), range.isReversed(), pager::addKey);
            damaged = reachedEnd ? access.unreadableKeys(0) : 0;
        } else {
            long before = entry.damagedSkipped();
            access.entries(from(range), to(range), range.isReversed(), query.limit(), entry, pager::addEntry);
            damaged = entry.damagedSkipped() - before;
        }
        return new RangePage(pager.rows, !pager.hasRoom(), damaged);
    }

    public static long count(ReadAccess access, KeyRange range) {
        return range.isEmpty() ? 0 : access.count(from(range), to(range));
    }

    static Slice from(KeyRange range) {
        return bound(range.from());
    }

    static @Nullable Slice to(KeyRange range) {
        byte[] to = range.to();
        return to == null ? null : bound(to);
    }

    /** Bytes past the first that no key has make no difference to a comparison with a key. */
    private static Slice bound(byte[] bytes) {
        return new Slice().wrap(bytes, 0, Math.min(bytes.length, Limits.MAX_KEY_BYTES + 1));
    }

    public static Row rowOf(Entry entry, boolean withValue) {
        Slice mediaType = entry.mediaType();
        return new Row(
                entry.key().toBytes(),
                withValue && entry.type() == ValueType.STRING ? entry.copyValue() : null,
                entry.valueLength(),
                entry.version(),
                entry.expiresAtMillis(),
                mediaType.length() == 0 ? "" : mediaType.toString(),
                entry.type() == ValueType.STRING
                        ? null
                        : new Row.Collection(entry.type().redisName(), CollectionHeader.countOf(entry)));
    }

    private boolean addKey(Slice key) {
        return add(Row.ofKey(key.toBytes()));
    }

    private boolean addEntry(Entry entry) {
        return add(rowOf(entry, query.content() == Content.VALUES && entry.valueLength() <= query.maxBytes()));
    }

    private boolean add(Row row) {
        rows.add(row);
        pageBytes += row.pageBytes();
        return hasRoom();
    }

    private boolean hasRoom() {
        return rows.size() < query.limit() && pageBytes < query.maxBytes();
    }
}
