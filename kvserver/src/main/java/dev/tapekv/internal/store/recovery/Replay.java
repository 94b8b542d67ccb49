package dev.tapekv.internal.store.recovery;

import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.Clears;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.GroupOutcomes;
import dev.tapekv.internal.store.log.GroupOutcomes.Outcome;
import dev.tapekv.internal.store.log.LogReader;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.util.List;

/** Applies records to the index in the order of replay, for as long as they are valid. */
public final class Replay {
    private final LiveRecords records;
    private final StoreClock clock;
    private final List<Segment> segments;
    private final RecordBatch batch;

    public Replay(LiveRecords records, StoreClock clock) {
        this.records = records;
        this.clock = clock;
        this.segments = records.log().segments();
        this.batch = new RecordBatch(records);
    }

    /**
     * Reads what no {@linkplain Segment#restoreState restored state} covers, and finds where each segment ends. Returns the
     * first that has no seal, or else the last.
     */
    public Segment run(StoreOptions.Progress progress) {
        long totalBytes = segments.stream().mapToLong(Replay::unreadBytes).sum();
        long doneBytes = 0;
        LogReader reader = new LogReader(segments);
        GroupOutcomes outcomes = new GroupOutcomes(reader);
        for (int i = 0; i < segments.size(); i++) {
            Segment segment = segments.get(i);
            if (segment.isSealed()) {
                continue;
            }
            doneBytes += unreadBytes(segment);
            reader.jumpTo(i, segment.isRestored() ? segment.end() : Segment.HEADER_BYTES);
            segment.setEnd(segment.allocatedBytes()); // Until we know better.
            Step step;
            while ((step = reader.next(batch.spare())) == Step.RECORD) {
                Entry entry = batch.spare();
                segment.usage().note(entry.shape(), entry.version());
                if (outcomes.ofLastRecord() == Outcome.COMMITTED && !isCleared(records, segment, entry)) {
                    keep(entry, segment);
                }
            }
            applyBatch();
            segment.setEnd(segment.offsetOf(reader.position()));
            progress.replayed(doneBytes, totalBytes);
            if (step != Step.SEAL) {
                return segment;
            }
            segment.markSealed();
        }
        return segments.get(segments.size() - 1);
    }

    private static long unreadBytes(Segment segment) {
        return segment.isSealed() ? 0 : segment.allocatedBytes();
    }

    /** Whether a later clear, whose own record may be gone, has done away with this one. */
    public static boolean isCleared(LiveRecords records, Segment segment, Entry entry) {
        if (segment.clearedSpaces() == 0) {
            return false;
        }
        return switch (entry.kind()) {
            case RecordLayout.PUT -> segment.isCleared(entry.space());
            case RecordLayout.LOST -> segment.isCleared(LiveRecords.spaceOf(records.hashOf(entry)));
            default -> false;
        };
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
        for (int i = 0; i < batch.count(); i++) {
            apply(records, batch.entry(i), batch.hash(i)); // An expired put too: its delete has yet to be logged.
        }
        batch.clear();
    }

    /** For a record that counts and is whole. A tree is spared the overwrites. */
    public static void apply(LiveRecords records, Entry entry, long hash) {
        Slice key = entry.key();
        if (entry.kind() == RecordLayout.PUT) {
            records.link(
                    hash, records.slotOf(key, hash), entry.position(), entry.shape(), key, entry.expiresAtMillis());
        } else {
            apply(records, entry.kind(), entry.shape(), key, hash, entry.position());
        }
    }

    /** What a record that counts does to the index. */
    public static void apply(LiveRecords records, int kind, long shape, Slice key, long hash, long position) {
        switch (kind) {
            case RecordLayout.PUT -> records.link(hash, records.slotOf(key, hash), position);
            case RecordLayout.DELETE -> {
                long slot = records.slotOf(key, hash);
                if (slot != NONE) {
                    records.unlink(slot, key);
                } else {
                    records.removeFromTree(hash, key);
                }
            }
            case RecordLayout.CLEAR -> {
                int space = RecordLayout.isExtended(shape) ? key.space() : Clears.ALL_SPACES;
                records.clears().discard(records.clears().apply(records.clears().prepare(space), position));
                records.clears().freeDiscarded();
            }
            case RecordLayout.LOST -> records.link(hash, records.lostSlot(hash), position);
            case RecordLayout.REPLICA -> records.linkReplica(position);
            default -> {} // A commit has done its work already.
        }
    }
}
