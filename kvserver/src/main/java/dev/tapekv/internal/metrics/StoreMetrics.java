package dev.tapekv.internal.metrics;

import dev.tapekv.internal.store.StoreStats;

/** The store's figures, under the names that Prometheus and INFO show. */
public final class StoreMetrics {
    private StoreMetrics() {}

    public static void describe(StoreStats stats, Report report) {
        report.gauge("keys", "Keys, expired ones that have not been swept yet included.", stats.keys());
        report.gauge("expiring_keys", "Keys that have an expiry.", stats.expiringKeys());
        report.counter("expired_keys_total", "Keys swept after they expired.", stats.expiredKeys());
        report.counter("evicted_keys_total", "Keys deleted to make room.", stats.evictedKeys());
        report.gauge("live_bytes", "Records in use, with their headers.", stats.liveBytes());
        report.gauge("dead_bytes", "Records that compaction has yet to drop.", stats.deadBytes());
        report.gauge("disk_bytes", "What the data folder takes.", stats.diskBytes());
        report.gauge("index_bytes", "The index, outside the heap.", stats.indexBytes());
        report.gauge("tree_bytes", "The tree that keeps keys in order, outside the heap.", stats.treeBytes());
        report.gauge("segments", "Files of the log.", stats.segments());
        report.gauge("compacting", "1 while compaction runs.", stats.compacting() ? 1 : 0);
        report.counter("compacted_segments_total", "Segments that compaction has freed.", stats.compactedSegments());
        report.counter("compacted_bytes_total", "Live records that compaction has moved.", stats.compactedBytes());
        report.counter("fsyncs_total", "Times that the log was forced to disk.", stats.forces());
        report.totalTime("fsync_seconds_total", "Time spent forcing the log.", stats.forceNanos());
        report.counter("damaged_records_total", "Keys that compaction found damaged.", stats.damagedRecords());
        report.counter(
                "clock_corrections_total", "Times that the store's time was set back.", stats.clockCorrections());
        report.gauge(
                "clock_ahead_seconds",
                "How far the store's time is ahead of the clock.",
                stats.aheadOfClockMillis() / 1000);
        report.gauge("disk_full", "1 while writes are refused for want of space.", stats.diskFull() ? 1 : 0);
        report.gauge("store_failed", "1 if writes are refused until a restart.", stats.failed() ? 1 : 0);
    }
}
