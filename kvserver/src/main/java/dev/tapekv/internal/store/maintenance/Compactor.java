package dev.tapekv.internal.store.maintenance;

import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static dev.tapekv.internal.store.log.RecordWriter.EMPTY;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.DiskBudget.Purpose;
import dev.tapekv.internal.store.space.LogNotExtendedException;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.StoreClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Compacts the log from its oldest end, a small step at a time: live records move to the tail, and the segment retires.
 * Nothing older is left for a tombstone or an expired record to hide, so they are simply dropped. Guarded by the store's
 * write lock, and never runs inside a group.
 */
public final class Compactor {
    private static final int MIN_STEP_BYTES = 16 << 10;
    /** Bytes of old log to pass for each byte written. More would crowd out requests where all of it is live. */
    static final int MIN_PACE = 2;

    private static final int MAX_PACE = 64;
    private static final long NOT_SALVAGING = -1;

    private final LiveRecords records;
    private final Log log;
    private final SegmentAllocator allocator;
    private final DiskBudget budget;
    private final StoreClock clock;
    private final FailureLatch failure;
    private final Consumer<Segment> onRetired;
    private final RecordBatch batch;
    private final RecordWriter record = new RecordWriter();

    private int offset = Segment.HEADER_BYTES;
    private long salvageCursor = NOT_SALVAGING;
    private int salvageSpace;
    private long owedBytes;

    private long retiredSegments;
    private long movedBytes;
    private long expiredKeys;
    private long lostKeys;

    public Compactor(
            LiveRecords records,
            SegmentAllocator allocator,
            DiskBudget budget,
            StoreClock clock,
            FailureLatch failure,
            Consumer<Segment> onRetired) {
        this.records = records;
        this.log = records.log();
        this.allocator = allocator;
        this.budget = budget;
        this.clock = clock;
        this.failure = failure;
        this.onRetired = onRetired;
        this.batch = new RecordBatch(records);
    }

    public long retiredSegments() {
        return retiredSegments;
    }

    public long movedBytes() {
        return movedBytes;
    }

    public long expiredKeys() {
        return expiredKeys;
    }

    public long lostKeys() {
        return lostKeys;
    }

    public boolean isUnderWay() {
        return offset > Segment.HEADER_BYTES || salvageCursor != NOT_SALVAGING;
    }

    public long deadBytes() {
        return Math.max(0, records.deadBytes() - (offset - Segment.HEADER_BYTES));
    }

    /** More garbage is put up with while writes go on: the later a segment is compacted, the less of it is left to move. */
    boolean isDue(boolean idle) {
        long live = records.liveBytes();
        long slack = budget.smallSegmentBytes();
        long tolerated = idle ? live / 4 + 2 * slack : live * 3 / 4 + 8 * slack;
        long leastWorthATurn = live / 1024 + slack / 1024;
        return deadBytes() > Math.min(tolerated, Math.max(budget.putRoom(), leastWorthATurn));
    }

    /** Returns whether enough is owed to {@link #keepPace}. */
    boolean owe(long writtenBytes) {
        owedBytes += writtenBytes;
        return owedBytes * MIN_PACE >= Math.min(MIN_STEP_BYTES, budget.smallSegmentBytes() / 8);
    }

    /** Makes writers pay for their garbage as they go, so that they cannot outrun compaction. */
    void keepPace() {
        if (isDue(false)) {
            // Fast enough to go once round the log before the room runs out.
            long needed = 2 * log.recordBytes() / Math.max(1, budget.putRoom());
            step(owedBytes * Math.max(MIN_PACE, Math.min(needed, MAX_PACE)));
        }
        owedBytes = 0;
    }

    /** Passes about this much of the oldest segment. False if there was no room to. */
    boolean step(long budgetBytes) {
        try {
            for (long left = budgetBytes; left > 0 && !failure.hasFailed(); ) {
                if (log.oldest() == log.tail()) {
                    allocator.roll();
                }
                Segment oldest = log.oldest();
                left -= salvageCursor == NOT_SALVAGING ? passBatch(oldest) : salvage(oldest);
                if (offset >= oldest.end()) {
                    retire();
                    if (!isDue(true)) {
                        break;
                    }
                }
            }
            return !failure.hasFailed();
        } catch (DiskFullException | LogNotExtendedException noRoom) {
            return false;
        } catch (InternalError e) {
            failure.fail(e);
            return false;
        }
    }

