package dev.tapekv.internal.api;

import dev.tapekv.internal.bytes.Operations;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import java.util.Spliterator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Walks a store page by page, holding one page at a time. */
final class Scan implements Spliterator<Scan.Row> {
    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    record Row(byte[] key, Outcome outcome) {}

    private final AbstractStore store;
    private final byte[] prefix;
    private final boolean withValues;
    private @Nullable ScanPage page;
    private int nextIndex;
    private long damagedSkipped;

    private Scan(AbstractStore store, byte[] prefix, boolean withValues) {
        this.store = store;
        this.prefix = Operations.checkedKey(prefix).clone();
        this.withValues = withValues;
    }

    static Stream<Row> stream(AbstractStore store, byte[] prefix, boolean withValues) {
        return StreamSupport.stream(new Scan(store, prefix, withValues), false);
    }

    @Override
    public boolean tryAdvance(Consumer<? super Row> action) {
        while (page == null || nextIndex == page.keys().size()) {
            if (page != null && page.cursor() == 0) {
                reportDamage();
                return false;
            }
            page = store.unorderedPage(page == null ? 0 : page.cursor(), prefix, withValues);
            damagedSkipped += page.damagedSkipped();
            nextIndex = 0;
        }
        int index = nextIndex++;
        action.accept(new Row(page.keys().get(index), page.outcomes().get(index)));
        return true;
    }

    private void reportDamage() {
        if (damagedSkipped > 0) {
            throw new DamagedDataException("the scan showed every sound key, but passed over " + damagedSkipped
                    + " damaged records; `tapekv verify` finds them");
        }
    }

    /** Never splits: the JDK's way is to buffer ever larger parts, and a store can be larger than the heap. */
    @Override
    public @Nullable Spliterator<Row> trySplit() {
        return null;
    }

    @Override
    public long estimateSize() {
        return Long.MAX_VALUE;
    }

    @Override
    public int characteristics() {
        return NONNULL | CONCURRENT;
    }
}
