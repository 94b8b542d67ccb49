package dev.tapekv.internal.cluster.format1;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.NotInstalledException;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.compat.ReplicatedAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The store as a replicated write sees it. A failure that other members need not share, such as a full disk or a damaged
 * record, is remembered even if the command catches it, because the entry must then not count as applied.
 */
final class ReplicatedWriteAccess implements WriteAccess, ReplicatedAccess {
    private static final long RECORD_OVERHEAD_BYTES = 48;
    private static final long LARGE_RECORD_BYTES = 256 << 10;
    private static final Slice NOTHING = new Slice();

    private final WriteAccess store;
    private final CommandHeader header;

    private final CRC32C checksum = new CRC32C();
    private final ByteBuffer numbers = ByteBuffer.allocate(2 * Long.BYTES);
    private long putBytes;
    private @Nullable Throwable fault;

    ReplicatedWriteAccess(WriteAccess store, CommandHeader header, ReplicaState before) {
        this.store = store;
        this.header = header;

        putBytes = before.putBytes();
        sum(NOTHING, before.checksum(), store.now());
    }

    @Override
    public FeatureLevel featureLevel() {
        return FeatureLevel.INITIAL;
    }

    @Override
    public long heapBytes() {
        return header.heapBytes();
    }

    long putBytes() {
        return putBytes;
    }

    long checksum() {
        return checksum.getValue();
    }

    void noteThrownByCommand(Throwable failure) {
        if (failure instanceof Error
                || failure instanceof DamagedDataException
                || failure instanceof NotInstalledException) {
            noteFault(failure);
        }
    }

    private void noteFault(Throwable cause) {
        if (fault == null) {
            fault = cause;
        }
    }

    void throwIfFaulted() {
        if (fault != null) {
            throw fault instanceof TapeKvException known ? known : new TapeKvException(fault.toString(), fault);
        }
    }

    /** Checks at once: damage must be known before the entry counts as applied. */
    @Override
    public boolean getUnchecked(Slice key, Entry entry) {
        return get(key, entry);
    }

    @Override
    public boolean get(Slice key, Entry entry) {
        try {
            return store.get(key, entry);
        } catch (TapeKvException | Error e) {
            judge(e);
            throw e;
        }
    }

    @Override
    public long put(Slice key, Slice value) {
        return put(key, value, 0, null);
    }

    @Override
    public long put(Slice key, Slice value, long expiresAtMillis, @Nullable Slice mediaType) {
        takeRoom(key, value.length(), mediaType);
        try {
            checksum.update(value.array(), value.offset(), value.length());
            return sum(key, store.put(key, value, expiresAtMillis, mediaType), expiresAtMillis);
        } catch (TapeKvException | Error e) {
            judge(e);
            throw e;
        }
    }

    @Override
    public long putCopy(Slice key, Entry source, long expiresAtMillis) {
        takeRoom(key, source.valueLength(), source.mediaType());
        try {
            sum(NOTHING, source.version(), source.valueLength());
            return sum(key, store.putCopy(key, source, expiresAtMillis), expiresAtMillis);
        } catch (TapeKvException | Error e) {
            judge(e);
            throw e;
        }
    }

    @Override
    public long putHeader(Slice key, ValueType type, long partsId, Slice value, long expiresAtMillis) {
        throw notForCommands();
    }

    /** Members sum up whole values. */
    @Override
    public boolean patch(Slice key, @Nullable Entry found, int offset, Slice patch) {
        return false;
    }

    @Override
    public long newParts(Slice owner) {
        throw notForCommands();
    }

    @Override
    public void moveParts(long partsId, Slice owner) {
        store.moveParts(partsId, owner);
    }

    @Override
    public boolean drop(Slice key, DeleteCause cause) {
        throw notForCommands();
    }

    @Override
    public void clear(int space) {
        clear(); // These commands know of one database.
    }

    @Override
    public boolean contains(Slice key) {
        return store.contains(key);
    }

    @Override
    public boolean delete(Slice key) {
        try {
            boolean present = store.delete(key);
            sum(key, store.lastVersion(), 0);
            return present;
        } catch (TapeKvException | Error e) {
            judge(e);
            throw e;
        }
    }

    @Override
    public void clear() {
        try {
            store.clear();
            sum(NOTHING, store.lastVersion(), 0);
        } catch (TapeKvException | Error e) {
            judge(e);
            throw e;
        }
    }

