package dev.tapekv.internal.store.cleaner;

import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.GroupEnd;
import dev.tapekv.internal.store.log.GroupOutcomes;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.support.StoreLock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Empties some victims, oldest first, into at most one survivor. The survivor is replayed after the newest of them. That is
 * right for any record that still counted when it was copied, since all later changes of its key are in newer segments. A
 * pass can end after any step, and then retires the victims that it has emptied. For one thread at a time.
 */
final class CleaningPass {
    private final StoreLock lock;
    private final LiveRecords records;
    private final Log log;
    private final DiskBudget budget;
    private final RecordMover mover;
    private final List<Victim> victims;
    private final @Nullable SurvivorWriter output;
    private final int stepBytes;
    /** For each victim that has been emptied: how the group ends that it continues. */
    private final List<GroupEnd> emptied = new ArrayList<>();

    private long emptiedBytes;
    private boolean stuck;
    private boolean cutShort;

    CleaningPass(
            StoreLock lock,
            LiveRecords records,
            DiskBudget budget,
            RecordMover mover,
            List<Victim> victims,
            @Nullable SurvivorWriter output) {
        this.lock = lock;
        this.records = records;
        this.log = records.log();
        this.budget = budget;
        this.mover = mover;
        this.victims = victims;
        this.output = output;
        this.stepBytes = budget.smallSegmentBytes() / 8;
        mover.startVictim();
    }

    @Nullable
    SurvivorWriter output() {
        return output;
    }

    boolean isOver() {
        return stuck || cutShort || emptied.size() == victims.size();
    }

    /** For a step that was broken off, and may have left out some of its victim's records. */
    void cutShort() {
        cutShort = true;
    }

    /** The victim that the pass could not get through. */
    @Nullable
    Segment stuckAt() {
        return stuck ? victims.get(emptied.size()).segment() : null;
    }

    /** How much of the victims it has gone past. */
    long passedBytes() {
        return emptiedBytes + mover.readBytes();
    }

    void step() {
        Victim victim = victims.get(emptied.size());
        // Most victims of a skewed load have nothing left, and need not be read.
        boolean unread = mover.readBytes() == 0 && !victim.keepsTombstones();
        if (!(unread && isEmpty(victim)) && !mover.isAtEnd(victim)) {
            stuck = !moveBatch(victim);
            if (stuck || !mover.isAtEnd(victim)) {
                return;
            }
        }
        GroupEnd end = isEmpty(victim) || victim.doubtful() ? endOfFirstGroup(victim.segment()) : null;
        stuck = end == null;
        if (end != null) {
            emptied.add(end);
            mover.startVictim();
            emptiedBytes += victim.segment().recordBytes();
        }
    }

    private boolean moveBatch(Victim victim) {
        if (!victim.doubtful() && !mover.read(victim, stepBytes)) {
            return false;
        }
        long replicaPosition;
        lock.lockWrite();
        try {
            relocate();
            replicaPosition = records.replicaPosition();
            if (victim.doubtful()) {
                mover.selectByIndex(victim);
            } else if (!mover.select(victim)) {
                return false;
            }
        } finally {
            lock.unlockWrite();
        }
        return !mover.hasSelected() || (output != null && mover.copy(victim, output, replicaPosition));
    }

    private boolean isEmpty(Victim victim) {
        lock.lockWrite();
        try {
            relocate();
            return victim.segment().usage().liveRecords() == 0;
        } finally {
            lock.unlockWrite();
        }
    }

    /** Under the write lock. */
    void relocate() {
        long unusedBytes = 0;
        if (output != null) {
            output.publish(log);
            mover.relocate();
            unusedBytes = (long) output.survivor.capacity() - output.survivor.trimmedBytes();
        }
        budget.cleanedSoFar(passedBytes() + unusedBytes);
    }

    /** Null if that is needed and cannot be told. Only this pass could retire the segments that it reads. */
    private @Nullable GroupEnd endOfFirstGroup(Segment victim) {
        List<Segment> following;
        long logEnd;
        int stripe = lock.lockRead();
        try {
            if (victim.isSurvivor() || log.predecessorOf(victim) == null) {
                return GroupEnd.ROLLED_BACK;
            }
            following = log.from(victim);
            logEnd = log.end();
        } finally {
            lock.unlockRead(stripe);
        }
        return GroupOutcomes.endOfFirstGroup(following, logEnd);
    }

    /** Under the write lock, once the survivor is sealed. */
    void retireVictims(Consumer<Segment> onRetired) {
        log.countCleaning();
        for (int i = 0; i < emptied.size(); i++) {
            retire(victims.get(i).segment(), emptied.get(i), onRetired);
        }
        if (output != null) {
            output.survivor.markSealed();
            if (output.survivor.recordBytes() == 0) {
                retire(output.survivor, GroupEnd.ROLLED_BACK, onRetired);
            }
        }
        budget.cleanedSoFar(0);
    }

    private void retire(Segment segment, GroupEnd firstGroupEnd, Consumer<Segment> onRetired) {
        log.retire(segment, firstGroupEnd);
        budget.retired(segment);
        onRetired.accept(segment);
    }

    int emptiedVictims() {
        return emptied.size();
    }
}
