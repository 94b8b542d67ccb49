package dev.tapekv.internal.store.maintenance;

import static dev.tapekv.internal.store.format.PartKey.NO_PARTS;

import dev.tapekv.DamagedDataException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.store.access.ExclusiveAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.HashIndex;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.index.ReleasedParts;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.store.support.StoreLock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes the parts of deleted values out of the index, which turns their records into garbage. It writes no tombstones:
 * parts that a replay brings back still have no header, and a search through all ids finds them again.
 */
public final class PartsSweeper {
    /** A step takes about a quarter of a millisecond. */
    private static final int STEP_KEYS = 256;

    private static final int SEARCH_STEP_IDS = 64;
    private static final long COURTESY_NANOS = 200_000;

    private final StoreLock lock;
    private final LiveRecords records;
    private final ReleasedParts released;
    private final ExclusiveAccess access;
    private final PartKey from = new PartKey();
    private final PartKey to = new PartKey();
    private final Entry entry = new Entry();
    private final PrefetchKeys prefetch = new PrefetchKeys();
    private final List<Slice> keys = new ArrayList<>();

    /** The id that is being swept. Like the next, guarded by the store's write lock. */
    private long deadId = NO_PARTS;
    /** Where the search through all ids goes on, if one is under way. */
    private long searchId = NO_PARTS;

    private volatile boolean stopped;

    public PartsSweeper(StoreLock lock, LiveRecords records, ExclusiveAccess access) {
        this.lock = lock;
        this.records = records;
        this.released = records.releasedParts();
        this.access = access;
    }

    /** Under the write lock, outside any group. A writer of large values sweeps as much as it writes. */
    public void afterWrite(long appendedBytes) {
        for (long steps = appendedBytes >> 12; steps > 0 && step(); steps -= STEP_KEYS / 4) {
            // Small writes leave it to the store's own thread.
        }
    }

    /** Works until nothing is due, or the tree of keys must be waited for. Call it without the lock. */
    public void round() {
        for (boolean more = true; more; ) {
            boolean contended;
            lock.lockWrite();
            try {
                more = !stopped && step();
                contended = lock.hasWaiters();
            } finally {
                lock.unlockWrite();
            }
            if (more && contended) {
                LockSupport.parkNanos(COURTESY_NANOS);
            }
        }
    }

    /** Under the write lock. */
    public void stop() {
        stopped = true;
    }

    /** Returns whether another step is worthwhile. */
    private boolean step() {
        try {
            for (int i = 0; i < SEARCH_STEP_IDS && deadId == NO_PARTS; i++) {
                long id = nextSuspect();
                if (id == NO_PARTS) {
                    return !released.isEmpty();
                }
                deadId = hasHeader(id) ? NO_PARTS : id;
            }
            // The lock may have been let go since, and a leader's trial run uses the ids that it will then apply.
            if (deadId != NO_PARTS && (hasHeader(deadId) || sweepSome())) {
                deadId = NO_PARTS;
            }
            return true;
        } catch (DataNotReadyException | TapeKvException treeIsLateOrFailed) {
            return false; // The next round tries again.
        }
    }

    private long nextSuspect() {
        long id = released.take();
        if (id != NO_PARTS) {
            return id;
        }
        if (searchId == NO_PARTS && released.takeUnknown()) {
            searchId = 1;
        }
        keys.clear();
        if (searchId != NO_PARTS && access.size(Spaces.PARTS) > 0) {
            access.keys(from.of(searchId).slice(), null, false, key -> !keys.add(key.copy()));
        }
        id = keys.isEmpty() || keys.get(0).length() < PartKey.ID_BYTES ? NO_PARTS : PartKey.longAt(keys.get(0), 0);
        searchId = id == NO_PARTS ? NO_PARTS : id + 1;
        return id;
    }

    /** An expired header counts until it is unlinked, and so does one that damage may hide. */
    private boolean hasHeader(long id) {
        try {
            return records.lookUp(from.of(id).slice(), entry)
                    && records.lookUp(PartKey.ownerIn(entry.copyValue()), entry)
                    && entry.partsId() == id;
        } catch (DamagedDataException e) {
            return true;
        }
    }

    /** Returns whether none is left. */
    private boolean sweepSome() {
        keys.clear();
        boolean all = access.size(Spaces.PARTS) == 0
                || access.keys(
                        from.of(deadId).slice(),
                        to.of(deadId + 1).slice(),
                        false,
                        key -> keys.add(key.copy()) && keys.size() < STEP_KEYS);
        boolean progress = false;
        for (int i = 0; i < keys.size(); i++) {
            if (i % PrefetchKeys.CAPACITY == 0) {
                keys.subList(i, Math.min(keys.size(), i + PrefetchKeys.CAPACITY))
                        .forEach(prefetch::addForWrite);
                access.prefetch(prefetch);
            }
            Slice key = keys.get(i);
            long slot = records.slotOf(key, records.hash(key));
            if (slot != HashIndex.NONE) {
                records.unlink(slot, key);
                progress = true;
            }
        }
        return all || !progress;
    }
}
