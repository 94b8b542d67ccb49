package dev.tapekv.internal.store.cleaner;

import static java.util.Objects.requireNonNull;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.cleaner.VictimPicker.Plan;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import dev.tapekv.internal.store.space.DiskBudget;
import dev.tapekv.internal.store.space.LogNotExtendedException;
import dev.tapekv.internal.store.space.SegmentAllocator;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link CleaningPass} after another, in steps that any thread may take, without the store's lock: its own thread
 * does, and so do writers that outrun it. It forces nothing. Victims stay on the disk until a manifest has replaced them,
 * and that forces the survivors and whatever made the other records garbage.
 */
public final class Cleaner {
    /** Some thousands of keys. */
    private static final int EVICTION_STEPS = 16;

    private final Disk disk;
    private final long storeId;
    private final StoreLock lock;
    private final LiveRecords records;
    private final Log log;
    private final ExclusiveAccess writer;
    private final DiskBudget budget;
    private final FailureLatch failure;
    private final Consumer<Segment> onRetired;
    private final VictimPicker picker;
    private final CleaningPolicy policy;
    private final @Nullable Evictor evictor;
    private final boolean isReplica;
    private final StoreClock clock;
    /** Taken before the store's lock. Fair, so that a writer waits for one step at most. */
    private final ReentrantLock turn = new ReentrantLock(true);

    /** Made when it is first needed, as most small stores never clean. */
    private @Nullable RecordMover mover;

    private volatile @Nullable CleaningPass pass;
    private boolean stopped;
    private volatile boolean lacksRoom;
    private volatile long passedBytes;
    private long retiredSegments;
    private long movedBytes;

    public Cleaner(
            Disk disk,
            long storeId,
            StoreOptions options,
            StoreLock lock,
            LiveRecords records,
            ExclusiveAccess writer,
            SegmentAllocator allocator,
            DiskBudget budget,
            StoreClock clock,
            FailureLatch failure,
            Consumer<Segment> onRetired) {
        this.disk = disk;
        this.storeId = storeId;
        this.lock = lock;
        this.records = records;
        this.log = records.log();
        this.writer = writer;
        this.budget = budget;
        this.clock = clock;
        this.failure = failure;
        this.onRetired = onRetired;
        this.picker = new VictimPicker(log, budget.smallSegmentBytes());
        this.evictor = options.evictsWhenFull() ? new Evictor(records, budget.smallSegmentBytes()) : null;
        this.isReplica = options.isReplica();
        this.policy = new CleaningPolicy(records, budget, allocator, picker, evictor, options);
    }

    public long retiredSegments() {
        return retiredSegments;
    }

    public long movedBytes() {
        return movedBytes;
    }

    public long lostKeys() {
        return mover == null ? 0 : mover.lostKeys();
    }

    public long evictedKeys() {
        return evictor == null ? 0 : evictor.evictedKeys();
    }

    /** Whether a cache is so full that keys must go. */
    public boolean wantsEviction() {
        return evictor != null && evictor.isWanted();
    }

    /** For a replica's leader: deletes some of the keys that must go, in a group that may yet be rolled back. */
    public void evict(WriteAccess access) {
        for (int i = 0; i < EVICTION_STEPS && evictor != null && evictor.isWanted(); i++) {
            evictor.step(access, true);
        }
    }

    public boolean isUnderWay() {
        return pass != null;
    }

    /** Whether the last step did nothing because there was no room for a survivor. */
    public boolean lacksRoom() {
        return lacksRoom;
    }

    public long deadBytes() {
        return Math.max(0, records.deadBytes() - passedBytes);
    }

    /** Under the store's write lock: how many bytes a writer must {@link #step} through for each that it has written. */
    public long helpPace() {
        return policy.helpPace(deadBytes());
    }

    /** Returns about how many bytes it has gone through: 0 if nothing is due, or nothing can be done. */
    public long step(boolean idle) {
        turn.lock();
        try {
            if (stopped || failure.hasFailed()) {
                return 0;
            }
            CleaningPass current = pass != null || evictsNext() ? pass : begin(idle);
            return current != null ? advance(current) : evictsNext() ? evictSome() : 0;
        } finally {
            turn.unlock();
        }
    }

    private boolean evictsNext() {
        return !isReplica && wantsEviction();
    }

    private long evictSome() {
        lock.lockWrite();
        try {
            writer.enterUnindexed();
            writer.open();
            return requireNonNull(evictor).step(writer, false);
        } catch (DiskFullException | LogNotExtendedException noRoomForDeletes) {
            requireNonNull(evictor).giveUp();
            lacksRoom = true;
            return 0;
        } finally {
            lock.unlockWrite();
        }
    }

