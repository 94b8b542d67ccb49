package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.RecordLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks a log in the order in which it was written, from seal to segment, until it meets something that is not whole. */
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

    private final List<Segment> segments;
    private int nextIndex;
    private long nextStart;
    private int offset = BETWEEN_SEGMENTS;
    private boolean ended;
    private long position;
    private long shape;

    /** Starts before the segment at {@code head}. */
    public LogReader(List<Segment> segments, long head) {
        this.segments = segments;
        this.nextStart = head;
    }

    /** Starts at a record of the first segment. */
    public static LogReader at(List<Segment> segments, int offset) {
        LogReader reader = new LogReader(segments, segments.get(0).start());
        reader.enter(segments.get(0));
        reader.offset = offset;
        return reader;
    }

    /** A second reader of the same log, which reports nothing, to be {@linkplain #moveTo moved}. */
    protected LogReader scout() {
        return new LogReader(segments, nextStart);
    }

    final void moveTo(LogReader other) {
        nextIndex = other.nextIndex;
        nextStart = other.nextStart;
        offset = other.offset;
        ended = other.ended;
    }

    /** Where the last step began. */
    public final long position() {
        return position;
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
        if (offset == BETWEEN_SEGMENTS) {
            Segment following = following();
            position = nextStart;
            if (following == null || following.start() != nextStart) {
                return onMissingSegment();
            }
            enter(following);
        }
        position = segment().start() + offset;
        return entry.load(segment(), position) ? onRecord(entry.shape()) : onInvalidRecord();
    }

    private void enter(Segment segment) {
        nextIndex++;
        nextStart = segment.nextStart();
        offset = Segment.HEADER_BYTES;
    }

    protected Step onRecord(long recordShape) {
        return pass(recordShape, Step.RECORD);
    }

    protected Step onInvalidRecord() {
        return end();
    }

    protected Step onMissingSegment() {
        return end();
    }

    /** The next segment that there is, whether the log leads to it or not. */
    protected final @Nullable Segment following() {
        return nextIndex < segments.size() ? segments.get(nextIndex) : null;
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

    /** Skips the rest of a segment, or else the missing ones. */
    protected final Step skipSegment() {
        if (offset == BETWEEN_SEGMENTS) {
            Segment following = following();
            ended = following == null;
            nextStart = following == null ? nextStart : following.start();
        }
        return skipTo(BETWEEN_SEGMENTS);
    }

    protected final Step end() {
        ended = true;
        return Step.END;
    }
}
