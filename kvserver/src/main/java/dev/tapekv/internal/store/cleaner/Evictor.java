package dev.tapekv.internal.store.cleaner;

import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static java.util.Comparator.comparingLong;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.index.UseCounts;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes room in a cache by deleting the keys that have not been used lately. It is a CLOCK whose hand goes from segment to
 * segment, so that the garbage lies together and is cheap to clean: a key that has been read loses one of its {@link
 * UseCounts} and stays, and any other goes. Writing a key gives it a whole new turn. Guarded by the store's write lock.
 */
final class Evictor {
    private static final int STEP_BATCHES = 16;

    private final LiveRecords records;
    private final UseCounts uses;
    private final int stepBytes;
    private final RecordBatch batch;
    private final Entry owner = new Entry();
    private final PartKey ownerRecordKey = new PartKey();
    /** When the hand last left a segment: about the log's end then, and never the same twice. */
    private final Map<Segment, Long> visits = new HashMap<>();

    private volatile boolean wanted;
    private @Nullable Segment current;
    private int offset;
    private long lastVisit;
    private long lastTurn;
    private long evictedKeys;
    /** Segments that the hand has passed since the log last grew. */
    private int fruitlessVisits;

    Evictor(LiveRecords records, int smallSegmentBytes) {
        this.records = records;
        this.uses = records.startCountingUses();
        this.stepBytes = smallSegmentBytes / 4;
        this.batch = new RecordBatch(records);
    }

    long evictedKeys() {
        return evictedKeys;
    }

    /** Any thread. Whether there is a segment to go through, or to finish. */
    boolean isWanted() {
        return wanted;
    }

    /** False if no key can go, as when all are damaged. After four turns every count is spent. */
    boolean canEvict() {
        return records.keyCount() > 0
                && (records.log().end() > lastVisit
                        || fruitlessVisits <= 5 * records.log().segmentCount());
    }

    void setWanted(boolean needed) {
        uses.makeRoomFor(records.keyCount());
        wanted = needed;
    }

    /** Lets the cleaner go first. The hand stays where it is. */
    void giveUp() {
        wanted = false;
    }

    /**
     * Returns about how many bytes it has gone through.
     *
     * @param tentative whether the deletes may yet be rolled back, so that the parts of their keys must stay
     */
    long step(WriteAccess access, boolean tentative) {
        Segment segment = current == null || current.isRetired() ? enterLeastRecent() : current;
        int from = offset;
        boolean readable = true;
        for (int i = 0; i < STEP_BATCHES && readable && offset < segment.end() && offset - from < stepBytes; i++) {
            readable = passBatch(segment, access, tentative);
        }
        if (!readable || offset >= segment.end()) {
            fruitlessVisits = records.log().end() > lastVisit ? 0 : fruitlessVisits + 1;
            lastVisit = records.log().end();
            lastTurn = Math.max(lastTurn + 1, lastVisit);
            visits.put(segment, lastTurn);
            current = null;
            wanted = false;
        }
        return Math.max(1, offset - from);
    }

    private Segment enterLeastRecent() {
        visits.keySet().removeIf(Segment::isRetired);
        Segment next = records.log().listed().stream()
                .filter(segment -> segment.usage().liveRecords() > 0)
                .min(comparingLong(segment -> visits.getOrDefault(segment, segment.filteredAt())))
                .orElse(records.log().tail());
        current = next;
        offset = Segment.HEADER_BYTES;
        return next;
    }

    /** False at damage, which the cleaner deals with. */
    private boolean passBatch(Segment segment, WriteAccess access, boolean tentative) {
        batch.clear();
        int next = offset;
        boolean readable = true;
        while (next < segment.end()
                && !batch.isFull()
                && (readable = batch.spare().loadKey(segment, segment.start() + next))) {
            next += batch.spare().recordBytes();
            batch.keep();
        }
        batch.warmSlots();
        for (int i = 0; i < batch.count(); i++) {
            Entry entry = batch.entry(i);
            if (entry.kind() == RecordLayout.PUT && records.slotAt(batch.hash(i), entry.position()) != NONE) {
                if (entry.space() == Spaces.PARTS) {
                    passPart(entry.key(), access, tentative);
                } else if (!uses.spend(batch.hash(i))) {
                    evict(entry, access);
                }
            }
            offset += entry.recordBytes();
        }
        return readable;
    }

    private void evict(Entry entry, WriteAccess access) {
        boolean expired = entry.isExpiredAt(access.now());
        if (access.drop(entry.key(), expired ? DeleteCause.EXPIRED : DeleteCause.EVICTED) && !expired) {
            evictedKeys++;
        }
    }

    /**
     * A part goes only with its owner. Changing a part reads the owner, so that counts as a use too. Parts
     * that have lost their owner are unlinked here, or the hand would go on to make room that the sweeper is about to free.
     */
    private void passPart(Slice part, WriteAccess access, boolean tentative) {
        if (part.length() <= PartKey.ID_BYTES) {
            return;
        }
        long id = PartKey.longAt(part, 0);
        try {
            if (isOwned(id) && uses.countOf(records.hash(owner.key())) == 0) {
                evict(owner, access);
            }
            if (!tentative && !isOwned(id)) {
                records.unlink(records.slotOf(part, records.hash(part)), part);
            }
        } catch (DamagedDataException ownerUnknown) {
            // The part stays.
        }
    }

    /** Fills {@link #owner}. */
    private boolean isOwned(long id) {
        return records.lookUp(ownerRecordKey.of(id).slice(), owner)
                && records.lookUp(PartKey.ownerIn(owner.copyValue()), owner)
                && owner.partsId() == id;
    }
}
