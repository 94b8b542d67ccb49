package dev.tapekv.embedded;

import dev.tapekv.internal.store.StoreStats;
import dev.tapekv.internal.store.reader.StoreReader;

/** Behind an interface, so that a later release can add figures. */
record StatsView(
        long keys,
        long expiringKeys,
        long liveBytes,
        long deadBytes,
        long diskBytes,
        long indexBytes,
        long expiredKeys,
        long evictedKeys,
        long syncs,
        boolean diskFull,
        boolean failed)
        implements EmbeddedStore.Stats {
    static StatsView of(StoreStats all) {
        return new StatsView(
                all.keys(),
                all.expiringKeys(),
                all.liveBytes(),
                all.deadBytes(),
                all.diskBytes(),
                all.indexBytes() + all.treeBytes(),
                all.expiredKeys(),
                all.evictedKeys(),
                all.forces(),
                all.diskFull(),
                all.failed());
    }

    static StatsView of(StoreReader.Sizes sizes) {
        long deadBytes = Math.max(0, sizes.logBytes() - sizes.liveBytes());
        return new StatsView(
                sizes.keys(),
                sizes.expiringKeys(),
                sizes.liveBytes(),
                deadBytes,
                sizes.logBytes(),
                sizes.indexBytes(),
                0,
                0,
                0,
                false,
                false);
    }
}