    private long advance(CleaningPass current) {
        long before = passedBytes;
        try {
            stepUnlessOutOfHeap(current);
            passedBytes = current.passedBytes();
            long stepBytes = Math.max(passedBytes - before, budget.smallSegmentBytes() / 64 + 1);
            if (current.isOver()) {
                end(current);
            }
            return stepBytes;
        } catch (InternalError | OutOfMemoryError | DamagedDataException e) {
            // A batch may be half copied. The victims are whole, and the next start goes on from them.
            failure.fail(e);
            return 0;
        }
    }

    /** The heap is the application's, so a want of it must not fail the store. */
    private static void stepUnlessOutOfHeap(CleaningPass current) {
        try {
            current.step();
        } catch (OutOfMemoryError e) {
            current.cutShort();
        }
    }

    /** Finishes the pass under way, and starts no other while {@code work} runs. False, without running it, if it cannot. */
    public boolean betweenPasses(Runnable work) {
        turn.lock();
        try {
            for (CleaningPass current; (current = pass) != null && !failure.hasFailed(); ) {
                advance(current);
            }
            if (pass == null) {
                work.run();
            }
            return pass == null;
        } finally {
            turn.unlock();
        }
    }

    /** Cuts the pass under way short, and takes no more steps. */
    public void stop() {
        turn.lock();
        try {
            stopped = true;
            CleaningPass current = pass;
            if (current != null) {
                end(current);
            }
        } catch (InternalError e) {
            failure.fail(e);
        } finally {
            turn.unlock();
        }
    }

    private @Nullable CleaningPass begin(boolean idle) {
        Plan plan;
        Row row = null;
        int capacity = 0;
        lacksRoom = false;
        lock.lockWrite();
        try {
            writer.enterUnindexed(); // The index tells the live from the dead.
            plan = policy.nextPlan(idle);
            if (plan == null) {
                return null;
            }
            if (mover == null) {
                mover = new RecordMover(records, clock, failure.warnings());
            }
            if (plan.costBytes() > 0) {
                capacity = Segment.HEADER_BYTES + plan.costBytes() + RecordLayout.EMPTY_RECORD_BYTES;
                long start = budget.hasRoomToClean(capacity) ? log.reserveSurvivor(capacity) : Log.NO_START;
                lacksRoom = start == Log.NO_START;
                if (lacksRoom) {
                    return null;
                }
                long place =
                        plan.victims().get(plan.victims().size() - 1).segment().place();
                row = new Row(start, place, log.tail().start(), 0, null);
                account(capacity, capacity);
            }
        } catch (DiskFullException | LogNotExtendedException noNewTail) {
            return null;
        } finally {
            lock.unlockWrite();
        }
        SurvivorWriter output = row == null ? null : createSurvivor(row, capacity);
        if (row != null && output == null) {
            return null;
        }
        pass = new CleaningPass(lock, records, budget, requireNonNull(mover), plan.victims(), output);
        return pass;
    }

    private void account(long allocatedBytes, long cleanedBytes) {
        budget.allocated(allocatedBytes);
        budget.cleanedSoFar(cleanedBytes);
    }

    private @Nullable SurvivorWriter createSurvivor(Row row, int capacity) {
        SurvivorWriter output = null;
        try {
            output = SurvivorWriter.create(disk, storeId, row, capacity);
        } catch (IOException e) {
            failure.warnings().warn("a segment cannot be made, so compaction waits", e);
            lacksRoom = DiskErrors.meansFull(e, disk);
            deleteUnfinished(row);
        }
        lock.lockWrite();
        try {
            if (output == null) {
                account(-capacity, 0);
            } else {
                log.addSurvivor(output.survivor);
                budget.added(output.survivor);
            }
        } finally {
            lock.unlockWrite();
        }
        return output;
    }

    private void deleteUnfinished(Row row) {
        try {
            disk.delete(Segment.name(row.start()));
        } catch (IOException e) {
            failure.warnings().warn("an unfinished segment stays until the next start", e);
        }
    }

    private void end(CleaningPass current) {
        SurvivorWriter output = current.output();
        if (output != null) {
            lock.lockWrite();
            try {
                current.relocate();
            } finally {
                lock.unlockWrite();
            }
            output.seal();
            if (output.survivor.allocatedBytes() > output.survivor.trimmedBytes()) {
                budget.allocated(-SegmentReclaimer.trim(disk, output.survivor, failure.warnings()));
            }
            movedBytes += output.survivor.recordBytes();
        }
        lock.lockWrite();
        try {
            Segment stuckAt = current.stuckAt();
            if (stuckAt != null) {
                picker.doubt(stuckAt);
            }
            current.retireVictims(onRetired);
            retiredSegments += current.emptiedVictims();
            passedBytes = 0;
            pass = null;
            policy.survey();
        } finally {
            lock.unlockWrite();
        }
    }
}
