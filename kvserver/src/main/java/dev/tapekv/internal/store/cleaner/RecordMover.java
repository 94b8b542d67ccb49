package dev.tapekv.internal.store.cleaner;

import static dev.tapekv.internal.store.cleaner.SurvivorWriter.NO_ROOM;
import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.SlotFinder;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.Warnings;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a victim's records to a survivor, a batch at a time: {@link #read} their keys, {@link #select} those that count,
 * {@link #copy} them, and {@link #relocate} their slots. Only the second and the last need the store's write lock.
 */
final class RecordMover {
    /** So many take some tens of microseconds under the lock. */
    private static final int BATCH_RECORDS = 2048;

    private static final int SALVAGE_KEYS = 4096;

    private final LiveRecords records;
    private final StoreClock clock;
    private final Warnings warnings;
    private final SlotFinder finder;
    private final Entry entry = new Entry();
    private final long[] slots = new long[BATCH_RECORDS];

    // What has been read, and after a selection what is to be copied.
    private final long[] hashes = new long[BATCH_RECORDS];
    private final long[] positions = new long[BATCH_RECORDS];
    private final long[] shapes = new long[BATCH_RECORDS];
    private final boolean[] live = new boolean[BATCH_RECORDS];
    private int count;
    private long selectedMillis;

    // What has been copied, and waits to be relocated.
    private final long[] movedHashes = new long[BATCH_RECORDS];
    private final long[] movedFrom = new long[BATCH_RECORDS];
    private final long[] movedTo = new long[BATCH_RECORDS];
    private final long[] movedShapes = new long[BATCH_RECORDS];
    private int movedCount;
    private final List<Long> damagedPositions = new ArrayList<>();

    private int offset;
    private int salvageSpace;
    private long salvageCursor;
    private long lostKeys;

    RecordMover(LiveRecords records, StoreClock clock, Warnings warnings) {
        this.records = records;
        this.clock = clock;
        this.warnings = warnings;
        this.finder = new SlotFinder(records);
    }

    long lostKeys() {
        return lostKeys;
    }

    void startVictim() {
        offset = Segment.HEADER_BYTES;
        salvageSpace = 0;
        salvageCursor = 0;
        count = 0;
    }

    int readBytes() {
        return offset - Segment.HEADER_BYTES;
    }

    boolean isAtEnd(Victim victim) {
        return victim.doubtful()
                ? salvageSpace > Spaces.PARTS
                : offset >= victim.segment().end();
    }

    boolean hasSelected() {
        return count > 0;
    }

    /** False at damage. A damaged key goes unnoticed here, but leaves a live record in the victim. */
    boolean read(Victim victim, int maxBytes) {
        Segment segment = victim.segment();
        long limit = Math.min(segment.end(), (long) offset + maxBytes);
        for (count = 0; offset < limit && count < BATCH_RECORDS; offset += entry.recordBytes()) {
            long position = segment.start() + offset;
            if (!entry.loadKey(segment, position)
                    || (entry.kind() == RecordLayout.LOST && !entry.load(segment, position))) {
                count = 0;
                return damaged(segment, position);
            }
            if (entry.kind() != RecordLayout.COMMIT
                    && (entry.kind() != RecordLayout.DELETE || victim.keepsTombstones())) {
                hashes[count] = records.hashOf(entry);
                positions[count] = position;
                shapes[count++] = entry.shape();
            }
        }
        return true;
    }

    /** Keeps the live records of the batch, and the tombstones of absent keys if the victim must. False at damage. */
    boolean select(Victim victim) {
        finder.find(hashes, positions, count, slots);
        Segment segment = victim.segment();
        selectedMillis = clock.now();
        int read = count;
        count = 0;
        for (int i = 0; i < read; i++) {
            if (slots[i] != NONE || positions[i] == records.replicaPosition()) {
                keep(hashes[i], positions[i], true);
            } else if (victim.keepsTombstones() && mayBeTombstone(shapes[i])) {
                // A delete is checked whole, since a flipped bit could make it seem to be that of a key which is
                // present.
                boolean isDelete = RecordLayout.kind(shapes[i]) == RecordLayout.DELETE;
                if (!(isDelete ? entry.load(segment, positions[i]) : entry.loadKey(segment, positions[i]))) {
                    count = 0;
                    return damaged(segment, positions[i]);
                }
                if (records.slotOf(entry.key(), hashes[i]) == NONE) {
                    keep(hashes[i], positions[i], false);
                }
            }
        }
        return true;
    }

    private static boolean mayBeTombstone(long shape) {
        return RecordLayout.kind(shape) == RecordLayout.DELETE || RecordLayout.has(shape, RecordLayout.EXPIRES);
    }

    private void keep(long hash, long position, boolean isLive) {
        hashes[count] = hash;
        positions[count] = position;
        live[count++] = isLive;
    }

    /** In place of reading and selecting. Past damage, the log does not tell where records start, but the index does. */
    void selectByIndex(Victim victim) {
        count = 0;
        boolean[] overflowed = {false};
        long next = IndexScan.scan(records.index(salvageSpace), salvageCursor, SALVAGE_KEYS, (hash, address) -> {
            long position = records.log().positionOf(address);
            if (victim.segment().holds(position)) {
                overflowed[0] |= count == BATCH_RECORDS - 1;
                if (!overflowed[0]) {
                    keep(hash, position, true);
                }
            }
        });
        if (!overflowed[0]) {
            salvageCursor = next;
            salvageSpace += next == 0 ? 1 : 0;
        }
        if (victim.segment().holds(records.replicaPosition())) {
            keep(0, records.replicaPosition(), true);
        }
    }

    /**
     * False if the survivor is full, or at damage in a victim that is not doubtful yet.
     *
     * @param replicaPosition as it was at the selection
     */
    boolean copy(Victim victim, SurvivorWriter output, long replicaPosition) {
        Segment segment = victim.segment();
        int selected = count;
        count = 0;
        for (int i = 0; i < selected; i++) {
            long to;
            if (entry.load(segment, positions[i])) {
                if (!live[i] && entry.kind() == RecordLayout.PUT && !entry.isExpiredAt(selectedMillis)) {
                    continue; // A later tombstone has made the key absent.
                }
                to = live[i] ? output.copy(entry) : output.tombstone(entry, hashes[i]);
            } else if (!victim.doubtful()) {
                return damaged(segment, positions[i]);
            } else if (positions[i] == replicaPosition) {
                throw DamageErrors.refusal(segment.name(), segment.offsetOf(positions[i]), "a replica's state");
            } else {
                damaged(segment, positions[i]);
                damagedPositions.add(positions[i]);
                to = output.lost(hashes[i]);
            }
            if (to == NO_ROOM) {
                return false;
            }
            if (live[i]) {
                movedHashes[movedCount] = hashes[i];
                movedFrom[movedCount] = positions[i];
                movedTo[movedCount] = to;
                movedShapes[movedCount++] = output.shapeAt(to);
            }
        }
        return true;
    }

    /** The copies must have been published. Those of keys that have been written since are garbage from the start. */
    void relocate() {
        finder.find(movedHashes, movedFrom, movedCount, slots);
        for (int i = 0; i < movedCount; i++) {
            if (movedFrom[i] == records.replicaPosition()) {
                records.linkReplica(movedTo[i]);
            } else if (slots[i] != NONE) {
                if (!damagedPositions.isEmpty() && damagedPositions.contains(movedFrom[i])) {
                    records.noteDamage(movedFrom[i]);
                    lostKeys++;
                }
                records.relocate(slots[i], movedTo[i], movedShapes[i]);
            }
        }
        movedCount = 0;
        damagedPositions.clear();
    }

    /** Returns false. */
    private boolean damaged(Segment segment, long position) {
        if (!segment.isDamaged()) {
            segment.markDamaged();
            warnings.warn(segment.name() + " is damaged at offset " + segment.offsetOf(position)
                    + "; compaction keeps the file as " + segment.name() + SegmentReclaimer.DAMAGED_SUFFIX
                    + ", and keys whose records are lost answer with an error");
        }
        return false;
    }
}
