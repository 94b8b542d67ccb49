package dev.tapekv.internal.store.access;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.ColdReads;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.KeyOrders;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.index.RangeReader;
import dev.tapekv.internal.store.index.RecordScan;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.order.KeyTree;
import dev.tapekv.internal.store.order.TreeCursor;
import dev.tapekv.internal.store.support.StoreClock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The reading half of both kinds of access. It keeps no state, since readers share it. */
public abstract class AbstractReadAccess implements ReadAccess {
    /** What {@link #scanRange} goes through in a millisecond or two. */
    private static final int MAX_SCANNED_RANGE_KEYS = 32 << 10;

    private static final int MAX_SCANNED_RANGE_BYTES = 8 << 20;
    private static final int MIN_SCANNED_RANGE_PAGE_KEYS = 1 << 10;
    private static final int SAMPLE_TRIES = 16;

    final LiveRecords records;
    final StoreClock clock;
    private final KeyOrders order;

    AbstractReadAccess(LiveRecords records, KeyOrders order, StoreClock clock) {
        this.order = order;
        this.records = records;
        this.clock = clock;
    }

    AbstractReadAccess(AbstractReadAccess sameStore) {
        this(sameStore.records, sameStore.order, sameStore.clock);
    }

    @Override
    public final boolean get(Slice key, Entry entry) {
        return records.lookUp(key, entry) && isAlive(entry) && use(key, entry);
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
        if (!found || entry.isUnchecked()) {
            return found;
        }
        found = isAlive(entry) && use(key, entry);
        entry.deferChunkChecks();
        return found;
    }

    private boolean use(Slice key, Entry entry) {
        records.noteUse(key);
        return resolve(entry);
    }

    private boolean resolve(Entry entry) {
        entry.resolve(records);
        return true;
    }

    /** A value's chunks are read only if the visitor wants them, so that is where their damage shows. */
    private boolean show(Entry entry, Predicate<Entry> visitor) {
        if (!entry.hasParts()) {
            return visitor.test(entry);
        }
        try {
            return resolve(entry) && visitor.test(entry);
        } catch (DamagedDataException e) {
            entry.skipDamaged(1);
            return true;
        }
    }

    /** A key is about to count as gone, having expired at this time or before. */
    void noticeExpiry(long expiredByMillis) {
        clock.noticeExpiry();
    }

    private boolean isAlive(Entry entry) {
        if (entry.expires() && entry.isExpiredAt(now())) {
            noticeExpiry(entry.expiresAtMillis());
            return false;
        }
        return true;
    }

    @Override
    public final boolean allowWaiting() {
        return records.coldReads().allowWaiting();
    }

    @Override
    public final void forbidWaiting() {
        ColdReads.forbidWaiting();
    }

    @Override
    public final void prefetch(PrefetchKeys keys) {
        keys.run(records);
    }

    @Override
    public final long scan(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        Predicate<Entry> accept = each -> {
            visitor.accept(each);
            return true;
        };
        RecordScan.Visitor load = (hash, position) -> {
            if (!records.load(position, entry) || entry.kind() != RecordLayout.PUT) {
                entry.skipDamaged(1);
            } else if (isAlive(entry)) {
                show(entry, accept);
            }
        };
        return new RecordScan(records, space, true, load).run(cursor, count);
    }

    @Override
    public final long scanKeys(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        RecordScan.Visitor load = (hash, position) -> {
            if (!records.loadKeyChecked(hash, position, entry)) {
                entry.skipDamaged(1);
            } else if (!entry.expires() || !entry.isExpiredAt(now()) || records.checkedExpiry(entry) == 0) {
                visitor.accept(entry);
            } else {
                noticeExpiry(entry.expiresAtMillis());
            }
        };
        return new RecordScan(records, space, false, load).run(cursor, count);
    }

