package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.CacheLineLoader;

/** Loads the slots and records that are about to be needed, with the cache misses overlapping. For one thread. */
public final class CacheWarmer {
    /** A probe seldom goes further. */
    private static final int PROBE_BYTES = 7 * Long.BYTES;
    /** A write reads only the header and key of the record that it replaces. */
    private static final int SHORT_KEY_END = 48;

    private final CacheLineLoader touches = new CacheLineLoader(PrefetchKeys.CAPACITY);

    void slots(HashIndex index, long[] hashes, int count) {
        index.pages.startTouching(touches, PROBE_BYTES);
        for (int i = 0; i < count; i++) {
            index.pages.addTo(touches, index.home(hashes[i]));
        }
        touches.fetch();
    }

    /** Fills {@code slots} with the first slot that matches each hash, or {@link HashIndex#NONE}. */
    void slotsAndRecords(LiveRecords keyspace, long[] hashes, long[] slots, int count, boolean withValues) {
        slots(keyspace.index, hashes, count);
        // A loop of its own: probes end unpredictably, and would keep what follows them from overlapping.
        for (int i = 0; i < count; i++) {
            slots[i] = keyspace.index.first(hashes[i]);
        }
        keyspace.log.startTouching(touches, withValues ? keyspace.averageRecordBytes() : SHORT_KEY_END);
        for (int i = 0; i < count; i++) {
            if (slots[i] != HashIndex.NONE) {
                keyspace.log.addTo(touches, keyspace.positionAt(slots[i]));
            }
        }
        touches.fetch();
    }

    public void records(LiveRecords keyspace, long[] positions, int count) {
        keyspace.log.startTouching(touches, keyspace.averageRecordBytes());
        for (int i = 0; i < count; i++) {
            keyspace.log.addTo(touches, positions[i]);
        }
        touches.fetch();
    }
}
