package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.repair.SegmentWords.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamagedFolder.Forced;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Walks a log that may be damaged, and tells its {@link DamageListener} of each fault on the way. Before the forced position
 * it finds the next whole record and goes on. After it, a fault is a torn tail and ends the log, as it does in recovery.
 */
final class TolerantLogReader {
    enum Step {
        /** A whole record, in {@link #entry}. */
        RECORD,
        /** A record of which all is known but its value: {@link #flipped}. */
        FLIPPED,
        /** A stretch that may have held anything. */
        GAP,
        END
    }

    final Entry entry = new Entry();

    private final List<Segment> segments;
    private final Forced forced;
    private final Predicate<String> isPresent;
    private final DamageListener listener;

    private int nextIndex;
    private long nextStart;
    /** Null between segments. */
    private @Nullable SegmentWords words;

    private int offset;
    private boolean ended;

    private long position;
    private long shape;
    private @Nullable DamagedRecord flipped;
    private @Nullable SegmentWords gapWords;
    private int gapEndOffset;

    TolerantLogReader(DamagedFolder files, DamageListener listener) {
        this(files.segments, files.head(), files.forced(), files::has, listener);
    }

    private TolerantLogReader(
            List<Segment> segments, long head, Forced forced, Predicate<String> isPresent, DamageListener listener) {
        this.segments = segments;
        this.nextStart = head;
        this.forced = forced;
        this.isPresent = isPresent;
        this.listener = listener;
    }

    /** Walks a sealed segment by itself. */
    static TolerantLogReader within(Segment segment, DamageListener listener) {
        Forced whole = new Forced(segment.nextStart(), segment.nextStart());
        return new TolerantLogReader(List.of(segment), segment.start(), whole, name -> true, listener);
    }

    /** A second cursor over the same log, which reports nothing. */
    TolerantLogReader scout() {
        return new TolerantLogReader(segments, nextStart, forced, isPresent, DamageListener.IGNORED);
    }

    void moveTo(TolerantLogReader other) {
        nextIndex = other.nextIndex;
        nextStart = other.nextStart;
        words = other.words;
        offset = other.offset;
        ended = other.ended;
    }

    /** Where the last step began. */
    long position() {
        return position;
    }

    long shape() {
        return shape;
    }

    Segment segment() {
        return segments.get(nextIndex - 1);
    }

    DamagedRecord flipped() {
        return requireNonNull(flipped);
    }

    /** Shows the records that the last gap seems to start with, and their positions. */
    void guessInGap(ObjLongConsumer<DamagedRecord> visitor) {
        if (gapWords != null) {
            int at = gapWords.segment.offsetOf(position);
            for (DamagedRecord guess; (guess = DamagedRecord.guess(gapWords, at, gapEndOffset)) != null; ) {
                visitor.accept(guess, gapWords.segment.start() + at);
                at += RecordLayout.recordBytes(guess.shape);
            }
        }
    }

    Step next() {
        Step step = null;
        while (step == null) {
            if (ended) {
                return Step.END;
            }
            step = words == null ? enterSegment() : read(words);
        }
        return step;
    }

    /** Null once it is inside. */
    private @Nullable Step enterSegment() {
        Segment following = nextIndex < segments.size() ? segments.get(nextIndex) : null;
        position = nextStart;
        if (following != null && following.start() == nextStart) {
            words = new SegmentWords(following);
            offset = Segment.HEADER_BYTES;
            nextIndex++;
            nextStart = following.nextStart();
            return null;
        }
        if (nextStart >= forced.atMost()) {
            ended = true;
            return Step.END;
        }
        if (!isPresent.test(Segment.name(nextStart))) {
            String upTo = following == null ? "" : "; the log goes on in " + following.name();
            listener.damage(Segment.name(nextStart), 0, "the segment is missing" + upTo);
        }
        ended = following == null;
        nextStart = following == null ? nextStart : following.start();
        gapWords = null;
        return Step.GAP;
    }

    /** Null for a seal. */
    private @Nullable Step read(SegmentWords here) {
        position = here.segment.start() + offset;
        if (entry.load(here.segment, position)) {
            checkPadding(here, entry.shape());
            return pass(entry.shape(), Step.RECORD);
        }
        flipped = DamagedRecord.withOneFlippedBit(here, offset);
        if (flipped != null && (position < forced.atMost() || !flipped.couldBeTorn())) {
            listener.damage(here.segment.name(), offset, "a record fails its checksum, by one flipped bit");
            int kind = RecordLayout.kind(flipped.shape);
            boolean valueMatters = kind == RecordLayout.LOST
                    || (kind == RecordLayout.COMMIT && RecordLayout.valueBytes(flipped.shape) > 0);
            gapWords = null;
            return pass(flipped.shape, valueMatters ? Step.GAP : Step.FLIPPED);
        }
        int resume = here.findRecord(offset + RecordLayout.ALIGNMENT);
        boolean blank = resume == NOT_FOUND && here.isBlankFrom(offset);
        if (position >= forced.atMost() || (position >= forced.atLeast() && blank && nextIndex == segments.size())) {
            if (!blank) {
                noteTornTail(here.segment, resume != NOT_FOUND);
            }
            ended = true;
            return Step.END;
        }
        return skipGap(here, resume);
    }

    private @Nullable Step pass(long recordShape, Step step) {
        shape = recordShape;
        offset += RecordLayout.recordBytes(shape);
        if (RecordLayout.kind(shape) == RecordLayout.SEAL) {
            words = null;
            return null;
        }
        return step;
    }

    /** No checksum covers it and nothing reads it, but a disk that changes it will change more. */
    private void checkPadding(SegmentWords here, long recordShape) {
        int used = RecordLayout.valueOffset(recordShape) + RecordLayout.valueBytes(recordShape);
        int usedOfLastWord = used % RecordLayout.ALIGNMENT;
        if (usedOfLastWord > 0 && here.at(offset + used - usedOfLastWord) >>> (Byte.SIZE * usedOfLastWord) != 0) {
            listener.damage(
                    here.segment.name(), offset + used, "the padding after a record has changed; no key is hurt");
        }
    }

    private void noteTornTail(Segment segment, boolean recordsFollow) {
        listener.note("the log has a torn tail in " + segment.name() + " at offset " + offset
                + ": a crash cut short what was not yet forced. That is no damage, and the store goes on from before it"
                + (recordsFollow ? ", without the whole records that follow" : ""));
    }

    private Step skipGap(SegmentWords here, int resume) {
        gapWords = here;
        gapEndOffset = resume == NOT_FOUND ? here.size() : resume;
        String what = resume != NOT_FOUND
                ? "no whole record is in the next " + (resume - offset) + " bytes"
                : offset >= here.size() ? "the file is cut short" : "no whole record is in the rest of the file";
        listener.damage(here.segment.name(), offset, what);
        offset = gapEndOffset;
        words = resume == NOT_FOUND ? null : here;
        return Step.GAP;
    }
}