    private int passBatch(Segment oldest) {
        if (oldest.endPosition() <= records.clearedPosition() && !holds(oldest, records.replicaPosition())) {
            offset = oldest.end();
            return MIN_STEP_BYTES;
        }
        int from = offset;
        int next = offset;
        boolean damaged = false;
        batch.clear();
        while (next < oldest.end() && !batch.isFull() && next - from < MIN_STEP_BYTES) {
            Entry entry = batch.spare();
            damaged = !entry.load(oldest, oldest.start() + next);
            if (damaged) {
                break;
            }
            next += entry.recordBytes();
            batch.keep();
        }
        batch.warmSlots();
        long now = clock.now();
        for (int i = 0; i < batch.count(); i++) {
            keepIfLive(batch.entry(i), batch.hash(i), now);
            offset += batch.entry(i).recordBytes();
            budget.compactedUpTo(offset);
        }
        offset = next;
        if (damaged) {
            startSalvage(oldest);
        }
        return Math.max(1, next - from);
    }

    private void keepIfLive(Entry entry, long hash, long nowMillis) {
        if (entry.position() == records.replicaPosition()) {
            records.linkReplica(move(entry));
            return;
        }
        long slot = records.slotAt(hash, entry.position());
        if (slot == NONE) {
            return;
        }
        if (entry.isExpiredAt(nowMillis)) {
            records.unlink(slot);
            clock.noticeExpiry();
            expiredKeys++;
        } else {
            long position = move(entry);
            records.relocate(slot, position, record.shape());
        }
    }

    private long move(Entry entry) {
        record.startCopy(entry);
        long position = record.appendCopy(allocator.reserve(record.recordBytes(), Purpose.COMPACTION), entry);
        movedBytes += record.recordBytes();
        return position;
    }

    private void startSalvage(Segment oldest) {
        failure.warnings()
                .warn(oldest.name() + " is damaged at offset " + offset + "; compaction keeps the file as "
                        + oldest.name() + SegmentReclaimer.DAMAGED_SUFFIX
                        + ", and keys whose records are lost answer with an error");
        oldest.markDamaged();
        salvageCursor = 0;
        salvageSpace = 0;
    }

    /** Past damage, the log does not tell where records start. The index does, for all that matter. */
    private int salvage(Segment oldest) {
        List<long[]> found = new ArrayList<>();
        long next = IndexScan.scan(records.index(salvageSpace), salvageCursor, 1024, (hash, address) -> {
            if (holds(oldest, log.positionOf(address))) {
                found.add(new long[] {hash, log.positionOf(address)});
            }
        });
        batch.clear();
        Entry entry = batch.spare();
        for (long[] hashAndPosition : found) {
            if (entry.load(oldest, hashAndPosition[1])) {
                keepIfLive(entry, hashAndPosition[0], clock.now());
            } else {
                markLost(hashAndPosition[0], hashAndPosition[1]);
            }
        }
        boolean done = next == 0 && ++salvageSpace > Spaces.PARTS;
        if (done && holds(oldest, records.replicaPosition())) {
            if (!entry.load(oldest, records.replicaPosition())) {
                failure.fail(DamageErrors.refusal(
                        oldest.name(), oldest.offsetOf(records.replicaPosition()), "a replica's state"));
                return MIN_STEP_BYTES;
            }
            records.linkReplica(move(entry));
        }
        salvageCursor = done ? NOT_SALVAGING : next;
        offset = done ? oldest.end() : offset;
        return MIN_STEP_BYTES;
    }

    /** The key must go on giving an error, rather than seem never to have been written. */
    private void markLost(long hash, long position) {
        byte[] value = new byte[Long.BYTES];
        Bytes.putLong(value, 0, hash);
        record.start(RecordLayout.LOST, 0, 0, 0, EMPTY, EMPTY, value.length);
        long marker = record.append(allocator.reserve(record.recordBytes(), Purpose.COMPACTION), Slice.of(value));
        records.noteDamage(position);
        records.relocate(records.slotAt(hash, position), marker, record.shape());
        lostKeys++;
    }

    private static boolean holds(Segment segment, long position) {
        return position >= segment.start() && position < segment.nextStart();
    }

    private void retire() {
        Segment retired = log.removeOldest();
        budget.retired(retired);
        offset = Segment.HEADER_BYTES;
        retiredSegments++;
        onRetired.accept(retired);
    }
}
