package dev.tapekv.internal.store.checkpoint;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.KeyHash;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The log as it was at the moment that a checkpoint describes. Little-endian:
 *
 * <pre>
 * [storeId:8][hashSeed:16][position:8][lastVersion:8][replicaPosition:8][crc of the log's last bytes:4]
 * each segment:  [start:8][capacity:4][state]
 * </pre>
 */
final class Cut {
    private static final int HEADER_BYTES = 52;
    private static final int ROW_BYTES = 12 + Segment.STATE_BYTES;
    /** Enough to tell this log from one that shares its start, as a restored backup's does. */
    private static final int COMPARED_BYTES = 256;

    private static final int GRANULE_ADDRESSES = (int) Log.addressOf(Segment.GRANULE_BYTES);

    private record Saved(long start, int capacity, ByteBuffer state) {
        int end() {
            return state.getInt(0);
        }
    }

    private final long storeId;
    private final KeyHash hash;
    private final long position;
    private final long lastVersion;
    private final long replicaPosition;
    private final int lastBytesCrc;
    private final Map<Long, Saved> segments = new HashMap<>();

    Cut(ByteBuffer bytes) {
        storeId = bytes.getLong();
        hash = new KeyHash(bytes.getLong(), bytes.getLong());
        position = bytes.getLong();
        lastVersion = bytes.getLong();
        replicaPosition = bytes.getLong();
        lastBytesCrc = bytes.getInt();
        for (int at = HEADER_BYTES; at < bytes.limit(); at += ROW_BYTES) {
            ByteBuffer state = bytes.slice(at + ROW_BYTES - Segment.STATE_BYTES, Segment.STATE_BYTES);
            Saved saved =
                    new Saved(bytes.getLong(at), bytes.getInt(at + Long.BYTES), state.order(ByteOrder.LITTLE_ENDIAN));
            segments.put(saved.start, saved);
        }
    }

    /** Under the write lock, while no group is open and the cleaner is between passes. */
    static ByteBuffer encode(Manifest manifest, LiveRecords records) {
        Log log = records.log();
        List<Segment> present = log.segments();
        ByteBuffer target = Bytes.buffer(bytesFor(present.size())).putLong(manifest.storeId());
        target.putLong(manifest.hash().seedLow()).putLong(manifest.hash().seedHigh());
        target.putLong(log.end()).putLong(manifest.lastVersion()).putLong(records.replicaPosition());
        target.putInt(crcBefore(log.tail(), log.tail().end()));
        for (Segment segment : present) {
            segment.saveState(target.putLong(segment.start()).putInt(segment.capacity()));
        }
        return target.flip();
    }

    static int bytesFor(int segments) {
        return HEADER_BYTES + segments * ROW_BYTES;
    }

    private static int crcBefore(Segment segment, int end) {
        int count = Math.min(end, COMPARED_BYTES);
        return Bytes.crc(Bytes.buffer(count).put(0, segment.bytes(), end - count, count), count);
    }

    /** Whether this log has grown out of the one that was saved. */
    boolean leadsTo(Manifest manifest, Log log) {
        return storeId == manifest.storeId()
                && hash.equals(manifest.hash())
                && position <= manifest.forced()
                && log.segments().stream().allMatch(this::agreesWith)
                && (isCurrent(manifest, log) || log.segments().stream().allMatch(this::endsAlike));
    }

    /** Whether the log has not changed since, as far as the manifest knows. */
    boolean isCurrent(Manifest manifest, Log log) {
        return position == manifest.forced() && lastVersion == manifest.lastVersion() && hasSameSegments(log);
    }

    /** Damage there looks like another log, so a current checkpoint, which a repair needs, is not asked this. */
    private boolean endsAlike(Segment segment) {
        Saved saved = segments.get(segment.start());
        return saved == null || !segment.holds(position) || crcBefore(segment, saved.end()) == lastBytesCrc;
    }

    private boolean agreesWith(Segment segment) {
        Saved saved = segments.get(segment.start());
        if (saved == null) {
            return segment.isSurvivor() || segment.start() > position;
        }
        return saved.capacity == segment.capacity()
                && saved.end() >= Segment.HEADER_BYTES
                && saved.end() <= segment.allocatedBytes() - RecordLayout.EMPTY_RECORD_BYTES;
    }

    private boolean hasSameSegments(Log log) {
        return log.segmentCount() == segments.size()
                && log.segments().stream().allMatch(segment -> segments.containsKey(segment.start()));
    }

    /** The part of the log that an open would replay. */
    long uncoveredBytes(Log log) {
        return log.recordBytes() - coveredBytes(log);
    }

    /** What the cleaner has removed of the log that was saved. */
    long removedBytes(Log log) {
        return segments.values().stream()
                        .mapToLong(saved -> saved.end() - Segment.HEADER_BYTES)
                        .sum()
                - coveredBytes(log);
    }

    private long coveredBytes(Log log) {
        long covered = 0;
        for (Segment segment : log.segments()) {
            Saved saved = segments.get(segment.start());
            covered += saved == null ? 0 : saved.end() - Segment.HEADER_BYTES;
        }
        return covered;
    }

    /**
     * The {@linkplain #granuleOf granules} in which a space's records have been cleaned away or cleared since. It goes by
     * the saved segments, because others may have their addresses by now. Call it before {@link #restore}.
     */
    BitSet goneGranules(Log log, int space) {
        Map<Long, Saved> gone = new HashMap<>(segments);
        for (Segment segment : log.segments()) {
            Saved saved = gone.get(segment.start());
            if (saved != null && segment.isCleared(space) == Segment.isClearedIn(saved.state, space)) {
                gone.remove(segment.start());
            }
        }
        BitSet granules = new BitSet();
        for (Saved saved : gone.values()) {
            for (int at = 0; at < Math.min(saved.capacity, Segment.MAX_CAPACITY); at += Segment.GRANULE_BYTES) {
                granules.set(granuleOf(Log.addressOf(saved.start + at)));
            }
        }
        return granules;
    }

    static int granuleOf(long address) {
        return (int) (address / GRANULE_ADDRESSES);
    }

    /** Gives the segments that are still there their saved state, and the records their totals. */
    void restore(LiveRecords records) {
        boolean hasReplicaRecord = false;
        for (Segment segment : records.log().segments()) {
            Saved saved = segments.get(segment.start());
            if (saved != null) {
                segment.restoreState(saved.state.clear());
                hasReplicaRecord |= segment.holds(replicaPosition);
            }
        }
        records.restoreTotals(hasReplicaRecord ? replicaPosition : LiveRecords.NOWHERE);
    }
}
