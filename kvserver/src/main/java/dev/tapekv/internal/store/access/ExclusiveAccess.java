package dev.tapekv.internal.store.access;

import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static dev.tapekv.internal.store.index.LiveRecords.NOWHERE;
import static dev.tapekv.internal.store.log.RecordWriter.EMPTY;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.KeyOrder;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.DiskBudget.Purpose;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.StoreClock;
import org.jspecify.annotations.Nullable;

/**
 * Each write: reserve room, which may fail and changes nothing; append the record; then point the index at it. An
 * {@link Error} after the first step (a fault in the mapping, no memory for the index) may leave log and index at odds,
 * so it ends all writing until a reopen.
 */
public final class ExclusiveAccess extends AbstractReadAccess implements WriteAccess {
    private final KeyWatch.Registry watches = new KeyWatch.Registry();

    private final SegmentAllocator allocator;
    private final FailureLatch failure;
    private final Runnable onClose;
    private final UndoLog undoLog;
    private final PendingIndexUpdates unindexed;
    private final RecordWriter record = new RecordWriter();
    private long nowMillis;
    private long appendedBytes;

    public ExclusiveAccess(
            LiveRecords records,
            KeyOrder order,
            StoreClock clock,
            SegmentAllocator allocator,
            FailureLatch failure,
            Runnable onClose) {
        super(records, order, clock);
        this.allocator = allocator;
        this.failure = failure;
        this.onClose = onClose;
        this.undoLog = new UndoLog(records);
        this.unindexed = new PendingIndexUpdates(records);
        order.setWriterBytes(this::appendedBytes);
    }

    public KeyWatch.Registry watches() {
        return watches;
    }

    public void open() {
        nowMillis = clock.now();
        appendedBytes = 0;
    }

    /** Since {@link #open}. */
    public long appendedBytes() {
        return appendedBytes;
    }

    @Override
    public long now() {
        return nowMillis;
    }

    @Override
    public long lastVersion() {
        return clock.lastVersion();
    }

    @Override
    public long put(Slice key, Slice value) {
        return put(key, value, 0, EMPTY);
    }

    @Override
    public long put(Slice key, Slice value, long expiresAtMillis, @Nullable Slice mediaType) {
        return put(key, value, null, expiresAtMillis, mediaType == null ? EMPTY : mediaType);
    }

    @Override
    public long putCopy(Slice key, Entry source, long expiresAtMillis) {
        return put(key, EMPTY, source, expiresAtMillis, source.mediaType());
    }

    private long put(Slice key, Slice value, @Nullable Entry source, long expiresAtMillis, Slice mediaType) {
        int valueBytes = source == null ? value.length() : source.valueLength();
        Limits.checkKey(key.length());
        Limits.checkValue(valueBytes);
        Limits.checkMediaType(mediaType.length());
        long hash = records.hash(key);
        long slot = records.slotOf(key, hash);
        Segment segment = prepare(RecordLayout.PUT, expiresAtMillis, mediaType, key, valueBytes, Purpose.PUT);
        try {
            long position = source == null ? record.append(segment, value) : record.appendCopy(segment, source);
            undoLog.keyChanged(hash, slot == NONE ? NOWHERE : records.positionAt(slot), position);
            records.link(hash, slot, position, record.shape(), key, expiresAtMillis);
            watches.notePut(hash);
        } catch (InternalError | OutOfMemoryError e) {
            throw failure.fail(e);
        }
        return clock.lastVersion();
    }

    /** A put that leaves the index for later; see {@link PendingIndexUpdates}. It must be all that this access does. */
    public long putUnindexed(Slice key, Slice value) {
        Limits.checkKey(key.length());
        Limits.checkValue(value.length());
        Segment segment = prepare(RecordLayout.PUT, 0, EMPTY, key, value.length(), Purpose.PUT);
        try {
            unindexed.add(segment, record.append(segment, value));
            if (watches.isInUse()) {
                watches.notePut(records.hash(key));
            }
        } catch (InternalError | OutOfMemoryError e) {
            throw failure.fail(e);
        }
        return clock.lastVersion();
    }

