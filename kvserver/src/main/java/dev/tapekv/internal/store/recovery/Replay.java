package dev.tapekv.internal.store.recovery;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.GroupOutcomes;
import dev.tapekv.internal.store.log.GroupOutcomes.Outcome;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.LogReader;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreClock;
import java.util.List;
import java.util.function.Consumer;

/** Applies records to the index in the order they were written, for as long as they are valid. */
public final class Replay {
    private final LiveRecords records;
    private final StoreClock clock;
    private final List<Segment> segments;
    private final RecordBatch batch;

    /** @param segments the chain from the log's head; those past its tail join it as seals lead to them */
    Replay(LiveRecords records, StoreClock clock, List<Segment> segments) {
        this.records = records;
        this.clock = clock;
        this.segments = segments;
        this.batch = new RecordBatch(records);
    }

    /** Starts at this offset of the log's tail, and leaves the log ending after the last valid record. */
    void run(int fromOffset, Consumer<Segment> onSegmentDone) {
        Log log = records.log();
        log.tail().setEnd(log.tail().allocatedBytes()); // Until we know better.
        LogReader reader = LogReader.at(segments.subList(log.segmentCount() - 1, segments.size()), fromOffset);
        GroupOutcomes outcomes = new GroupOutcomes(reader);
        while (true) {
            Step step;
            while ((step = reader.next(batch.spare())) == Step.RECORD) {
                if (outcomes.ofLastRecord() == Outcome.COMMITTED) {
                    keep(batch.spare(), log.tail());
                }
            }
            applyBatch();
            log.tail().setEnd(log.tail().offsetOf(reader.position()));
            onSegmentDone.accept(log.tail());
            if (step != Step.SEAL || log.segmentCount() == segments.size()) {
                return;
            }
            log.add(segments.get(log.segmentCount()));
        }
    }

    private void keep(Entry entry, Segment segment) {
        clock.replayed(entry.version());
        if (entry.expires()) {
            segment.noteExpiry(entry.expiresAtMillis());
        }
        batch.keep();
        if (batch.isFull()) {
            applyBatch();
        }
    }

    private void applyBatch() {
        batch.warmSlotsAndRecords();
        long now = clock.now();
        for (int i = 0; i < batch.count(); i++) {
            Entry entry = batch.entry(i);
            boolean expired = entry.isExpiredAt(now) && entry.kind() == RecordLayout.PUT;
            if (expired) {
                clock.noticeExpiry();
            }
            apply(
                    records,
                    expired ? RecordLayout.DELETE : entry.kind(),
                    entry.shape(),
                    entry.key(),
                    batch.hash(i),
                    entry.position());
        }
        batch.clear();
    }

    /** What a record that counts does to the index. */
    public static void apply(LiveRecords records, int kind, long shape, Slice key, long hash, long position) {
        switch (kind) {
            case RecordLayout.PUT -> records.link(hash, records.slotOf(key, hash), position);
            case RecordLayout.DELETE -> {
                long slot = records.slotOf(key, hash);
                if (slot != NONE) {
                    records.unlink(slot, key);
                }
            }
            case RecordLayout.CLEAR -> {
                int space = RecordLayout.isExtended(shape) ? key.space() : LiveRecords.ALL_SPACES;
                records.discard(records.swap(records.prepareClear(space, position)));
                records.freeDiscarded();
            }
            case RecordLayout.LOST -> records.link(hash, records.lostSlot(hash), position);
            case RecordLayout.REPLICA -> records.linkReplica(position);
            default -> {} // A commit has done its work already.
        }
    }
}
