package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.KeyHash;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Which records of the log are live: the index, and the totals that go with it. Guarded by the store's lock. Writing,
 * replay, compaction and expiry all change it through {@link #link} and {@link #unlink}.
 */
public final class LiveRecords implements AutoCloseable {
    public static final long NOWHERE = -1;

    private static final int MAX_DISCARDED = 4;

    private final Log log;
    private HashIndex index;
    private long liveBytes;
    private long expiringKeys;
    /** The latest replica record, which is live without being in the index. */
    private long replicaPosition = NOWHERE;
    /** No key lives before this position, so compaction need not look there. */
    private long clearedPosition;

    private long damagedPosition = NOWHERE;

    private final Disk disk;
    private final KeyHash hash;
    private final Entry probe = new Entry();
    /** Indexes that a clear replaced, to be unmapped away from the lock. */
    private final Queue<HashIndex> discarded = new ConcurrentLinkedQueue<>();

    public LiveRecords(Disk disk, Log log, KeyHash hash, HashIndex index) {
        this.disk = disk;
        this.log = log;
        this.hash = hash;
        this.index = index;
    }

    public Log log() {
        return log;
    }

    public HashIndex index() {
        return index;
    }

    public long liveBytes() {
        return liveBytes;
    }

    public long expiringKeys() {
        return expiringKeys;
    }

    public long replicaPosition() {
        return replicaPosition;
    }

    public long clearedPosition() {
        return clearedPosition;
    }

    /** For an index that was loaded whole, rather than linked record by record. */
    void restoreTotals(long liveBytes, long expiringKeys, long replicaPosition) {
        this.liveBytes = liveBytes;
        this.expiringKeys = expiringKeys;
        this.replicaPosition = replicaPosition;
    }

    public long hash(Slice key) {
        return hash.of(key);
    }

    public long deadBytes() {
        return Math.max(0, log.recordBytes() - liveBytes);
    }

    /** A guess at the length of a record that has not been read yet. */
    long averageRecordBytes() {
        return liveBytes / Math.max(1, index.size());
    }

    public long positionAt(long slot) {
        return log.positionOf(index.address(slot));
    }

    public boolean load(long position, Entry entry) {
        return entry.load(log.segmentAt(position), position);
    }

    /** Fills {@code entry} with the key's record, expired or not. */
    public boolean lookUp(Slice key, Entry entry) {
        long guess = key.takeLikelySlot();
        return (index.isTaken(guess) && load(positionAt(guess), entry) && entry.isPutOf(key)) || search(key, entry);
    }

    private boolean search(Slice key, Entry entry) {
        long keyHash = hash(key);
        entry.keepLoad(index.touchBeyondHome(keyHash));
        long damaged = NOWHERE;
        for (long slot = index.first(keyHash); slot != NONE; slot = index.next(keyHash, slot)) {
            long position = positionAt(slot);
            if (!entry.loadCold(log.segmentAt(position), position) || entry.kind() != RecordLayout.PUT) {
                damaged = position; // Its key cannot be trusted, so it may well be ours.
            } else if (entry.isPutOf(key)) {
                return true;
            }
        }
        if (damaged != NOWHERE) {
            Segment segment = log.segmentAt(damaged);
            throw DamageErrors.ofKey(segment.start(), segment.offsetOf(damaged));
        }
        return false;
    }

    /** The slot that a write to this key replaces, or {@link HashIndex#NONE}. For the writer only. */
    public long slotOf(Slice key, long keyHash) {
        long guess = key.takeLikelySlot();
        return index.isTaken(guess) && holdsKey(positionAt(guess), key) ? guess : searchSlot(key, keyHash);
    }

    private boolean holdsKey(long position, Slice key) {
        return probe.loadKey(log.segmentAt(position), position) && probe.isPutOf(key);
    }

    private long searchSlot(Slice key, long keyHash) {
        long damaged = NONE;
        for (long slot = index.first(keyHash); slot != NONE; slot = index.next(keyHash, slot)) {
            long position = positionAt(slot);
            if (holdsKey(position, key)) {
                return slot;
            }
            if (!load(position, probe) || probe.kind() != RecordLayout.PUT) {
                damaged = slot;
                noteDamage(position);
            }
        }
        return damaged;
    }

    /** The slot of an earlier copy of a lost-key record, or {@link HashIndex#NONE}. For the writer only. */
    public long lostSlot(long keyHash) {
        long slot = index.first(keyHash);
        while (slot != NONE && load(positionAt(slot), probe) && probe.kind() != RecordLayout.LOST) {
            slot = index.next(keyHash, slot);
        }
        return slot;
    }

    /** The slot that points at this very position; {@link HashIndex#NONE} if the record there is dead. */
    public long slotAt(long keyHash, long position) {
        return index.find(keyHash, Log.addressOf(position));
    }

    /** For the writer only. */
    public boolean isExpired(long slot, long nowMillis) {
        long position = positionAt(slot);
        return probe.loadKey(log.segmentAt(position), position) && probe.isExpiredAt(nowMillis);
    }

    /** Makes the record at {@code position} live, in place of the one in {@code slot}, if there is one. */
    public void link(long keyHash, long slot, long position) {
        link(keyHash, slot, position, shapeAt(position));
    }

    /** For a caller that knows the record's shape: reading back what was just appended is slow. */
    public void link(long keyHash, long slot, long position, long shape) {
        if (slot == NONE) {
            index.insert(keyHash, Log.addressOf(position));
        } else {
            count(positionAt(slot), -1);
            index.setAddress(slot, Log.addressOf(position));
        }
        countShape(shape, 1);
    }

    public void unlink(long slot) {
        count(positionAt(slot), -1);
        index.remove(slot);
    }

    public void linkReplica(long position) {
        count(replicaPosition, -1);
        replicaPosition = position;
        count(position, 1);
    }

    /** A damaged record's length may be anything. Were it subtracted, compaction could chase garbage that is not there. */
    public void noteDamage(long position) {
        damagedPosition = position;
    }

    private void count(long position, int sign) {
        countShape(shapeAt(position), sign);
    }

    /** 0 if there is none to trust. */
    private long shapeAt(long position) {
        if (position == NOWHERE || position == damagedPosition) {
            return 0;
        }
        Segment segment = log.segmentAt(position);
        int offset = segment.offsetOf(position);
        long shape = offset + Long.BYTES <= segment.bytes().capacity()
                ? segment.bytes().getLong(offset)
                : 0;
        return RecordLayout.isPlausible(shape) ? shape : 0;
    }

    private void countShape(long shape, int sign) {
        if (shape != 0) {
            liveBytes += (long) sign * RecordLayout.recordBytes(shape);
            expiringKeys += RecordLayout.has(shape, RecordLayout.EXPIRES) ? sign : 0;
        }
    }

    /** What a clear replaced: to be {@linkplain #restore restored} or {@linkplain #discard discarded}. */
    public record Cleared(HashIndex index, long liveBytes, long expiringKeys, long clearedPosition) {}

    /** For a {@link #clear}; the present one, if that will do. */
    public HashIndex emptyIndex() {
        return index.size() == 0 ? index : new HashIndex(disk);
    }

    public Cleared clear(long position, HashIndex empty) {
        Cleared before = new Cleared(index, liveBytes, expiringKeys, clearedPosition);
        index = empty;
        liveBytes = 0;
        expiringKeys = 0;
        clearedPosition = position;
        count(replicaPosition, 1);
        return before;
    }

    public void restore(Cleared before) {
        HashIndex replacement = index;
        index = before.index;
        discard(replacement);
        liveBytes = before.liveBytes;
        expiringKeys = before.expiringKeys;
        clearedPosition = before.clearedPosition;
    }

    /** Does nothing to the index that is in use. */
    public void discard(HashIndex unused) {
        if (unused != index) {
            discarded.add(unused);
        }
    }

    /** Needs no lock. A run of clears must not wait for maintenance, since the JVM limits direct memory. */
    public void freeDiscardedIfMany() {
        if (!discarded.isEmpty() && discarded.size() > MAX_DISCARDED) {
            freeDiscarded();
        }
    }

    /** Needs no lock. */
    public void freeDiscarded() {
        for (HashIndex unused; (unused = discarded.poll()) != null; ) {
            unused.close();
        }
    }

    @Override
    public void close() {
        freeDiscarded();
        index.close();
    }
}
