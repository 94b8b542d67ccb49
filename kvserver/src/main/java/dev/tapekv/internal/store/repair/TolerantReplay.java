package dev.tapekv.internal.store.repair;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.GroupOutcomes;
import dev.tapekv.internal.store.log.GroupOutcomes.Outcome;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.recovery.Replay;
import dev.tapekv.internal.store.support.StoreClock;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A check's first pass: a {@link Replay} that goes on past damage, and remembers what the damage may hide. */
final class TolerantReplay implements AutoCloseable {
    static final long NO_GAP = -1;

    /** A bound on the heap that names take. Past it, a damaged record counts as a gap. */
    private static final int MAX_NAME_BYTES = 4 << 20;

    private static final int BYTES_PER_NAME = 160;

    /** The latest write of a key, of which the value is lost. */
    record DamagedPut(long position, long expiresAtMillis) {}

    /** A key, as a map needs it. */
    record Name(int space, ByteBuffer bytes) {
        Slice key() {
            byte[] key = new byte[bytes.remaining()];
            bytes.get(bytes.position(), key);
            return Slice.of(key).inSpace(space);
        }
    }

    /** The latest whole record of each key, expired or not. */
    final LiveRecords records;

    final StoreClock clock;
    final Map<Name, DamagedPut> damagedPuts = new LinkedHashMap<>();

    private final TolerantLogReader reader;
    private final GroupOutcomes outcomes;
    private final Entry entry = new Entry();
    private final long forced;
    private final boolean hasManifest;
    private long lastGapOrder = NO_GAP;
    private boolean damaged;
    private boolean sawLostPart;
    private boolean passedForcedPosition;
    private long nameBytes;

    private TolerantReplay(Disk disk, DamagedFolder files, DamageListener listener, LongSupplier epochMillis) {
        Manifest manifest = files.manifest != null ? files.manifest : Manifest.ofNewStore(null);
        records = new LiveRecords(disk, files.newLog(), manifest.hash());
        clock = new StoreClock(epochMillis, manifest.timeMillis(), manifest.lastVersion());
        reader = new TolerantLogReader(files, listener);
        outcomes = new GroupOutcomes(reader);
        hasManifest = files.manifest != null;
        forced = files.forced().atLeast();
    }

    static TolerantReplay run(Disk disk, DamagedFolder files, DamageListener listener, LongSupplier epochMillis) {
        TolerantReplay replay = new TolerantReplay(disk, files, listener, epochMillis);
        replay.replay();
        if (files.manifest == null && files.has(StoreCopy.MARKER)) {
            replay.lastGapOrder = Long.MAX_VALUE;
        }
        return replay;
    }

    /** In {@linkplain TolerantLogReader#order the order of replay}. Any record before it may have been replaced by one that is gone. */
    long lastGapOrder() {
        return lastGapOrder;
    }

    /** Whether the log has a record that stands for a part which the cleaner found damaged. */
    boolean sawLostPart() {
        return sawLostPart;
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

    static Name nameOf(Slice key) {
        return new Name(key.space(), ByteBuffer.wrap(key.array(), key.offset(), key.length()));
    }

    private void replay() {
        for (Step step; (step = reader.next(entry)) != Step.END; ) {
            if (step == Step.SEAL) {
                continue;
            }
            damaged |= step != Step.RECORD;
            if (step == Step.GAP) {
                lastGapOrder = reader.order();
                reader.guessInGap((guess, position) -> rememberPut(guess, new DamagedPut(position, 0)));
                continue;
            }
            passedForcedPosition |=
                    reader.position() >= forced && !reader.segment().isSurvivor();
            Outcome outcome = outcomes.ofLastRecord();
            if (outcome != Outcome.ROLLED_BACK) {
                long version =
                        step == Step.RECORD ? entry.version() : reader.flipped().version();
                if (hasManifest) {
                    clock.replayed(version);
                } else {
                    // It may be from a clock that was ahead, and make live keys seem expired.
                    clock.noteVersion(version);
                }
            }
            // In doubt, keep data: a group's puts count, and its deletes do not. All these keys are reported.
            if (outcome == Outcome.COMMITTED
                    || (outcome == Outcome.UNKNOWN && RecordLayout.kind(reader.shape()) == RecordLayout.PUT)) {
                apply(step == Step.RECORD);
            }
        }
    }

    private void apply(boolean whole) {
        long position = reader.position();
        int kind = RecordLayout.kind(reader.shape());
        if (whole
                ? Replay.isCleared(records, reader.segment(), entry)
                : kind == RecordLayout.PUT
                        && reader.segment().isCleared(reader.flipped().key().space())) {
            return;
        }
        if (kind == RecordLayout.PUT && !whole) {
            rememberPut(
                    reader.flipped(), new DamagedPut(position, reader.flipped().expiresAtMillis()));
            return;
        }
        sawLostPart |= kind == RecordLayout.LOST && whole && LiveRecords.spaceOf(records.hashOf(entry)) == Spaces.PARTS;
        Slice key = whole ? entry.key() : reader.flipped().key();
        Replay.apply(records, kind, reader.shape(), key, whole ? records.hashOf(entry) : records.hash(key), position);
        if (kind == RecordLayout.PUT || kind == RecordLayout.DELETE) {
            forgetDamagedPut(key);
        } else if (kind == RecordLayout.CLEAR && RecordLayout.isExtended(reader.shape())) {
            damagedPuts.keySet().removeIf(name -> name.space == key.space());
        } else if (kind == RecordLayout.CLEAR) {
            damagedPuts.clear();
            nameBytes = 0;
            lastGapOrder = NO_GAP;
        }
    }

    private void rememberPut(DamagedRecord record, DamagedPut put) {
        if (RecordLayout.kind(record.shape) != RecordLayout.PUT) {
            return;
        }
        Slice key = record.key();
        if (nameBytes > MAX_NAME_BYTES) {
            lastGapOrder = reader.order();
        } else if (damagedPuts.put(nameOf(key), put) == null) {
            nameBytes += BYTES_PER_NAME + key.length();
        }
    }

    private void forgetDamagedPut(Slice key) {
        if (!damagedPuts.isEmpty() && damagedPuts.remove(nameOf(key)) != null) {
            nameBytes -= BYTES_PER_NAME + key.length();
        }
    }

    @Override
    public void close() {
        records.close();
    }
}
