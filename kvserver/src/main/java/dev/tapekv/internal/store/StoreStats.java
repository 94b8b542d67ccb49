package dev.tapekv.internal.store;

/**
 * A glance at a running store. The figures are read without its lock, so they need not agree exactly.
 *
 * @param liveBytes records in use, with their headers
 * @param deadBytes records that compaction has yet to drop
 * @param diskBytes what the folder takes
 * @param treeBytes the tree of keys, which is 0 until something asks for order
 * @param compactedSegments this and the later counts are since the store was opened
 * @param compactedBytes live records that compaction has moved
 * @param evictedKeys in a cluster, those that this member chose as the leader
 * @param damagedRecords keys that compaction found damaged
 * @param clockCorrections how often the store's time was set back
 * @param aheadOfClockMillis how far the store's time, which stands still meanwhile, is ahead of the system's clock
 * @param diskFull whether puts are being refused for want of space
 * @param failed whether writes are refused until the store is reopened
 */
public record StoreStats(
        long keys,
        long expiringKeys,
        long liveBytes,
        long deadBytes,
        long diskBytes,
        long indexBytes,
        long treeBytes,
        int segments,
        long compactedSegments,
        long compactedBytes,
        long expiredKeys,
        long evictedKeys,
        long damagedRecords,
        long forces,
        long forceNanos,
        long clockCorrections,
        long aheadOfClockMillis,
        boolean compacting,
        boolean diskFull,
        boolean failed) {}
