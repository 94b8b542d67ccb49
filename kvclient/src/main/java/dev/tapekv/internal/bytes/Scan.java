package dev.tapekv.internal.bytes;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range, holding one page at a time. It cannot know how much will be consumed, so its pages start small and grow.
 */
final class Scan implements Iterator<Row> {
    private static final int FIRST_PAGE_ROWS = 16;
    private static final int MAX_PAGE_ROWS = 1024;
    private static final int GROWTH = 4;

    private final ByteStore store;
    private final Content content;
    /** If not null, a store without order is searched for the keys that start with this. */
    private final byte @Nullable [] prefix;

    private boolean withCollections;
    private @Nullable KeyRange rest;
    private int pageRows = FIRST_PAGE_ROWS;
    private boolean unordered;
    private long unorderedCursor;
    private Iterator<Row> page = Collections.emptyIterator();
    private @Nullable Row next;
    private long damagedSkipped;

    Scan(ByteStore store, KeyRange range, Content content, byte @Nullable [] prefix) {
        this.store = store;
        this.rest = range;
        this.content = content;
        this.prefix = prefix;
    }

    /** Otherwise a scan of values passes over them. */
    Scan withCollections() {
        withCollections = true;
        return this;
    }

    @Override
    public boolean hasNext() {
        while (next == null) {
            if (page.hasNext()) {
                Row row = page.next();
                next = content != Content.VALUES || (withCollections && row.isCollection())
                        ? row
                        : store.withValue(row);
            } else if (rest != null) {
                page = fetch(rest).iterator();
            } else {
                ByteStore.requireSound(damagedSkipped);
                return false;
            }
        }
        return true;
    }

    @Override
    public Row next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Row row = Objects.requireNonNull(next);
        next = null;
        return row;
    }

    private List<Row> fetch(KeyRange range) {
        if (unordered && prefix != null) {
            return fetchUnordered(range, prefix);
        }
        try {
            RangePage fetched = store.page(new RangeQuery(range, pageRows, content));
            pageRows = Math.min(GROWTH * pageRows, MAX_PAGE_ROWS);
            damagedSkipped += fetched.damagedSkipped();
            rest = fetched.rest(range);
            return fetched.rows();
        } catch (OrderUnsupportedException e) {
            if (prefix == null) {
                throw e;
            }
            unordered = true;
            return List.of();
        }
    }

    /** The range is less than the prefix's if the client has moved to an older member in mid-scan. */
    private List<Row> fetchUnordered(KeyRange range, byte[] wanted) {
        ScanPage fetched = store.unorderedPage(unorderedCursor, wanted, content == Content.VALUES);
        damagedSkipped += fetched.damagedSkipped();
        unorderedCursor = fetched.cursor();
        rest = unorderedCursor == 0 ? null : range;
        return Row.allOf(fetched).stream()
                .filter(row -> range.contains(row.key()))
                .toList();
    }
}
