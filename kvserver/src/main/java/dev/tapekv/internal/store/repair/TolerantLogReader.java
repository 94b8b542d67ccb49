package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.repair.SegmentWords.NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.LogReader;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamagedFolder.Forced;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Walks a log that may be damaged, and tells its {@link DamageListener} of each fault on the way. Before the forced position
 * it finds the next whole record and goes on. After it, a fault is a torn tail and ends the log, as it does in recovery.
 */
final class TolerantLogReader extends LogReader {

    private final List<Segment> segments;
    private final Map<Integer, List<Long>> missing;
    private final Forced forced;
    private final Predicate<String> isPresent;
    private final DamageListener listener;

    private @Nullable SegmentWords words;
    private @Nullable DamagedRecord flipped;
    private @Nullable SegmentWords gapWords;
    private int gapEndOffset;

    TolerantLogReader(DamagedFolder files, DamageListener listener) {
        this(files.segments, files.missing, files.forced(), files::has, listener);
    }

    private TolerantLogReader(
            List<Segment> segments,
            Map<Integer, List<Long>> missing,
            Forced forced,
            Predicate<String> isPresent,
            DamageListener listener) {
        super(segments);
        this.missing = missing;
        this.segments = segments;
        this.forced = forced;
        this.isPresent = isPresent;
        this.listener = listener;
    }

    /** Walks a sealed segment by itself, and reports nothing. */
    static TolerantLogReader within(Segment segment) {
        Forced whole = new Forced(segment.nextStart(), segment.nextStart());
        return new TolerantLogReader(List.of(segment), Map.of(), whole, name -> true, DamageListener.IGNORED);
    }

    @Override
    protected LogReader scout() {
        return new TolerantLogReader(segments, missing, forced, isPresent, DamageListener.IGNORED);
    }

    DamagedRecord flipped() {
        return requireNonNull(flipped);
    }

    /** Shows the records that the last gap seems to start with, and their positions. */
    void guessInGap(ObjLongConsumer<DamagedRecord> visitor) {
        if (gapWords != null) {
            int at = gapWords.segment.offsetOf(position());
            for (DamagedRecord guess; (guess = DamagedRecord.guess(gapWords, at, gapEndOffset)) != null; ) {
                visitor.accept(guess, gapWords.segment.start() + at);
                at += RecordLayout.recordBytes(guess.shape);
            }
        }
    }

    private SegmentWords words() {
        if (words == null || words.segment != segment()) {
            words = new SegmentWords(segment());
        }
        return words;
    }

    @Override
    protected boolean isMissingBefore(int segmentIndex) {
        return missing.containsKey(segmentIndex);
    }

    @Override
    protected Step onMissing(int segmentIndex) {
        String upTo = segmentIndex == segments.size()
                ? ""
                : "; the log goes on in " + segments.get(segmentIndex).name();
        for (long start : missing.getOrDefault(segmentIndex, List.of())) {
            if (!isPresent.test(Segment.name(start))) {
                listener.damage(Segment.name(start), 0, "the segment is missing" + upTo);
            }
        }
        gapWords = null;
        return Step.GAP;
    }

    @Override
    protected Step onInvalidRecord() {
        SegmentWords here = words();
        int offset = segment().offsetOf(position());
        long position = segment().isSurvivor() ? 0 : position(); // A manifest lists a survivor once it is forced.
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
        if (position >= forced.atMost() || (position >= forced.atLeast() && blank && isInLastSegment())) {
            if (!blank) {
                noteTornTail(here.segment, resume != NOT_FOUND);
            }
            return end();
        }
        return skipGap(here, offset, resume);
    }

    /** No checksum covers the padding and nothing reads it, but a disk that changes it will change more. */
    @Override
    protected Step onRecord(long recordShape) {
        SegmentWords here = words();
        int offset = segment().offsetOf(position());
        int used = RecordLayout.valueOffset(recordShape) + RecordLayout.valueBytes(recordShape);
        int usedOfLastWord = used % RecordLayout.ALIGNMENT;
        if (usedOfLastWord > 0 && here.at(offset + used - usedOfLastWord) >>> (Byte.SIZE * usedOfLastWord) != 0) {
            listener.damage(
                    here.segment.name(), offset + used, "the padding after a record has changed; no key is hurt");
        }
        return super.onRecord(recordShape);
    }

    private void noteTornTail(Segment segment, boolean recordsFollow) {
        listener.note("the log has a torn tail in " + segment.name() + " at offset " + segment.offsetOf(position())
                + ": a crash cut short what was not yet forced. That is no damage, and the store goes on from before it"
                + (recordsFollow ? ", without the whole records that follow" : ""));
    }

    private Step skipGap(SegmentWords here, int offset, int resume) {
        gapWords = here;
        gapEndOffset = resume == NOT_FOUND ? here.size() : resume;
        String what = resume != NOT_FOUND
                ? "no whole record is in the next " + (resume - offset) + " bytes"
                : offset >= here.size() ? "the file is cut short" : "no whole record is in the rest of the file";
        listener.damage(here.segment.name(), offset, what);
        return resume == NOT_FOUND ? skipSegment() : skipTo(resume);
    }
}
