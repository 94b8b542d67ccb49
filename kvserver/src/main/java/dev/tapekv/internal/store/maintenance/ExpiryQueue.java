package dev.tapekv.internal.store.maintenance;

import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The records that expire soon, earliest first. It finds them by walking the segments in which something is nearly due, and
 * rests when it finds little, so a write pays nothing for it. Guarded by the store's write lock, and never used inside a group.
 */
final class ExpiryQueue {
    /** How far ahead a walk looks, and so how seldom a segment needs one. */
    private static final long LOOKAHEAD_MILLIS = 30_000;

    /** How long before something is due that a walk sets out for it. */
    private static final long LEAD_MILLIS = 2_000;

    private static final int STEP_RECORDS = 2048;
    private static final int STEP_LOOKUPS = 256;
    private static final int MAX_NOT_YET_DUE = 32 << 10;
    private static final int MAX_QUEUED = MAX_NOT_YET_DUE + 16 * STEP_LOOKUPS;

    /** A fruitless step earns this many times its length of rest, which keeps an idle store under 1% of a core. */
    private static final int REST_FACTOR = 150;

    /** Likewise for records that have never been walked, of which only writes make more. */
    private static final int FIRST_REST_FACTOR = 20;

    /** The record may have been replaced or moved since. */
    record Item(long expiresAtMillis, long hash, long position) {}

    private static final class Walk {
        final Segment segment;
        int offset = Segment.HEADER_BYTES;
        boolean repeated;
        boolean hasReachedEnd;

        // Of the records before the offset.
        long earliestMillis = Long.MAX_VALUE;
        long earliestUnqueuedMillis = Long.MAX_VALUE;
        int firstUnqueuedOffset = Integer.MAX_VALUE;

        Walk(Segment segment) {
            this.segment = segment;
        }
    }

    private final LiveRecords records;
    private final Entry entry = new Entry();
    private final PriorityQueue<Item> items = new PriorityQueue<>(Comparator.comparingLong(Item::expiresAtMillis));
    private final ArrayDeque<Walk> planned = new ArrayDeque<>();
    private Map<Segment, Walk> walks = Map.of();
    private long restNanos;

    ExpiryQueue(LiveRecords records) {
        this.records = records;
    }

    /**
     * Chooses the segments to walk, and returns a time before which no key expires.
     *
     * @param restedNanos since the last call
     */
    long plan(long nowMillis, long restedNanos) {
        restNanos = Math.max(-restedNanos, restNanos - restedNanos);
        planned.clear();
        if (records.expiringKeys() <= 0) {
            items.clear();
            walks = Map.of();
            return Long.MAX_VALUE;
        }
        long bound = earliestQueuedMillis();
        Map<Segment, Walk> kept = new HashMap<>();
        for (Segment segment : records.log().segments()) {
            if (segment.earliestExpiry() != Long.MAX_VALUE && hasExpiringKeys(segment)) {
                Walk walk = walkOf(segment, nowMillis);
                kept.put(segment, walk);
                boolean unfinished = walk.offset < segment.end();
                bound = Math.min(bound, unfinished ? segment.earliestExpiry() : walk.earliestUnqueuedMillis);
                if (unfinished && segment.earliestExpiry() <= nowMillis + LEAD_MILLIS) {
                    if (walk.repeated) {
                        planned.addLast(walk);
                    } else {
                        planned.addFirst(walk);
                    }
                }
            }
        }
        walks = kept;
        return bound;
    }

    private long earliestQueuedMillis() {
        return items.isEmpty() ? Long.MAX_VALUE : items.element().expiresAtMillis;
    }

    private static boolean hasExpiringKeys(Segment segment) {
        return IntStream.range(0, Spaces.DATABASES)
                .anyMatch(space -> segment.usage().expiringKeys(space) > 0);
    }

    /** A walk starts over for what it has passed by, but only once it has been at the end. */
    private Walk walkOf(Segment segment, long nowMillis) {
        Walk walk = walks.get(segment);
        if (walk == null) {
            return new Walk(segment);
        }
        if (walk.earliestUnqueuedMillis > nowMillis + LEAD_MILLIS || !walk.hasReachedEnd) {
            return walk;
        }
        Walk again = new Walk(segment);
        again.repeated = segment != records.log().tail();
        again.offset = walk.firstUnqueuedOffset;
        again.earliestMillis = earliestQueuedMillis();
        return again;
    }

    /** Walks a little. False if there is nothing to do for now. */
    boolean step(long nowMillis) {
        Walk walk = planned.peekFirst();
        if (walk == null || restNanos > 0 || items.size() > MAX_QUEUED) {
            return false;
        }
        long startNanos = System.nanoTime();
        int before = items.size();
        if (walk.segment.isRetired() || advance(walk, nowMillis)) {
            planned.removeFirst();
        }
        if (items.size() - before < STEP_LOOKUPS / 8) {
            restNanos += (System.nanoTime() - startNanos) * (walk.repeated ? REST_FACTOR : FIRST_REST_FACTOR);
        }
        return true;
    }

    /** Returns whether it is at the segment's end. */
    private boolean advance(Walk walk, long nowMillis) {
        Segment segment = walk.segment;
        for (int i = 0, lookups = 0; i < STEP_RECORDS && lookups < STEP_LOOKUPS; i++) {
            // At damage the rest of the segment is left to reads and the cleaner.
            if (walk.offset >= segment.end() || !entry.loadKey(segment, segment.start() + walk.offset)) {
                walk.offset = segment.end();
                walk.hasReachedEnd = true;
                segment.setEarliestExpiry(walk.earliestMillis);
                return true;
            }
            if (entry.expires()) {
                if (entry.expiresAtMillis() > nowMillis + (items.size() < MAX_NOT_YET_DUE ? LOOKAHEAD_MILLIS : 0)) {
                    passBy(walk);
                } else {
                    queueIfLive(walk);
                    lookups++;
                }
            }
            walk.offset += entry.recordBytes();
        }
        return false;
    }

    private void passBy(Walk walk) {
        walk.firstUnqueuedOffset = Math.min(walk.firstUnqueuedOffset, walk.offset);
        walk.earliestUnqueuedMillis = Math.min(walk.earliestUnqueuedMillis, entry.expiresAtMillis());
        walk.earliestMillis = Math.min(walk.earliestMillis, entry.expiresAtMillis());
    }

    private void queueIfLive(Walk walk) {
        long hash = records.hash(entry.key());
        if (records.slotAt(hash, entry.position()) != HashIndex.NONE) {
            items.add(new Item(entry.expiresAtMillis(), hash, entry.position()));
            walk.earliestMillis = Math.min(walk.earliestMillis, entry.expiresAtMillis());
        }
    }

    /** Takes the earliest if it is due. */
    @Nullable
    Item pollDue(long nowMillis) {
        return items.isEmpty() || items.element().expiresAtMillis > nowMillis ? null : items.remove();
    }

    /** For one whose key is still there. */
    void putBack(Item item) {
        items.add(item);
    }
}
