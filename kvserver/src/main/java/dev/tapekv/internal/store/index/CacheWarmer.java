package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.CacheLineLoader;

/** Loads the slots and records that are about to be needed, with the cache misses overlapping. For one thread. */
final class CacheWarmer {
    /** A probe seldom goes further. */
    private static final int PROBE_BYTES = 7 * Long.BYTES;
    /** A write reads only the header and key of the record that it replaces. */
    private static final int SHORT_KEY_END = 48;

    private final CacheLineLoader loader = new CacheLineLoader(PrefetchKeys.CAPACITY);

    /** Only the keys in the first one's space gain, which is usually all of them. */
    void slots(LiveRecords records, long[] hashes, int count) {
        HashIndex index = records.indexFor(hashes[0]);
        index.pages.startLoading(loader, PROBE_BYTES);
        for (int i = 0; i < count; i++) {
            index.pages.addTo(loader, index.home(hashes[i]));
        }
        loader.fetch();
    }

    /** Fills {@code slots} with the first slot that matches each hash, or {@link HashIndex#NONE}. */
    void slotsAndRecords(LiveRecords records, long[] hashes, long[] slots, int count, boolean withValues) {
        slots(records, hashes, count);
        // A loop of its own: probes end unpredictably, and would keep what follows them from overlapping.
        for (int i = 0; i < count; i++) {
            slots[i] = records.indexFor(hashes[i]).first(hashes[i]);
        }
        startRecords(records, HashIndex.spaceOfHash(hashes[0]), withValues);
        for (int i = 0; i < count; i++) {
            if (slots[i] != HashIndex.NONE) {
                records.log().addTo(loader, records.positionAt(slots[i]));
            }
        }
        loader.fetch();
    }

    void records(LiveRecords records, int space, long[] positions, int count, boolean withValues) {
        startRecords(records, space, withValues);
        for (int i = 0; i < count; i++) {
            records.log().addTo(loader, positions[i]);
        }
        loader.fetch();
    }

    private void startRecords(LiveRecords records, int space, boolean withValues) {
        records.log().startLoading(loader, withValues ? records.averageRecordBytes(space) : SHORT_KEY_END);
    }
}
