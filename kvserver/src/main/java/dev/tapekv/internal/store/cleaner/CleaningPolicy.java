package dev.tapekv.internal.store.cleaner;

import dev.tapekv.internal.store.cleaner.VictimPicker.Plan;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.support.StoreOptions;
import org.jspecify.annotations.Nullable;

/** How much garbage is put up with, and so whether to clean and whether writers must help. Guarded by the store's lock. */
final class CleaningPolicy {
    /** Bytes of victims for a helping writer to pass, for each byte that it has written. */
    private static final int MIN_PACE = 4;

    private static final int MAX_PACE = 64;

    private final LiveRecords records;
    private final DiskBudget budget;
    private final SegmentAllocator allocator;
    private final VictimPicker picker;
    private final @Nullable Evictor evictor;
    private final boolean isReplica;
    private final long wantedHistoryBytes;
    private final long slackBytes;

    // As of the last survey, which a new tail renews.
    private long surveyedTailStart = -1;
    private long exemptBytes;
    private long cheapBytes;

    CleaningPolicy(
            LiveRecords records,
            DiskBudget budget,
            SegmentAllocator allocator,
            VictimPicker picker,
            @Nullable Evictor evictor,
            StoreOptions options) {
        this.records = records;
        this.budget = budget;
        this.allocator = allocator;
        this.picker = picker;
        this.evictor = evictor;
        this.isReplica = options.isReplica();
        this.wantedHistoryBytes = options.historyBytes();
        this.slackBytes = budget.smallSegmentBytes();
    }

    /** History gives way before puts would be refused. */
    private long historyBytes() {
        return budget.putRoom() < 2 * slackBytes ? 0 : Math.min(wantedHistoryBytes, budget.putRoom() / 2);
    }

    SegmentSurvey survey() {
        Segment tail = records.log().tail();
        SegmentSurvey survey = picker.survey(historyBytes());
        surveyedTailStart = tail.start();
        exemptBytes = historyBytes() == 0 ? 0 : survey.historyDeadBytes + tail.capacity();
        cheapBytes = survey.cheapBytes;
        return survey;
    }

    /** Less would not pay for a turn through the log, however full the disk is. */
    private long leastWorthCleaning() {
        return (records.liveBytes() + slackBytes) / 1024;
    }

    /**
     * Null if nothing is due. More garbage is put up with while writes go on: the later a segment is cleaned, the less of it
     * is left to move. It may start a new tail, and fails as that does.
     */
    @Nullable
    Plan nextPlan(boolean idle) {
        budget.measure();
        SegmentSurvey survey = survey();
        long live = records.liveBytes();
        long tolerated = idle ? live / 4 + 2 * slackBytes : live * 3 / 4 + 6 * slackBytes;
        Segment tail = records.log().tail();
        long tailBytes =
                historyBytes() > 0 ? 0 : tail.recordBytes() - tail.usage().liveBytes();
        long deadBytes = survey.gainBytes + survey.stuckBytes + tailBytes;
        boolean roomIsShort = !evictsForRoom() && deadBytes > Math.max(budget.putRoom(), leastWorthCleaning());
        boolean cacheIsFull = evictsForRoom() && budget.putRoom() < budget.headroomBytes();
        boolean due = roomIsShort || deadBytes > tolerated || (cacheIsFull && survey.stuckBytes > live / 3);
        if (due && tailBytes > Math.max(survey.gainBytes, survey.stuckBytes)) {
            allocator.roll();
            survey = survey();
        }
        long maxCostBytes = Math.min(budget.nextSegmentBytes(), budget.roomBytes())
                - Segment.HEADER_BYTES
                - RecordLayout.EMPTY_RECORD_BYTES;
        Plan plan = picker.salvage(survey);
        if (plan == null && (idle || survey.cheapBytes > (due ? 0 : 2 * slackBytes))) {
            plan = picker.cheap(survey, maxCostBytes);
        }
        if (plan == null && due && survey.stuckBytes > survey.gainBytes) {
            plan = picker.unblocking(survey);
        }
        if (plan == null && cacheIsFull) {
            plan = picker.worthwhile(survey, maxCostBytes);
        }
        if (plan == null && due) {
            plan = picker.best(survey, roomIsShort, maxCostBytes);
        }
        if (evictor != null) {
            evictor.setWanted(
                    plan == null && (cacheIsFull || (isReplica && budget.putRoom() < budget.headroomBytes())));
        }
        return plan;
    }

    /** A replica cannot count on that, since it is for its leader to do. */
    private boolean evictsForRoom() {
        return evictor != null
                && budget.headroomBytes() > 0
                && evictor.canEvict()
                && (!isReplica || budget.putRoom() > budget.headroomBytes() / 2);
    }

    /**
     * How many bytes of victims a writer must pass for each that it writes: 0 while the cleaner's own thread keeps up.
     *
     * @param deadBytes without what the pass under way has gone past
     */
    long helpPace(long deadBytes) {
        if (surveyedTailStart != records.log().tail().start()) {
            survey();
        }
        long live = records.liveBytes();
        long excess = deadBytes - (historyBytes() == 0 ? 0 : exemptBytes);
        boolean behind = excess > live * 7 / 8 + 8 * slackBytes
                || (evictsForRoom()
                        ? budget.putRoom() < budget.headroomBytes() / 2
                        : excess > Math.max(2 * budget.putRoom(), leastWorthCleaning()))
                || cheapBytes > live / 8 + 6 * slackBytes;
        // Fast enough to go once round the log before the room runs out.
        long needed = 2 * records.log().recordBytes() / Math.max(1, budget.putRoom());
        return behind ? Math.max(MIN_PACE, Math.min(needed, MAX_PACE)) : 0;
    }
}
