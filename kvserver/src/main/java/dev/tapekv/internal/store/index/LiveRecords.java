package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.Bytes;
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
 * replay, compaction and expiry all change it through {@link #link}, {@link #relocate} and {@link #unlink}, which keep
 * the tree of keys in step if there is one.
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

    final Disk disk;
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

    /** The hash under which a record is indexed. */
    public long hashOf(Entry entry) {
        boolean lost = entry.kind() == RecordLayout.LOST && entry.valueLength() == Long.BYTES;
        return lost ? Bytes.getLong(entry.value().array(), entry.value().offset()) : hash(entry.key());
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

    /** Fills {@code entry} with all but the value, and returns whether its key is the one that has this hash. */
    public boolean loadKeyChecked(long keyHash, long position, Entry entry) {
        return entry.loadKey(log.segmentAt(position), position)
                && entry.kind() == RecordLayout.PUT
                && HashIndex.usedBitsOf(hash(entry.key())) == HashIndex.usedBitsOf(keyHash);
    }

    /**
     * The expiry of a record whose key has been loaded, or 0. It takes the whole record's checksum, lest a flipped bit
     * hide a key; one that fails counts as never expiring, so that reading it reports the damage.
     */
    public long checkedExpiry(Entry entry) {
        return entry.expires() && load(entry.position(), entry) ? entry.expiresAtMillis() : 0;
    }

    /** Makes the record at {@code position} live, in place of the one in {@code slot}, if there is one. */
    public void link(long keyHash, long slot, long position) {
        point(keyHash, slot, position, shapeAt(position));
        OrderedIndex ordered = index.ordered;
        if (ordered != null) {
            ordered.read(this, keyHash, position, probe);
        }
    }

    /** For a caller that knows what it has just appended: reading that back is slow. */
    public void link(long keyHash, long slot, long position, long shape, Slice key, long expiresAtMillis) {
        long oldShape = point(keyHash, slot, position, shape);
        OrderedIndex ordered = index.ordered;
        if (ordered != null && (expiresAtMillis != 0 || !isPutWithoutExpiry(oldShape))) {
            ordered.put(keyHash, key, expiresAtMillis);
        }
    }

    private static boolean isPutWithoutExpiry(long shape) {
        return RecordLayout.kind(shape) == RecordLayout.PUT && !RecordLayout.has(shape, RecordLayout.EXPIRES);
    }

    /** Points a slot at another record of the same key and expiry. */
    public void relocate(long slot, long position, long shape) {
        point(0, slot, position, shape);
    }

    /** Returns the shape of the record that was live before, or 0. */
    private long point(long keyHash, long slot, long position, long shape) {
        long oldShape = 0;
        if (slot == NONE) {
            index.insert(keyHash, Log.addressOf(position));
        } else {
            oldShape = shapeAt(positionAt(slot));
            countShape(oldShape, -1);
            index.setAddress(slot, Log.addressOf(position));
        }
        countShape(shape, 1);
        return oldShape;
    }

    /** For a slot whose record can be trusted to name its key. */
    public void unlink(long slot) {
        if (index.ordered != null) {
            probe.loadKey(log.segmentAt(positionAt(slot)), positionAt(slot));
        }
        unlink(slot, probe.key());
    }

    public void unlink(long slot, Slice key) {
        count(positionAt(slot), -1);
        index.remove(slot);
        OrderedIndex ordered = index.ordered;
        if (ordered != null) {
            ordered.remove(hash(key), key);
        }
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
        if (index.size() == 0) {
            return index;
        }
        OrderedIndex ordered = index.ordered;
        OrderedIndex emptyOrdered = ordered == null ? null : new OrderedIndex(ordered.tree.newEmpty(), true);
        HashIndex empty = new HashIndex(disk);
        empty.ordered = emptyOrdered;
        return empty;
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
