package dev.tapekv.internal.store.access;

import static dev.tapekv.internal.store.format.PartKey.NO_PARTS;
import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static dev.tapekv.internal.store.index.LiveRecords.NOWHERE;
import static dev.tapekv.internal.store.log.RecordWriter.EMPTY;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.index.Clears;
import dev.tapekv.internal.store.index.KeyOrders;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.PendingIndexUpdates;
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
    private final boolean replica;
    private final UndoLog undoLog;
    private final PendingIndexUpdates unindexed;
    private final RecordWriter record = new RecordWriter();
    private final PartKey partKey = new PartKey();
    private final ChunkWriter chunks = new ChunkWriter(this);
    private @Nullable EffectRecorder recorder;
    private @Nullable WatchedPrefixes watched;
    private long nowMillis;
    private long appendedBytes;
    private long expiredKeys;

    /** No key expires before this, so until then a put need not ask whether the key that it replaces has. */
    private long earliestExpiry;

    public ExclusiveAccess(
            LiveRecords records,
            KeyOrders order,
            StoreClock clock,
            SegmentAllocator allocator,
            FailureLatch failure,
            boolean replica,
            Runnable onClose) {
        super(records, order, clock);
        this.allocator = allocator;
        this.failure = failure;
        this.onClose = onClose;
        this.replica = replica;
        this.undoLog = new UndoLog(records);
        this.unindexed = new PendingIndexUpdates(records);
        order.setWriterBytes(this::appendedBytes);
    }

    public KeyWatch.Registry watches() {
        return watches;
    }

    /** Under the store's lock, for reading or writing. All that is in the log by now counts as watched. */
    public void noteWritesIn(@Nullable WatchedPrefixes prefixes) {
        watched = prefixes;
        if (prefixes != null) {
            prefixes.noteWatched(records.log().end());
        }
    }

    public void open() {
        nowMillis = clock.now();
        appendedBytes = 0;
    }

    public boolean isReplica() {
        return replica;
    }

    public long expiredKeys() {
        return expiredKeys;
    }

    public void setEarliestExpiry(long millis) {
        earliestExpiry = millis;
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
        Slice label = mediaType == null ? EMPTY : mediaType;
        if (ChunkWriter.isNeeded(key, value.length(), label)) {
            return chunks.write(key, null, false, 0, value, expiresAtMillis, label);
        }
        return put(key, 0, NO_PARTS, 0, value, null, expiresAtMillis, label);
    }

    @Override
    public boolean patch(Slice key, @Nullable Entry found, int offset, Slice patch) {
        return chunks.patch(key, found, offset, patch);
    }

    /** Throws a {@code DiskFullException} unless puts may take so many bytes in all, in records of this size. */
    void checkRoomForPuts(int bytes, int recordBytes) {
        failure.check();
        if (recorder != null) {
            recorder.checkRoomForPuts(bytes);
        }
        allocator.checkRoomForPuts(bytes, recordBytes);
    }

    /** A new id is the version of its first header too. */
    long putChunkedHeader(Slice key, long partsId, boolean isNew, Slice header, long expiresAtMillis, Slice mediaType) {
        return put(key, 0, partsId, isNew ? partsId : 0, header, null, expiresAtMillis, mediaType);
    }

    @Override
    public long putCopy(Slice key, Entry source, long expiresAtMillis) {
        Slice mediaType = source.mediaType();
        if (chunks.isNeededToCopy(key, source)) {
            return chunks.write(key, source, false, 0, EMPTY, expiresAtMillis, mediaType);
        }
        return source.hasParts()
                ? put(key, source.detail(), source.partsId(), 0, source.storedValue(), null, expiresAtMillis, mediaType)
                : put(key, source.detail(), NO_PARTS, 0, EMPTY, source, expiresAtMillis, mediaType);
    }

    @Override
    public long putHeader(Slice key, ValueType type, long partsId, Slice value, long expiresAtMillis) {
        return put(key, type.code(), partsId, 0, value, null, expiresAtMillis, EMPTY);
    }

    @Override
    public long newParts(Slice owner) {
        if (nowMillis >= earliestExpiry) { // Now, since the id may be the header's version.
            long hash = records.hash(owner);
            removeIfExpired(owner, hash, records.slotOf(owner, hash));
        }
        long id = clock.nextVersion(nowMillis);
        moveParts(id, owner);
        records.releasedParts().add(id); // In case no header follows.
        return id;
    }

    @Override
    public void moveParts(long partsId, Slice owner) {
        put(partKey.of(partsId).slice(), PartKey.ownerValue(owner));
    }

    /** @param version 0 for the next one */
    private long put(
            Slice key,
            int type,
            long partsId,
            long version,
            Slice value,
            @Nullable Entry source,
            long expiresAtMillis,
            Slice mediaType) {
        int valueBytes = source == null ? value.length() : source.valueLength();
        Limits.checkKey(key.length());
        Limits.checkValue(valueBytes);
        Limits.checkMediaType(mediaType.length());
        long hash = records.hash(key);
        long slot = removeIfExpired(key, hash, records.slotOf(key, hash));
        if (expiresAtMillis != 0) {
            earliestExpiry = Math.min(earliestExpiry, expiresAtMillis);
        }
        start(RecordLayout.PUT, type, partsId, version, expiresAtMillis, mediaType, key, valueBytes);
        Segment segment = reserve(type != 0 && isNoLongerThan(slot) ? Purpose.DELETE : Purpose.PUT);
        try {
            long position = source == null ? record.append(segment, value) : record.appendCopy(segment, source);
            if (undoLog.isOpen()) {
                undoLog.keyChanged(hash, slot == NONE ? NOWHERE : records.positionAt(slot), position);
            }
            records.link(hash, slot, position, record.shape(), key, expiresAtMillis);
            watches.notePut(hash);
        } catch (InternalError | OutOfMemoryError e) {
            throw failure.fail(e);
        }
        return clock.lastVersion();
    }

    /** Logs the end of a key before a new one takes its name, and returns the slot that is left. A replica's leader does that for it. */
    private long removeIfExpired(Slice key, long hash, long slot) {
        if (nowMillis < earliestExpiry
                || slot == NONE
                || (replica && recorder == null)
                || !records.isExpired(slot, nowMillis)) {
            return slot;
        }
        remove(key, hash, slot, DeleteCause.EXPIRED);
        return NONE;
    }

    private boolean isNoLongerThan(long slot) {
        return slot != NONE && record.recordBytes() <= records.recordBytesAt(slot);
    }

    /** A put that leaves the index for later; see {@link PendingIndexUpdates}. It must be all that this access does. */
    public long putUnindexed(Slice key, Slice value) {
        if (key.length() > PendingIndexUpdates.MAX_KEY_BYTES
                || value.length() > Entry.MAX_INLINE_VALUE_BYTES
                || nowMillis >= earliestExpiry) {
            enterUnindexed();
            return put(key, value);
        }
        start(RecordLayout.PUT, 0, NO_PARTS, 0, 0, EMPTY, key, value.length());
        Segment segment = reserve(Purpose.PUT);
        try {
            unindexed.add(key, record.append(segment, value), record.shape());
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
            // Its record is left to the expirer, since a cluster at feature level 1 must write none.
            clock.noticeExpiry();
            return false;
        }
        remove(key, hash, slot, DeleteCause.DELETED);
        return true;
    }

    @Override
    public boolean drop(Slice key, DeleteCause cause) {
        long hash = records.hash(key);
        long slot = records.slotOf(key, hash);
        if (slot != NONE) {
            remove(key, hash, slot, cause);
        }
        return slot != NONE;
    }

    private void remove(Slice key, long hash, long slot, DeleteCause cause) {
        append(RecordLayout.DELETE, cause.code(), key, EMPTY);
        undoLog.keyChanged(hash, records.positionAt(slot), NOWHERE);
        records.unlink(slot, key);
        watches.noteDelete(hash);
        expiredKeys += cause == DeleteCause.EXPIRED && recorder == null ? 1 : 0;
    }

    @Override
    public void clear() {
        clear(Clears.ALL_SPACES, 0, EMPTY);
    }

    @Override
    public void clear(int space) {
        if (space == 0 && records.keyCount() == size(0)) {
            clear(); // Which spares the search for their parts.
        } else {
            clear(space, RecordLayout.ONE_SPACE, new Slice().inSpace(space));
        }
    }

    private void clear(int space, int detail, Slice key) {
        // First, so that a lack of memory changes nothing.
        Clears.Cleared after = records.clears().prepare(space);
        long position;
        try {
            position = append(RecordLayout.CLEAR, detail, key, EMPTY);
        } catch (TapeKvException e) {
            records.clears().discard(after);
            throw e;
        }
        undoLog.cleared(records.clears().apply(after, position));
        watches.noteClear();
    }

    @Override
    public void putReplicaState(Slice state) {
        Limits.checkValue(state.length());
        long position = append(RecordLayout.REPLICA, 0, EMPTY, state);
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

    /** Unlike {@link #beginReplicated}, it leaves the store's own time alone. */
    void beginRecorded(EffectRecorder newRecorder, long trialMillis) {
        recorder = newRecorder;
        nowMillis = trialMillis;
        undoLog.beginUnlimited();
        undoLog.exemptInnerGroups();
    }

    void endRecorded() {
        recorder = null;
        while (undoLog.isOpen()) {
            undoLog.rollback();
        }
    }

    /** For {@link Effects}. */
    void repeatPut(Slice key, int type, long partsId, long version, Slice value, long expiresAt, Slice mediaType) {
        clock.noteVersion(version);
        put(key, type, partsId, version, value, null, expiresAt, mediaType);
    }

    /** For {@link Effects}. A key that has been swept here still gets its record, so that all replicas' logs agree. */
    void repeatRemoval(int kind, int detail, long version, Slice key) {
        clock.set(0, key.space() == Spaces.PARTS ? version : version - 1);
        if (kind == RecordLayout.CLEAR) {
            clear(detail == RecordLayout.ONE_SPACE ? key.space() : Clears.ALL_SPACES, detail, key);
        } else if (!drop(key, DeleteCause.of(detail))) {
            append(RecordLayout.DELETE, detail, key, EMPTY);
            undoLog.replicaChanged(records.replicaPosition()); // Counts the record, and undoes nothing.
        }
    }

    @Override
    public void commit() {
        if (undoLog.needsCommitRecord()) {
            append(RecordLayout.COMMIT, 0, EMPTY, undoLog.excludedRanges());
        }
        undoLog.end();
    }

    @Override
    public void rollback() {
        if (recorder != null) {
            recorder.dropFrom(undoLog.groupStart());
        }
        undoLog.rollback();
    }

    /** For the records that must be possible on a full disk. */
    private long append(int kind, int detail, Slice key, Slice value) {
        start(kind, detail, NO_PARTS, 0, 0, EMPTY, key, value.length());
        Segment segment = reserve(Purpose.DELETE);
        try {
            return record.append(segment, value);
        } catch (InternalError e) {
            throw failure.fail(e);
        }
    }

    private void start(
            int kind,
            int detail,
            long partsId,
            long givenVersion,
            long expiresAtMillis,
            Slice mediaType,
            Slice key,
            int valueBytes) {
        failure.check();
        long flags = kind == RecordLayout.COMMIT ? 0 : undoLog.flags();
        long version = givenVersion != 0
                ? givenVersion
                : key.space() == Spaces.PARTS ? clock.lastVersion() : clock.nextVersion(nowMillis);
        record.start(kind, detail, partsId, flags, version, expiresAtMillis, mediaType, key, valueBytes);
    }

    private Segment reserve(Purpose purpose) {
        if (recorder != null) {
            recorder.admit(record.recordBytes(), purpose == Purpose.PUT);
        }
        Segment segment = allocator.reserve(record.recordBytes(), purpose);
        if (recorder != null) {
            recorder.note(segment.endPosition(), record.recordBytes());
        }
        if (watched != null) {
            watched.note(record, segment.endPosition() + record.recordBytes());
        }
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
