package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.RecordLayout;
import java.util.List;

/** Walks segments in the order of replay, from seal to segment, until it meets something that is not whole. */
public class LogReader {
    /** What a call of {@link #next} passed. Only a reader that goes on past damage tells of flipped bits and gaps. */
    public enum Step {
        /** A whole record. */
        RECORD,
        SEAL,
        /** A record of which all is known but its value. */
        FLIPPED,
        /** A stretch that may have held anything. */
        GAP,
        END;

        public boolean isRecord() {
            return this == RECORD || this == FLIPPED;
        }
    }

    private static final int BETWEEN_SEGMENTS = -1;
    /** Between segments too, but those that are missing there have been told of. */
    private static final int PAST_MISSING = -2;

    private final List<Segment> segments;
    private int nextIndex;
    private int offset = BETWEEN_SEGMENTS;
    private boolean ended;
    private long position;
    private long order;
    private long shape;

    /** Starts before the first segment. */
    public LogReader(List<Segment> segments) {
        this.segments = segments;
    }

    /** Starts at a record of the first segment. */
    public static LogReader at(List<Segment> segments, int offset) {
        LogReader reader = new LogReader(segments);
        reader.jumpTo(0, offset);
        return reader;
    }

    /** Goes on at a record of this segment, which is not before the present one. */
    public final void jumpTo(int segmentIndex, int recordOffset) {
        nextIndex = segmentIndex + 1;
        offset = recordOffset;
    }

    /** A second reader of the same log, which reports nothing, to be {@linkplain #moveTo moved}. */
    protected LogReader scout() {
        return new LogReader(segments);
    }

    /** After a seal: a group goes on in the next written segment. */
    final void skipSurvivors() {
        while (nextIndex < segments.size() && segments.get(nextIndex).isSurvivor() && !isMissingBefore(nextIndex)) {
            nextIndex++;
        }
    }

    final void moveTo(LogReader other) {
        nextIndex = other.nextIndex;
        offset = other.offset;
        ended = other.ended;
    }

    /** Where the last step began. */
    public final long position() {
        return position;
    }

    /** Likewise, but as a number that grows from step to step, which the positions of survivors do not. */
    public final long order() {
        return order;
    }

    /** Of the last record. */
    public final long shape() {
        return shape;
    }

    /** The one that was entered last. */
    public final Segment segment() {
        return segments.get(nextIndex - 1);
    }

    /** Fills {@code entry} if it returns {@link Step#RECORD}. */
    public final Step next(Entry entry) {
        if (ended) {
            return Step.END;
        }
        if (offset < 0) {
            order = (nextIndex + 1L) << Integer.SIZE;
            if (offset == BETWEEN_SEGMENTS && isMissingBefore(nextIndex)) {
                offset = PAST_MISSING;
                return onMissing(nextIndex);
            }
            if (nextIndex == segments.size()) {
                return end();
            }
            jumpTo(nextIndex, Segment.HEADER_BYTES);
        }
        position = segment().start() + offset;
        order = (long) nextIndex << Integer.SIZE | offset;
        return entry.load(segment(), position) ? onRecord(entry.shape()) : onInvalidRecord();
    }

    protected Step onRecord(long recordShape) {
        return pass(recordShape, Step.RECORD);
    }

    protected Step onInvalidRecord() {
        return end();
    }

    /** Whether the log had segments before the one with this index, or before its end, that the list lacks. */
    protected boolean isMissingBefore(int segmentIndex) {
        return false;
    }

    protected Step onMissing(int segmentIndex) {
        return end();
    }

    protected final boolean isInLastSegment() {
        return nextIndex == segments.size();
    }

    protected final Step pass(long recordShape, Step step) {
        shape = recordShape;
        boolean seal = RecordLayout.kind(shape) == RecordLayout.SEAL;
        offset = seal ? BETWEEN_SEGMENTS : offset + RecordLayout.recordBytes(shape);
        return seal ? Step.SEAL : step;
    }

    protected final Step skipTo(int offsetInSegment) {
        offset = offsetInSegment;
        return Step.GAP;
    }

    protected final Step skipSegment() {
        return skipTo(BETWEEN_SEGMENTS);
    }

    protected final Step end() {
        ended = true;
        return Step.END;
    }
}
