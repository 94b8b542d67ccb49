package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.LogReader.Step;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a reader's records count. A grouped one does if a commit follows it, before any record that is not grouped or
 * that starts a group, and it is in none of the ranges that the commit excludes. Where the cleaner has removed the
 * segment in which a group went on, the one before it knows how that {@linkplain Segment#groupEnd ended}.
 */
public final class GroupOutcomes {
    /** Of one record. */
    public enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        /** The group's end is in a gap. */
        UNKNOWN
    }

    private final LogReader reader;
    private final LogReader scout;
    private final Entry ahead = new Entry();

    /** Grouped records before this position belong to the group that was last looked into. */
    private long groupEnd;

    private Outcome outcome = Outcome.ROLLED_BACK;
    private GroupEnd end = GroupEnd.ROLLED_BACK;
    private int rangeIndex;

    public GroupOutcomes(LogReader reader) {
        this.reader = reader;
        this.scout = reader.scout();
    }

    /** Of the record that the reader has just passed. */
    public Outcome ofLastRecord() {
        if (!RecordLayout.has(reader.shape(), GROUPED)) {
            return Outcome.COMMITTED;
        }
        long position = reader.position();
        if (position >= groupEnd) {
            scout.moveTo(reader);
            findGroupEnd();
        }
        List<Long> ranges = end.excluded();
        for (; rangeIndex < ranges.size(); rangeIndex += 2) {
            if (position < ranges.get(rangeIndex + 1)) {
                return position >= ranges.get(rangeIndex) ? Outcome.ROLLED_BACK : outcome;
            }
        }
        return outcome;
    }

    /**
     * How the group ends that the first of these segments continues, if any; null if damage hides that. It needs no lock.
     *
     * @param logEnd the log's end at a moment when no group was open
     */
    public static @Nullable GroupEnd endOfFirstGroup(List<Segment> segments, long logEnd) {
        GroupOutcomes outcomes = new GroupOutcomes(new LogReader(segments));
        return outcomes.findGroupEnd() == Step.END && outcomes.groupEnd < logEnd ? null : outcomes.end;
    }

    /** Returns the step that ended the search. */
    private Step findGroupEnd() {
        Step step;
        GroupEnd recorded = null;
        do {
            step = scout.next(ahead);
            if (step == Step.SEAL) {
                recorded = scout.segment().groupEnd();
                scout.skipSurvivors();
            }
        } while (step == Step.SEAL
                ? recorded == null
                : step.isRecord() && (scout.shape() & (GROUPED | STARTS_GROUP)) == GROUPED);
        boolean atCommit = step.isRecord() && RecordLayout.kind(scout.shape()) == RecordLayout.COMMIT;
        end = recorded != null ? recorded : atCommit ? commitEnd(step) : GroupEnd.ROLLED_BACK;
        groupEnd = scout.position();
        outcome = end.committed() ? Outcome.COMMITTED : step == Step.GAP ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
        rangeIndex = 0;
        return step;
    }

    private GroupEnd commitEnd(Step step) {
        if (step != Step.RECORD || ahead.valueLength() == 0) {
            return GroupEnd.COMMITTED;
        }
        byte[] ranges = ahead.copyValue();
        return new GroupEnd(
                true,
                IntStream.range(0, ranges.length / (2 * Long.BYTES) * 2)
                        .mapToObj(i -> Bytes.getLong(ranges, i * Long.BYTES))
                        .toList());
    }
}