    @Override
    public final long scanRange(long cursor, int count, Slice from, @Nullable Slice to, Consumer<Slice> visitor) {
        long keys = count(from, to);
        if (keys > MAX_SCANNED_RANGE_KEYS) {
            return TOO_MANY;
        }
        // Hashes are spread evenly, so a share of the cursors holds that share of the keys.
        long start = IndexScan.roundDown(cursor);
        long pageKeys = Math.max(count, MIN_SCANNED_RANGE_PAGE_KEYS);
        long end = keys <= pageKeys ? IndexScan.END : start + IndexScan.roundDown(IndexScan.END / keys * pageKeys);
        long[] bytes = {0};
        boolean whole = keys(from, to, false, key -> {
            long before = IndexScan.cursorBefore(records.hash(key));
            if (before >= start && before < end) {
                visitor.accept(key);
            }
            return (bytes[0] += key.length()) <= MAX_SCANNED_RANGE_BYTES;
        });
        return !whole ? TOO_MANY : end < IndexScan.END ? end : 0;
    }

    @Override
    public final boolean sample(int space, long random, Entry entry) {
        long[] chosen = {LiveRecords.NOWHERE};
        long cursor = IndexScan.randomCursor(records.index(space), random);
        for (int i = 0; i < SAMPLE_TRIES && chosen[0] == LiveRecords.NOWHERE; i++) {
            cursor = scanKeys(space, cursor, 1, entry, found -> chosen[0] = found.position());
        }
        return chosen[0] != LiveRecords.NOWHERE && entry.loadKey(records.log().segmentAt(chosen[0]), chosen[0]);
    }

    @Override
    public final long count(Slice from, @Nullable Slice to) {
        KeyTree tree = order.of(from.space()).tree();
        return TreeCursor.count(tree, from, to, timeFor(tree));
    }

    @Override
    public final boolean keys(Slice from, @Nullable Slice to, boolean reverse, long skip, Predicate<Slice> visitor) {
        TreeCursor cursor = cursor(from, to, reverse, skip);
        Slice key = new Slice().inSpace(from.space());
        for (byte[] bytes = key.array(); cursor.next(); ) {
            bytes = cursor.withRoomForKey(bytes, 0);
            if (!visitor.test(key.wrap(bytes, 0, cursor.copyKey(bytes, 0)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public final boolean entries(
            Slice from, @Nullable Slice to, boolean reverse, int expected, Entry entry, Predicate<Entry> visitor) {
        RangeReader range = new RangeReader(records, from.space(), cursor(from, to, reverse, 0), expected);
        while (range.next()) {
            if (loadOrSkip(range.key(), entry) && !show(entry, visitor)) {
                return false;
            }
        }
        entry.skipDamaged(unreadableKeys(from.space()));
        return true;
    }

    private boolean loadOrSkip(Slice key, Entry entry) {
        try {
            return records.lookUp(key, entry);
        } catch (DamagedDataException e) {
            entry.skipDamaged(1);
            return false;
        }
    }

    private TreeCursor cursor(Slice from, @Nullable Slice to, boolean reverse, long skip) {
        KeyTree tree = order.of(from.space()).tree();
        return TreeCursor.skipping(tree, from, to, reverse, skip, timeFor(tree));
    }

    /** The time that decides which of the tree's keys have expired. Where none expires, any will do. */
    private long timeFor(KeyTree tree) {
        long nowMillis = tree.hasExpiredAt(Long.MAX_VALUE - 1) ? now() : 0;
        if (tree.hasExpiredAt(nowMillis)) {
            noticeExpiry(nowMillis);
        }
        return nowMillis;
    }

    @Override
    public final long unreadableKeys(int space) {
        order.of(space).tree(); // They show while it is built.
        return order.of(space).unreadableKeys();
    }

    @Override
    public final long size(int space) {
        return records.index(space).size();
    }

    @Override
    public final long expiringKeys(int space) {
        return records.index(space).expiringKeys();
    }
}
