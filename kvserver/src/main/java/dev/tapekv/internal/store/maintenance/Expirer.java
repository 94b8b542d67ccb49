package dev.tapekv.internal.store.maintenance;

import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreClock;

/**
 * Takes expired keys out of the index without their being read, which turns their records into garbage. It needs no
 * tombstones, since replay treats an expired record as one. It walks only the segments in which something is due, and
 * rests when it finds little. Guarded by the store's write lock.
 */
public final class Expirer {
    private static final int STEP_RECORDS = 256;
    /** A fruitless step earns this many times its length of rest, which keeps an idle store under 1% of a core. */
    private static final int REST_FACTOR = 150;

    private final LiveRecords records;
    private final StoreClock clock;
    private final Entry entry = new Entry();

    private Segment current;
    private long position;
    /** The earliest expiry left in the part of the segment that has been walked. */
    private long earliestLeft = Long.MAX_VALUE;

    private long restNanos;
    private long expiredKeys;

    public Expirer(LiveRecords records, StoreClock clock) {
        this.records = records;
        this.clock = clock;
        current = records.log().tail();
        position = current.start() + Segment.HEADER_BYTES;
    }

    public long expiredKeys() {
        return expiredKeys;
    }

    /** Gives credit for time that has passed. */
    void rested(long nanos) {
        restNanos = Math.max(-nanos, restNanos - nanos);
    }

    /** False if there is nothing to do for now. */
    boolean step() {
        if (records.expiringKeys() <= 0 || restNanos > 0) {
            return false;
        }
        long startNanos = System.nanoTime();
        long now = clock.now();
        Segment segment = current.isRetired() ? enter(after(current)) : current;
        for (int looked = 0; segment.earliestExpiry() > now; looked++) {
            if (looked == records.log().segmentCount()) {
                return false;
            }
            segment = enter(after(segment));
        }
        int expired = walk(segment, now);
        expiredKeys += expired;
        if (expired < STEP_RECORDS / 8) {
            restNanos += (System.nanoTime() - startNanos) * REST_FACTOR;
        }
        return true;
    }

    private int walk(Segment segment, long nowMillis) {
        int expired = 0;
        for (int i = 0; i < STEP_RECORDS; i++) {
            // At damage the rest of the segment is left to reads and the cleaner.
            if (position >= segment.endPosition() || !entry.loadKey(segment, position)) {
                segment.setEarliestExpiry(earliestLeft);
                enter(after(segment));
                break;
            }
            int recordBytes = entry.recordBytes();
            if (entry.isExpiredAt(nowMillis)) {
                long slot = records.slotAt(records.hash(entry.key()), position);
                // Checked in full, lest a flipped bit in the expiry lose a key in silence.
                if (slot != HashIndex.NONE && entry.load(segment, position)) {
                    records.unlink(slot);
                    clock.noticeExpiry();
                    expired++;
                }
            } else if (entry.expires()) {
                earliestLeft = Math.min(earliestLeft, entry.expiresAtMillis());
            }
            position += recordBytes;
        }
        return expired;
    }

    private Segment after(Segment segment) {
        return records.log().after(segment);
    }

    private Segment enter(Segment segment) {
        current = segment;
        position = segment.start() + Segment.HEADER_BYTES;
        earliestLeft = Long.MAX_VALUE;
        return segment;
    }
}
