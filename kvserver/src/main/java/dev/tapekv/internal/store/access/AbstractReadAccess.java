package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.CacheWarmer;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreClock;
import java.util.function.Consumer;

/** The reading half of both kinds of access. It keeps no state, since readers share it. */
public abstract class AbstractReadAccess implements ReadAccess {
    final LiveRecords records;
    final StoreClock clock;

    AbstractReadAccess(LiveRecords records, StoreClock clock) {
        this.records = records;
        this.clock = clock;
    }

    @Override
    public final boolean get(Slice key, Entry entry) {
        return records.lookUp(key, entry) && isAlive(entry);
    }

    @Override
    public final boolean getUnchecked(Slice key, Entry entry) {
        boolean found;
        entry.deferLargeChecks();
        try {
            found = records.lookUp(key, entry);
        } finally {
            entry.resumeLargeChecks();
        }
        // An unchecked record must not decide that the key is absent or expired: that may be the damage.
        if (entry.hasDeferred() && !(found && entry.isUnchecked() && !entry.isExpiredAt(now()))) {
            return get(key, entry);
        }
        return found && (entry.isUnchecked() || isAlive(entry));
    }

    private boolean isAlive(Entry entry) {
        if (entry.expires() && entry.isExpiredAt(now())) {
            clock.noticeExpiry();
            return false;
        }
        return true;
    }

    @Override
    public final void prefetch(PrefetchKeys keys) {
        keys.run(records);
    }

    @Override
    public final long scan(long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        Page page = new Page(entry, visitor);
        long next = IndexScan.scan(records.index(), cursor, count, page);
        page.show();
        return next;
    }

    @Override
    public final boolean sample(long random, Entry entry) {
        long[] chosen = {LiveRecords.NOWHERE};
        long cursor = IndexScan.randomCursor(records.index(), random);
        // To the end, then once more from the start.
        for (int ends = 0; ends < 2 && chosen[0] == LiveRecords.NOWHERE; ends += cursor == 0 ? 1 : 0) {
            cursor = scan(cursor, 1, entry, found -> chosen[0] = found.position());
        }
        return chosen[0] != LiveRecords.NOWHERE && records.load(chosen[0], entry);
    }

    @Override
    public final long size() {
        return records.index().size();
    }

    /** Gathers a scan's records, so that their cache misses overlap. */
    private final class Page implements IndexScan.Visitor {
        private final long[] positions = new long[PrefetchKeys.CAPACITY];
        private final Entry entry;
        private final Consumer<Entry> visitor;
        private final CacheWarmer warmer = new CacheWarmer();
        private int count;

        Page(Entry entry, Consumer<Entry> visitor) {
            this.entry = entry;
            this.visitor = visitor;
        }

        @Override
        public void visit(long hash, long address) {
            positions[count++] = records.log().positionOf(address);
            if (count == positions.length) {
                show();
            }
        }

        void show() {
            warmer.records(records, positions, count);
            for (int i = 0; i < count; i++) {
                if (!records.load(positions[i], entry) || entry.kind() != RecordLayout.PUT) {
                    entry.skipDamaged();
                } else if (isAlive(entry)) {
                    visitor.accept(entry);
                }
            }
            count = 0;
        }
    }
}
