package dev.tapekv.embedded;

import dev.tapekv.Item;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.operation.RangePager;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.LogScan;
import dev.tapekv.internal.store.access.LogScan.Extent;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Some extents of a {@link LogScan}, as items. It reads a page at a time, so that no caller's code runs while one is locked. */
final class UnorderedItems implements Spliterator<Item> {
    private static final int PAGE_BYTES = 32 << 10;
    /** Frees the disk space that a stream holds if it is dropped halfway, without being closed. */
    private static final Cleaner CLEANER = Cleaner.create();

    /** What the parts of one stream share. */
    private record Source(DirectStore store, Slice prefix, List<Extent> extents) {}

    private final Source source;
    private final Entry entry = new Entry();
    private final List<Row> page = new ArrayList<>();
    private final int end;
    private int extent;
    private int nextRow;
    private long pageBytes;
    private long nowMillis;

    private UnorderedItems(Source source, int firstExtent, int end) {
        this.source = source;
        this.extent = firstExtent;
        this.end = end;
    }

    static Stream<Item> stream(DirectStore store, LogScan scan, byte[] prefix) {
        Source source = new Source(store, Slice.of(prefix), scan.extents());
        return StreamSupport.stream(new UnorderedItems(source, 0, source.extents.size()), false)
                .onClose(CLEANER.register(source, scan::close)::clean);
    }

    @Override
    public boolean tryAdvance(Consumer<? super Item> action) {
        while (true) {
            if (nextRow < page.size()) {
                Row row = source.store.withValue(page.get(nextRow++));
                if (row != null) {
                    action.accept(row);
                    return true;
                }
            } else if (extent < end) {
                readPage();
            } else {
                ByteStore.requireSound(entry.damagedSkipped());
                return false;
            }
        }
    }

    private void readPage() {
        page.clear();
        nextRow = 0;
        pageBytes = 0;
        nowMillis = source.store.query(ReadAccess::now);
        try {
            if (!source.extents.get(extent).read(entry, this::add)) {
                extent++;
            }
        } finally {
            Reference.reachabilityFence(source);
        }
    }

    /** What only the store can tell, under its lock, is left for it to fetch by the key. */
    private boolean add(Entry found) {
        if (source.prefix.length() == 0 || found.key().startsWith(source.prefix)) {
            Row row = found.hasParts() || found.isLarge() || found.isExpiredAt(nowMillis)
                    ? Row.ofKey(found.key().toBytes())
                    : RangePager.rowOf(found, true);
            page.add(row);
            pageBytes += row.pageBytes();
        }
        return pageBytes < PAGE_BYTES;
    }

    @Override
    public @Nullable Spliterator<Item> trySplit() {
        int first = extent;
        if (end - first < 2) {
            return null;
        }
        extent = (first + end) / 2;
        return new UnorderedItems(source, first, extent);
    }

    /** As many records of a hundred bytes or so as the extents can have. */
    @Override
    public long estimateSize() {
        return (long) (end - extent) << 15;
    }

    @Override
    public int characteristics() {
        return NONNULL | CONCURRENT;
    }
}
