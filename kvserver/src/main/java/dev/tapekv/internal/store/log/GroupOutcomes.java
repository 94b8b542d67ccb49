package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.GROUPED;
import static dev.tapekv.internal.store.format.RecordLayout.STARTS_GROUP;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.LogReader.Step;

/**
 * Which of a reader's records count. A grouped one does if a commit follows it, before any record that is not grouped or
 * that starts a group, and it is in none of the ranges that the commit excludes.
 */
public final class GroupOutcomes {
    /** Of one record. */
    public enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        /** The group's end is in a gap. */
        UNKNOWN
    }

    private static final byte[] NO_RANGES = {};

    private final LogReader reader;
    private final LogReader scout;
    private final Entry ahead = new Entry();

    /** Grouped records before this position belong to the group that was last looked into. */
    private long groupEnd;

    private Outcome outcome = Outcome.ROLLED_BACK;
    private byte[] excludedRanges = NO_RANGES;
    private int rangeOffset;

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
            findGroupEnd();
        }
        for (; rangeOffset + 2 * Long.BYTES <= excludedRanges.length; rangeOffset += 2 * Long.BYTES) {
            if (position < Bytes.getLong(excludedRanges, rangeOffset + Long.BYTES)) {
                return position >= Bytes.getLong(excludedRanges, rangeOffset) ? Outcome.ROLLED_BACK : outcome;
            }
        }
        return outcome;
    }

    private void findGroupEnd() {
        scout.moveTo(reader);
        Step step;
        do {
            step = scout.next(ahead);
        } while (step == Step.SEAL || (step.isRecord() && (scout.shape() & (GROUPED | STARTS_GROUP)) == GROUPED));
        boolean committed = step.isRecord() && RecordLayout.kind(scout.shape()) == RecordLayout.COMMIT;
        groupEnd = scout.position();
        outcome = committed ? Outcome.COMMITTED : step == Step.GAP ? Outcome.UNKNOWN : Outcome.ROLLED_BACK;
        excludedRanges = committed && step == Step.RECORD && ahead.valueLength() > 0 ? ahead.copyValue() : NO_RANGES;
        rangeOffset = 0;
    }
}
