package dev.tapekv.internal.operation;

import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayList;
import java.util.List;

/** What a page of the Java API's scan holds. Its bounds keep the store's lock short, and the heap small. */
public final class UnorderedPager {
    private static final int ENTRIES_PER_STEP = 32;
    private static final int MAX_STEPS = 16;
    private static final int MAX_VISITED_BYTES = 1 << 20;

    private final Slice prefix;
    private final boolean withValues;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();
    private long visitedBytes;

    private UnorderedPager(Slice prefix, boolean withValues) {
        this.prefix = prefix;
        this.withValues = withValues;
    }

    public static ScanPage page(ReadAccess access, long cursor, Slice prefix, boolean withValues) {
        UnorderedPager scan = new UnorderedPager(prefix, withValues);
        Entry entry = new Entry();
        long next = cursor;
        int steps = 0;
        do {
            next = access.scan(next, ENTRIES_PER_STEP, entry, scan::visit);
        } while (next != 0 && ++steps < MAX_STEPS && scan.visitedBytes < MAX_VISITED_BYTES);
        return new ScanPage(next, scan.keys, scan.outcomes, entry.damagedSkipped());
    }

    private void visit(Entry entry) {
        visitedBytes += entry.key().length() + entry.valueLength();
        if (entry.key().startsWith(prefix)) {
            byte[] value = withValues && !entry.isLarge() ? entry.copyValue() : null;
            String mediaType =
                    entry.mediaType().length() == 0 ? "" : entry.mediaType().toString();
            keys.add(entry.key().toBytes());
            outcomes.add(new Outcome(true, entry.version(), value, entry.expiresAtMillis(), mediaType));
        }
    }
}
