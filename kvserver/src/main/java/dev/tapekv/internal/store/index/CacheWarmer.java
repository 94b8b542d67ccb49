package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.CacheLineLoader;

/** Loads the slots and records that are about to be needed, with the cache misses overlapping. For one thread. */
final class CacheWarmer {
    /** A probe seldom goes further. */
    private static final int PROBE_BYTES = 7 * Long.BYTES;
    /** A write reads only the header and key of the record that it replaces. */
    private static final int SHORT_KEY_END = 48;

    // One for each set of buffers, since changing that costs a GC barrier.
    private final CacheLineLoader slotLoader = new CacheLineLoader(PrefetchKeys.CAPACITY);
    private final CacheLineLoader recordLoader = new CacheLineLoader(PrefetchKeys.CAPACITY);
    private final long[] positions = new long[PrefetchKeys.CAPACITY];

    /** Only the keys in the first one's space gain, which is usually all of them. */
    void slots(LiveRecords records, long[] hashes, int count) {
        HashIndex index = records.indexFor(hashes[0]);
        index.pages.startLoading(slotLoader, PROBE_BYTES);
        for (int i = 0; i < count; i++) {
            index.pages.addTo(slotLoader, index.home(hashes[i]));
        }
        slotLoader.fetch();
    }

    /** Fills {@code slots} with the first slot that matches each hash, or {@link HashIndex#NONE}. */
    void slotsAndRecords(LiveRecords records, long[] hashes, long[] slots, int count, boolean withValues) {
        slots(records, hashes, count);
        // A loop of its own: probes end unpredictably, and would keep what follows them from overlapping.
        for (int i = 0; i < count; i++) {
            slots[i] = records.indexFor(hashes[i]).first(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            positions[i] = slots[i] == HashIndex.NONE ? LiveRecords.NOWHERE : records.positionAt(slots[i]);
        }
        records(records, HashIndex.spaceOfHash(hashes[0]), count, withValues);
    }

    void records(LiveRecords records, int space, long[] wanted, int count, boolean withValues) {
        System.arraycopy(wanted, 0, positions, 0, count);
        records(records, space, count, withValues);
    }

    private void records(LiveRecords records, int space, int count, boolean withValues) {
        long likelyBytes = withValues ? records.averageRecordBytes(space) : SHORT_KEY_END;
        if (records.coldReads().mayBeNeeded()) {
            records.coldReads().start(positions, count, likelyBytes);
        }
        records.log().startLoading(recordLoader, likelyBytes);
        for (int i = 0; i < count; i++) {
            if (positions[i] >= 0) {
                records.log().addTo(recordLoader, positions[i]);
            }
        }
        recordLoader.fetch();
    }
}
