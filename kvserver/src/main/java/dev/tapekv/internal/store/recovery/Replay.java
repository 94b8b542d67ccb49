package dev.tapekv.internal.store.recovery;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;
import static dev.tapekv.internal.store.index.HashIndex.NONE;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreClock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.List;
import java.util.function.Consumer;

/** Applies records to the index in the order they were written, for as long as they are valid. */
final class Replay {
    private static final LongBuffer NO_RANGES = LongBuffer.allocate(0);

    private final LiveRecords records;
    private final StoreClock clock;
    private final List<Segment> segments;
    private final RecordBatch batch;
    private final Entry ahead = new Entry();

    /** Grouped records before this position belong to the group that was last looked into. */
    private long groupEnd;

    private boolean groupCommitted;
    private LongBuffer excludedRanges = NO_RANGES;

    /** @param segments the chain from the log's head; those past its tail join it as seals lead to them */
    Replay(LiveRecords records, StoreClock clock, List<Segment> segments) {
        this.records = records;
        this.clock = clock;
        this.segments = segments;
        this.batch = new RecordBatch(records);
    }

    /** Starts at this offset of the log's tail, and leaves the log ending after the last valid record. */
    void run(int fromOffset, Consumer<Segment> onSegmentDone) {
        int offset = fromOffset;
        for (int i = records.log().segmentCount() - 1; ; i++) {
            boolean sealed = replaySegment(i, offset);
            onSegmentDone.accept(segments.get(i));
            if (!sealed || i + 1 == segments.size()) {
                return;
            }
            records.log().add(segments.get(i + 1));
            offset = Segment.HEADER_BYTES;
        }
    }

    /** Returns whether the segment ends in a seal. */
    private boolean replaySegment(int segmentIndex, int fromOffset) {
        Segment segment = segments.get(segmentIndex);
        segment.setEnd(segment.allocatedBytes()); // Until we know better.
        long position = segment.start() + fromOffset;
        boolean valid;
        while ((valid = batch.spare().load(segment, position)) && batch.spare().kind() != RecordLayout.SEAL) {
            Entry entry = batch.spare();
            position += entry.recordBytes();
            if (!RecordLayout.has(entry.shape(), GROUPED) || isCommitted(segmentIndex, entry)) {
                clock.replayed(entry.version());
                if (entry.expires()) {
                    segment.noteExpiry(entry.expiresAtMillis());
                }
                batch.keep();
                if (batch.isFull()) {
                    applyBatch();
                }
            }
        }
        applyBatch();
        segment.setEnd(segment.offsetOf(position));
        return valid;
    }

    private boolean isCommitted(int segmentIndex, Entry grouped) {
        long position = grouped.position();
        if (position >= groupEnd) {
            findGroupEnd(segmentIndex, position + grouped.recordBytes());
        }
        while (excludedRanges.remaining() >= 2 && excludedRanges.get(excludedRanges.position() + 1) <= position) {
            excludedRanges.position(excludedRanges.position() + 2);
        }
        boolean excluded = excludedRanges.remaining() >= 2 && excludedRanges.get(excludedRanges.position()) <= position;
        return groupCommitted && !excluded;
    }

    private void findGroupEnd(int segmentIndex, long from) {
        groupCommitted = false;
        excludedRanges = NO_RANGES;
        groupEnd = from;
        for (int i = segmentIndex; ahead.load(segments.get(i), groupEnd); ) {
            if (ahead.kind() == RecordLayout.SEAL && i + 1 < segments.size()) {
                groupEnd = segments.get(++i).start() + Segment.HEADER_BYTES;
            } else if (RecordLayout.has(ahead.shape(), GROUPED) && !RecordLayout.has(ahead.shape(), STARTS_GROUP)) {
                groupEnd += ahead.recordBytes();
            } else {
                groupCommitted = ahead.kind() == RecordLayout.COMMIT;
                if (groupCommitted && ahead.valueLength() > 0) {
                    excludedRanges = ByteBuffer.wrap(ahead.copyValue())
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .asLongBuffer();
                }
                return;
            }
        }
    }

    private void applyBatch() {
        batch.warmSlotsAndRecords();
        long now = clock.now();
        for (int i = 0; i < batch.count(); i++) {
            apply(batch.entry(i), batch.hash(i), now);
        }
        batch.clear();
    }

    private void apply(Entry entry, long hash, long nowMillis) {
        switch (entry.kind()) {
            case RecordLayout.PUT, RecordLayout.DELETE -> {
                long slot = records.slotOf(entry.key(), hash);
                if (entry.kind() == RecordLayout.PUT && !entry.isExpiredAt(nowMillis)) {
                    records.link(hash, slot, entry.position());
                    return;
                }
                if (slot != NONE) {
                    records.unlink(slot);
                }
                if (entry.expires()) {
                    clock.noticeExpiry();
                }
            }
            case RecordLayout.CLEAR -> {
                records.discard(
                        records.clear(entry.position(), records.emptyIndex()).index());
                records.freeDiscarded();
            }
            case RecordLayout.LOST -> records.link(hash, records.lostSlot(hash), entry.position());
            case RecordLayout.REPLICA -> records.linkReplica(entry.position());
            default -> {} // A commit has done its work already.
        }
    }
}