    public boolean hasUnindexed() {
        return !unindexed.isEmpty();
    }

    public void enterUnindexed() {
        try {
            if (hasUnindexed()) {
                unindexed.enter();
            }
        } catch (InternalError | OutOfMemoryError e) {
            throw failure.fail(e);
        }
    }

    @Override
    public boolean contains(Slice key) {
        long slot = records.slotOf(key, records.hash(key));
        if (slot == NONE) {
            return false;
        }
        key.setLikelySlot(slot);
        if (records.isExpired(slot, nowMillis)) {
            clock.noticeExpiry();
            return false;
        }
        return true;
    }

    @Override
    public boolean delete(Slice key) {
        long hash = records.hash(key);
        long slot = records.slotOf(key, hash);
        if (slot == NONE) {
            return false;
        }
        if (records.isExpired(slot, nowMillis)) {
            // No record and no version, just as if the key had been swept: replicas sweep at different times.
            clock.noticeExpiry();
            return false;
        }
        append(RecordLayout.DELETE, key, EMPTY);
        undoLog.keyChanged(hash, records.positionAt(slot), NOWHERE);
        records.unlink(slot, key);
        return true;
    }

    @Override
    public void clear() {
        HashIndex empty = records.emptyIndex(); // First, so that a lack of memory changes nothing.
        try {
            undoLog.cleared(records.clear(append(RecordLayout.CLEAR, EMPTY, EMPTY), empty));
        } catch (TapeKvException e) {
            records.discard(empty);
            throw e;
        }
    }

    @Override
    public void putReplicaState(Slice state) {
        Limits.checkValue(state.length());
        long position = append(RecordLayout.REPLICA, EMPTY, state);
        undoLog.replicaChanged(records.replicaPosition());
        records.linkReplica(position);
    }

    @Override
    public byte[] replicaState() {
        long position = records.replicaPosition();
        if (position == NOWHERE) {
            return new byte[0];
        }
        Entry entry = new Entry();
        if (!records.load(position, entry)) {
            Segment segment = records.log().segmentAt(position);
            throw DamageErrors.refusal(segment.name(), segment.offsetOf(position), "the replica's state");
        }
        return entry.copyValue();
    }

    @Override
    public void begin() {
        undoLog.begin();
    }

    @Override
    public void beginReplicated(long agreedMillis, long lastVersion) {
        clock.set(agreedMillis, lastVersion);
        nowMillis = agreedMillis;
        undoLog.beginUnlimited();
    }

    @Override
    public void commit() {
        if (undoLog.needsCommitRecord()) {
            append(RecordLayout.COMMIT, EMPTY, undoLog.excludedRanges());
        }
        undoLog.end();
    }

    @Override
    public void rollback() {
        undoLog.rollback();
    }

    /** For the records that must be possible on a full disk. */
    private long append(int kind, Slice key, Slice value) {
        Segment segment = prepare(kind, 0, EMPTY, key, value.length(), Purpose.DELETE);
        try {
            return record.append(segment, value);
        } catch (InternalError e) {
            throw failure.fail(e);
        }
    }

    private Segment prepare(
            int kind, long expiresAtMillis, Slice mediaType, Slice key, int valueBytes, Purpose purpose) {
        failure.check();
        long flags = kind == RecordLayout.COMMIT ? 0 : undoLog.flags();
        record.start(kind, flags, clock.nextVersion(nowMillis), expiresAtMillis, mediaType, key, valueBytes);
        Segment segment = allocator.reserve(record.recordBytes(), purpose);
        appendedBytes += record.recordBytes();
        return segment;
    }

    @Override
    public void close() {
        try {
            while (undoLog.isOpen()) {
                undoLog.rollback();
            }
        } finally {
            onClose.run();
        }
    }
}