    @Override
    public long scan(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        return store.scan(space, cursor, count, entry, visitor);
    }

    @Override
    public long scanKeys(int space, long cursor, int count, Entry entry, Consumer<Entry> visitor) {
        return store.scanKeys(space, cursor, count, entry, visitor);
    }

    @Override
    public long scanRange(long cursor, int count, Slice from, @Nullable Slice to, Consumer<Slice> visitor) {
        return store.scanRange(cursor, count, from, to, visitor);
    }

    @Override
    public long count(Slice from, @Nullable Slice to) {
        checkOrder();
        return store.count(from, to);
    }

    @Override
    public boolean keys(Slice from, @Nullable Slice to, boolean reverse, long skip, Predicate<Slice> visitor) {
        checkOrder();
        return store.keys(from, to, reverse, skip, visitor);
    }

    @Override
    public boolean entries(
            Slice from, @Nullable Slice to, boolean reverse, int expected, Entry entry, Predicate<Entry> visitor) {
        checkOrder();
        long damagedBefore = entry.damagedSkipped();
        boolean ended = store.entries(from, to, reverse, expected, entry, visitor);
        checkUndamaged(entry.damagedSkipped() - damagedBefore);
        return ended;
    }

    @Override
    public long unreadableKeys(int space) {
        return store.unreadableKeys(space);
    }

    /** A write may depend on a range, which must therefore be whole here. */
    private void checkOrder() {
        try {
            store.count(NOTHING, NOTHING);
        } catch (TapeKvException | Error e) {
            noteFault(e);
            throw e;
        }
        checkUndamaged(store.unreadableKeys(0));
    }

    private void checkUndamaged(long damagedRecords) {
        if (damagedRecords > 0) {
            DamagedDataException damage = new DamagedDataException("a range may hold a key whose record is damaged");
            noteFault(damage);
            throw damage;
        }
    }

    @Override
    public boolean sample(int space, long random, Entry entry) {
        return store.sample(space, random, entry);
    }

    @Override
    public void prefetch(PrefetchKeys keys) {
        store.prefetch(keys);
    }

    @Override
    public long size(int space) {
        return store.size(space);
    }

    @Override
    public long expiringKeys(int space) {
        return store.expiringKeys(space);
    }

    @Override
    public long now() {
        return store.now();
    }

    @Override
    public long lastVersion() {
        return store.lastVersion();
    }

    @Override
    public void begin() {
        store.begin();
    }

    /** An inner group writes nothing when it ends, so this cannot fail. */
    @Override
    public void commit() {
        store.commit();
    }

    @Override
    public void rollback() {
        store.rollback();
        sum(NOTHING, store.lastVersion(), -1);
    }

    @Override
    public void beginReplicated(long nowMillis, long lastVersion) {
        throw notForCommands();
    }

    @Override
    public void putReplicaState(Slice state) {
        throw notForCommands();
    }

    @Override
    public byte[] replicaState() {
        throw notForCommands();
    }

    @Override
    public void close() {
        throw notForCommands();
    }

    private void takeRoom(Slice key, int valueBytes, @Nullable Slice mediaType) {
        Limits.checkValue(valueBytes);
        long recordBytes =
                RECORD_OVERHEAD_BYTES + key.length() + valueBytes + (mediaType == null ? 0 : mediaType.length());
        // The store keeps as much again in reserve, to be able to move a large record.
        long neededBytes = recordBytes > LARGE_RECORD_BYTES ? 2 * recordBytes : recordBytes;
        if (putBytes + neededBytes > header.maxPutBytes()) {
            throw new DiskFullException("the leader's disk is full, or its store is at the limit of --max-disk;"
                    + " delete keys or make room, and writes resume");
        }
        putBytes += neededBytes;
    }

    private void judge(Throwable failure) {
        if (!(failure instanceof LimitExceededException)) {
            noteFault(failure);
        }
    }

    private long sum(Slice key, long version, long detail) {
        checksum.update(key.array(), key.offset(), key.length());
        checksum.update(numbers.clear().putLong(version).putLong(detail).array());
        return version;
    }

    private static UnsupportedOperationException notForCommands() {
        return new UnsupportedOperationException("this is not for a replicated command to call");
    }
}
