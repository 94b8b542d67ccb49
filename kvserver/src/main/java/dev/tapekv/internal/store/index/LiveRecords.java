package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.KeyHash;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.log.ChunkedValue;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentUsage;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which records of the log are live: the index, and the totals that go with it. Guarded by the store's lock. Writing,
 * replay, cleaning and expiry all change it through {@link #link}, {@link #relocate} and {@link #unlink}, which keep
 * the tree of keys in step if there is one.
 */
public final class LiveRecords implements ChunkedValue.Source, AutoCloseable {
    public static final long NOWHERE = -1;

    private final Log log;
    /** By space. A clear replaces the array. */
    private HashIndex[] indexes = new HashIndex[Spaces.COUNT];
    /** Stands for every space that has never had a key, and stays empty. */
    final HashIndex unused;

    private long liveBytes;
    /** The latest replica record, which is live without being in the index. */
    private long replicaPosition = NOWHERE;

    private long damagedPosition = NOWHERE;
    private @Nullable UseCounts uses;

    final Disk disk;
    private final KeyHash hash;
    private final ColdReads coldReads;
    private final ReleasedParts releasedParts = new ReleasedParts();
    private final Entry probe = new Entry();
    private final Clears clears = new Clears(this);

    public LiveRecords(Disk disk, Log log, KeyHash hash) {
        this.disk = disk;
        this.log = log;
        coldReads = new ColdReads(log);
        this.hash = hash;
        unused = new HashIndex(disk, Spaces.COUNT - 1);
        Arrays.fill(indexes, unused);
        indexes[0] = new HashIndex(disk, 0);
    }

    @Override
    public Log log() {
        return log;
    }

    public HashIndex index(int space) {
        return indexes[space];
    }

    boolean isUsed(int space) {
        return indexes[space] != unused;
    }

    /** The indexes of the spaces that have had a key. */
    public List<HashIndex> usedIndexes() {
        return Arrays.stream(indexes).filter(index -> index != unused).toList();
    }

    HashIndex indexFor(long keyHash) {
        return indexes[HashIndex.spaceOfHash(keyHash)];
    }

    private HashIndex indexOf(long slot) {
        return indexes[HashIndex.spaceOfSlot(slot)];
    }

    HashIndex writableIndex(int space) {
        if (indexes[space] == unused) {
            indexes[space] = new HashIndex(disk, space);
        }
        return indexes[space];
    }

    /** In all spaces, the parts included. */
    public long recordCount() {
        return usedIndexes().stream().mapToLong(HashIndex::size).sum();
    }

    /** In all databases. */
    public long keyCount() {
        return recordCount() - indexes[Spaces.PARTS].size();
    }

    public ColdReads coldReads() {
        return coldReads;
    }

    /** The segment of a record that is about to be read. */
    private Segment inMemory(long position) {
        return inMemory(log.segmentAt(position), position);
    }

    private Segment inMemory(Segment segment, long position) {
        if (coldReads.mayBeNeeded()) {
            coldReads.require(segment, position);
        }
        return segment;
    }

    public ReleasedParts releasedParts() {
        return releasedParts;
    }

    /** For a store that evicts. */
    public UseCounts startCountingUses() {
        uses = new UseCounts(disk);
        return uses;
    }

    /** The key has been read. */
    public void noteUse(Slice key) {
        if (uses != null && key.space() != Spaces.PARTS) {
            uses.noteUse(hash(key));
        }
    }

    public long liveBytes() {
        return liveBytes;
    }

    public long expiringKeys() {
        return usedIndexes().stream().mapToLong(HashIndex::expiringKeys).sum();
    }

    public long replicaPosition() {
        return replicaPosition;
    }

    /** Takes over a space's index from a checkpoint, in place of an empty one. Then {@link #restoreTotals}. */
    public void adopt(HashIndex index) {
        if (indexes[index.space] != unused) {
            indexes[index.space].close();
        }
        indexes[index.space] = index;
    }

    /** For indexes that were loaded whole, rather than linked record by record: sums up the segments' usage. */
    public void restoreTotals(long replicaPosition) {
        this.replicaPosition = replicaPosition;
        for (HashIndex index : usedIndexes()) {
            index.liveBytes = 0;
            index.expiringKeys = 0;
            for (Segment segment : log.segments()) {
                index.liveBytes += segment.usage().liveBytes(index.space);
                index.expiringKeys += segment.usage().expiringKeys(index.space);
            }
        }
        sumLiveBytes();
    }

    private void sumLiveBytes() {
        liveBytes = bytesAt(replicaPosition)
                + usedIndexes().stream().mapToLong(index -> index.liveBytes).sum();
    }

    /** Counts a record as live in its segment alone. */
    void countUsage(int space, long position) {
        log.segmentAt(position).usage().count(space, shapeAt(position), 1);
    }

    public static int spaceOf(long keyHash) {
        return HashIndex.spaceOfHash(keyHash);
    }

    public long hash(Slice key) {
        return HashIndex.withSpace(hash.of(key), key.space());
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
    long averageRecordBytes(int space) {
        HashIndex index = indexes[space];
        return index.liveBytes / Math.max(1, index.size());
    }

    public long positionAt(long slot) {
        return log.positionOf(indexOf(slot).address(slot));
    }

    /** 0 if the record is too damaged to tell. */
    public int recordBytesAt(long slot) {
        return bytesAt(positionAt(slot));
    }

    public boolean load(long position, Entry entry) {
        return entry.load(inMemory(position), position);
    }

    /** Fills {@code entry} with the key's record, expired or not. */
    @Override
    public boolean lookUp(Slice key, Entry entry) {
        long value = valueAt(key.takeLikelySlot());
        return (value != 0 && loadAt(HashIndex.addressOf(value), 0, entry) && entry.isPutOf(key)) || search(key, entry);
    }

    private long valueAt(long guessedSlot) {
        return guessedSlot == NONE ? 0 : indexOf(guessedSlot).valueAt(guessedSlot);
    }

    /** @param coldBytes about how long the record is, or 0 if it has been fetched into the CPU's cache */
    private boolean loadAt(long address, long coldBytes, Entry entry) {
        Segment segment = log.segmentOf(address);
        long position = segment.positionOf(address);
        return entry.loadCold(inMemory(segment, position), position, coldBytes);
    }

    @Override
    public long likelyPosition(Slice key, Entry scratch) {
        long keyHash = hash(key);
        HashIndex index = indexFor(keyHash);
        long slot = index.first(keyHash);
        if (slot != NONE && index.next(keyHash, slot) == NONE) {
            return positionAt(slot);
        }
        return search(key, scratch) ? scratch.position() : NOWHERE;
    }

    private boolean search(Slice key, Entry entry) {
        long keyHash = hash(key);
        HashIndex index = indexFor(keyHash);
        entry.keepLoad(index.touchBeyondHome(keyHash));
        long likelyBytes = averageRecordBytes(key.space());
        long damaged = NOWHERE;
        for (long slot = index.first(keyHash); slot != NONE; slot = index.next(keyHash, slot)) {
            if (!loadAt(index.address(slot), likelyBytes, entry) || entry.kind() != RecordLayout.PUT) {
                damaged = positionAt(slot); // Its key cannot be trusted, so it may well be ours.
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
        long value = valueAt(guess);
        return value != 0 && holdsKey(HashIndex.addressOf(value), key) ? guess : searchSlot(key, keyHash);
    }

    private boolean holdsKey(long address, Slice key) {
        Segment segment = log.segmentOf(address);
        long position = segment.positionOf(address);
        return probe.matches(inMemory(segment, position), position, key);
    }

    private long searchSlot(Slice key, long keyHash) {
        HashIndex index = indexFor(keyHash);
        long damaged = NONE;
        for (long slot = index.first(keyHash); slot != NONE; slot = index.next(keyHash, slot)) {
            if (holdsKey(index.address(slot), key)) {
                return slot;
            }
            long position = positionAt(slot);
            if (!load(position, probe) || probe.kind() != RecordLayout.PUT) {
                damaged = slot;
                noteDamage(position);
            }
        }
        return damaged;
    }

    /** The slot of an earlier copy of a lost-key record, or {@link HashIndex#NONE}. For the writer only. */
    public long lostSlot(long keyHash) {
        HashIndex index = indexFor(keyHash);
        long slot = index.first(keyHash);
        while (slot != NONE && load(positionAt(slot), probe) && probe.kind() != RecordLayout.LOST) {
            slot = index.next(keyHash, slot);
        }
        return slot;
    }

    /** The slot that points at this very position; {@link HashIndex#NONE} if the record there is dead. */
    public long slotAt(long keyHash, long position) {
        return indexFor(keyHash).find(keyHash, Log.addressOf(position));
    }

    /** For the writer only. */
    public boolean isExpired(long slot, long nowMillis) {
        long position = positionAt(slot);
        return probe.loadKey(inMemory(position), position) && probe.isExpiredAt(nowMillis);
    }

    /** Fills {@code entry} with all but the value, and returns whether its key is the one that has this hash. */
    public boolean loadKeyChecked(long keyHash, long position, Entry entry) {
        return entry.loadKey(inMemory(position), position)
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
        long shape = shapeAt(position);
        long oldShape = point(keyHash, slot, position, shape);
        OrderedIndex ordered = indexFor(keyHash).ordered;
        if (ordered != null && !(isPutWithoutExpiry(shape) && isPutWithoutExpiry(oldShape))) {
            ordered.read(this, keyHash, position, probe);
        }
    }

    /** For a caller that knows what it has just appended: reading that back is slow. */
    public void link(long keyHash, long slot, long position, long shape, Slice key, long expiresAtMillis) {
        long oldShape = point(keyHash, slot, position, shape);
        OrderedIndex ordered = indexFor(keyHash).ordered;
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
        HashIndex index = slot == NONE ? writableIndex(HashIndex.spaceOfHash(keyHash)) : indexOf(slot);
        if (slot == NONE) {
            index.insert(keyHash, Log.addressOf(position));
        } else {
            long oldAddress = index.setAddress(slot, Log.addressOf(position));
            Segment old = log.segmentOf(oldAddress);
            long oldPosition = old.positionOf(oldAddress);
            oldShape = shapeAt(old, oldPosition);
            count(index, old, oldShape, -1);
            if (ReleasedParts.mayHaveParts(oldShape)) {
                release(oldPosition, oldShape, partsIdAt(position, shape));
            }
        }
        count(index, log.segmentAt(position), shape, 1);
        return oldShape;
    }

    private void release(long position, long shape, long keptId) {
        long id = partsIdAt(position, shape);
        if (id != keptId) {
            releasedParts.add(id);
        }
    }

    private long partsIdAt(long position, long shape) {
        return ReleasedParts.idAt(log.segmentAt(position), position, shape);
    }

    /** For a slot whose record can be trusted to name its key. */
    public void unlink(long slot) {
        if (indexOf(slot).ordered != null || uses != null) {
            probe.loadKey(log.segmentAt(positionAt(slot)), positionAt(slot));
        }
        unlink(slot, probe.key());
    }

    public void unlink(long slot, Slice key) {
        HashIndex index = indexOf(slot);
        long position = positionAt(slot);
        long shape = shapeAt(position);
        count(index, log.segmentAt(position), shape, -1);
        if (ReleasedParts.mayHaveParts(shape)) {
            release(position, shape, PartKey.NO_PARTS);
        }
        index.remove(slot);
        if (uses != null && index.space != Spaces.PARTS) {
            uses.forget(hash(key));
        }
        OrderedIndex ordered = index.ordered;
        if (ordered != null) {
            ordered.remove(hash(key), key);
        }
    }

    /** For a replayed delete that finds no slot: a checkpoint's tree keeps the keys of records that were cleaned away. */
    public void removeFromTree(long keyHash, Slice key) {
        OrderedIndex ordered = indexFor(keyHash).ordered;
        if (ordered != null) {
            ordered.remove(keyHash, key);
        }
    }

    public void linkReplica(long position) {
        countReplica(-1);
        replicaPosition = position;
        countReplica(1);
    }

    private void countReplica(int sign) {
        if (replicaPosition != NOWHERE) {
            liveBytes += (long) sign * bytesAt(replicaPosition);
            log.segmentAt(replicaPosition).usage().count(SegmentUsage.REPLICA, shapeAt(replicaPosition), sign);
        }
    }

    private int bytesAt(long position) {
        long shape = shapeAt(position);
        return shape == 0 ? 0 : RecordLayout.recordBytes(shape);
    }

    /** A damaged record's length may be anything. Were it subtracted, compaction could chase garbage that is not there. */
    public void noteDamage(long position) {
        damagedPosition = position;
    }

    /** 0 if there is none to trust. */
    private long shapeAt(long position) {
        return position == NOWHERE ? 0 : shapeAt(log.segmentAt(position), position);
    }

    private long shapeAt(Segment segment, long position) {
        int offset = segment.offsetOf(position);
        long shape = position != damagedPosition
                        && offset + Long.BYTES <= segment.bytes().capacity()
                ? segment.bytes().getLong(offset)
                : 0;
        return RecordLayout.isPlausible(shape) ? shape : 0;
    }

    private void count(HashIndex index, Segment segment, long shape, int sign) {
        segment.usage().count(index.space, shape, sign);
        if (shape != 0) {
            long bytes = (long) sign * RecordLayout.recordBytes(shape);
            liveBytes += bytes;
            index.liveBytes += bytes;
            index.expiringKeys += RecordLayout.has(shape, RecordLayout.EXPIRES) ? sign : 0;
        }
    }

    public Clears clears() {
        return clears;
    }

    /** For {@link Clears}. Returns the array that was in use. */
    HashIndex[] replaceIndexes(HashIndex[] others, Runnable restoreSegments) {
        HashIndex[] before = indexes;
        indexes = others;
        restoreSegments.run();
        releasedParts.addUnknown();
        sumLiveBytes();
        return before;
    }

    @Override
    public void close() {
        coldReads.close();
        clears.freeDiscarded();
        usedIndexes().forEach(HashIndex::close);
        unused.close();
        if (uses != null) {
            uses.close();
        }
    }
}
