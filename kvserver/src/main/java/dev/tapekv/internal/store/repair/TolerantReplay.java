package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;
import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.TolerantLogReader.Step;
import dev.tapekv.internal.store.support.StoreClock;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** A check's first pass: a {@code Replay} that goes on past damage, and remembers what the damage may hide. */
final class TolerantReplay implements AutoCloseable {
    static final long NO_GAP = -1;

    /** A bound on the heap that names take. Past it, a damaged record counts as a gap. */
    private static final int MAX_NAME_BYTES = 4 << 20;

    private static final int BYTES_PER_NAME = 160;
    private static final byte[] NO_RANGES = {};

    /** The latest write of a key, of which the value is lost. */
    record DamagedPut(long position, long expiresAtMillis) {}

    private enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        /** The group's end is in a gap. */
        UNKNOWN
    }

    /** The latest whole record of each key, expired or not. */
    final LiveRecords records;

    final StoreClock clock;
    final Map<ByteBuffer, DamagedPut> damagedPuts = new LinkedHashMap<>();

    private final TolerantLogReader cursor;
    private final TolerantLogReader scout;
    private final long forced;
    private final boolean hasManifest;
    private long lastGapPosition = NO_GAP;
    private boolean damaged;
    private boolean passedForcedPosition;
    private long nameBytes;

    private long groupEnd;
    private Outcome groupOutcome = Outcome.ROLLED_BACK;
    private byte[] excludedRanges = NO_RANGES;
    private int nextRangeOffset;

    private TolerantReplay(Disk disk, DamagedFolder files, DamageListener listener, LongSupplier epochMillis) {
        Manifest manifest = files.manifest != null ? files.manifest : Manifest.ofNewStore(null);
        records = new LiveRecords(disk, logOf(disk, files.segments), manifest.hash(), new HashIndex(disk));
        clock = new StoreClock(epochMillis, manifest.timeMillis(), manifest.lastVersion());
        cursor = new TolerantLogReader(files, listener);
        scout = cursor.scout();
        hasManifest = files.manifest != null;
        forced = files.forced().atLeast();
    }

    static TolerantReplay run(Disk disk, DamagedFolder files, DamageListener listener, LongSupplier epochMillis) {
        TolerantReplay replay = new TolerantReplay(disk, files, listener, epochMillis);
        replay.replay();
        if (files.manifest == null && files.has(StoreCopy.MARKER)) {
            replay.lastGapPosition = Long.MAX_VALUE;
        }
        return replay;
    }

    private static Log logOf(Disk disk, List<Segment> segments) {
        Log log = new Log(segments.isEmpty() ? new Segment(0, 0, disk.allocate(0), 0) : segments.get(0));
        segments.stream().skip(1).forEach(log::add);
        return log;
    }

    /** Any record before it may have been replaced by one that is gone. */
    long lastGapPosition() {
        return lastGapPosition;
    }

    boolean metDamage() {
        return damaged;
    }

    /** Whether the log has records that an index saved at the forced position would not know of. */
    boolean passedForcedPosition() {
        return passedForcedPosition;
    }

    boolean sawReplicaState() {
        return records.replicaPosition() != LiveRecords.NOWHERE;
    }

    static ByteBuffer nameOf(Slice key) {
        return ByteBuffer.wrap(key.array(), key.offset(), key.length());
    }

    /** The hash under which a record is indexed. */
    long hashOf(Entry entry) {
        boolean lost = entry.kind() == RecordLayout.LOST && RecordLayout.valueBytes(entry.shape()) == Long.BYTES;
        return lost ? Bytes.getLong(entry.value().array(), entry.value().offset()) : records.hash(entry.key());
    }

    private void replay() {
        for (Step step; (step = cursor.next()) != Step.END; ) {
            damaged |= step != Step.RECORD;
            if (step == Step.GAP) {
                lastGapPosition = cursor.position();
                cursor.guessInGap((guess, position) -> rememberPut(guess, new DamagedPut(position, 0)));
                continue;
            }
            passedForcedPosition |= cursor.position() >= forced;
            Outcome outcome = RecordLayout.has(cursor.shape(), GROUPED) ? outcomeOfGrouped() : Outcome.COMMITTED;
            if (outcome != Outcome.ROLLED_BACK) {
                long version = step == Step.RECORD
                        ? cursor.entry.version()
                        : cursor.flipped().version();
                if (hasManifest) {
                    clock.replayed(version);
                } else {
                    clock.noteVersion(
                            version); // It may be from a clock that was ahead, and make live keys seem expired.
                }
            }
            // In doubt, keep data: a group's puts count, and its deletes do not. All these keys are reported.
            if (outcome == Outcome.COMMITTED
                    || (outcome == Outcome.UNKNOWN && RecordLayout.kind(cursor.shape()) == RecordLayout.PUT)) {
                apply(step == Step.RECORD);
            }
        }
    }

    private void apply(boolean whole) {
        long position = cursor.position();
        switch (RecordLayout.kind(cursor.shape())) {
            case RecordLayout.PUT -> {
                if (whole) {
                    Slice key = cursor.entry.key();
                    long hash = records.hash(key);
                    records.link(hash, records.slotOf(key, hash), position);
                    forgetDamagedPut(key);
                } else {
                    rememberPut(
                            cursor.flipped(),
                            new DamagedPut(position, cursor.flipped().expiresAtMillis()));
                }
            }
            case RecordLayout.DELETE -> {
                Slice key =
                        whole ? cursor.entry.key() : Slice.of(cursor.flipped().key());
                long slot = records.slotOf(key, records.hash(key));
                if (slot != NONE) {
                    records.unlink(slot);
                }
                forgetDamagedPut(key);
            }
            case RecordLayout.CLEAR -> {
                records.discard(records.clear(position, records.emptyIndex()).index());
                records.freeDiscarded();
                damagedPuts.clear();
                nameBytes = 0;
                lastGapPosition = NO_GAP;
            }
            case RecordLayout.LOST -> {
                long hash = hashOf(cursor.entry);
                records.link(hash, records.lostSlot(hash), position);
            }
            case RecordLayout.REPLICA -> records.linkReplica(position);
            default -> {}
        }
    }

    private void rememberPut(DamagedRecord record, DamagedPut put) {
        if (RecordLayout.kind(record.shape) != RecordLayout.PUT) {
            return;
        }
        byte[] key = record.key();
        if (nameBytes > MAX_NAME_BYTES) {
            lastGapPosition = put.position;
        } else if (damagedPuts.put(ByteBuffer.wrap(key), put) == null) {
            nameBytes += BYTES_PER_NAME + key.length;
        }
    }

    private void forgetDamagedPut(Slice key) {
        if (!damagedPuts.isEmpty() && damagedPuts.remove(nameOf(key)) != null) {
            nameBytes -= BYTES_PER_NAME + key.length();
        }
    }

    private Outcome outcomeOfGrouped() {
        long position = cursor.position();
        if (position >= groupEnd) {
            scoutGroup();
        }
        for (; nextRangeOffset + 2 * Long.BYTES <= excludedRanges.length; nextRangeOffset += 2 * Long.BYTES) {
            if (position < Bytes.getLong(excludedRanges, nextRangeOffset + Long.BYTES)) {
                return position >= Bytes.getLong(excludedRanges, nextRangeOffset) ? Outcome.ROLLED_BACK : groupOutcome;
            }
        }
        return groupOutcome;
    }

    private void scoutGroup() {
        scout.moveTo(cursor);
        Step step;
        do {
            step = scout.next();
        } while (isRecord(step)
                && RecordLayout.has(scout.shape(), GROUPED)
                && !RecordLayout.has(scout.shape(), STARTS_GROUP));
        boolean committed = isRecord(step) && RecordLayout.kind(scout.shape()) == RecordLayout.COMMIT;
        groupEnd = scout.position();
        groupOutcome = committed ? Outcome.COMMITTED : step == Step.GAP ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
        excludedRanges = committed && step == Step.RECORD ? scout.entry.copyValue() : NO_RANGES;
        nextRangeOffset = 0;
    }

    private static boolean isRecord(Step step) {
        return step == Step.RECORD || step == Step.FLIPPED;
    }

    @Override
    public void close() {
        records.close();
    }
}
