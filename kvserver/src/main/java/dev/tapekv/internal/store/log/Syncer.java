package dev.tapekv.internal.store.log;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.store.support.FailureLatch;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Makes the log durable, and then says so in the manifest. It runs beside the writer, not under the store's lock.
 * Callers that arrive during a force share the next one.
 */
public final class Syncer {
    private final Disk disk;
    private final StoreLock storeLock;
    private final Log log;
    private final StoreClock clock;
    private final FailureLatch failure;
    private final ReentrantLock forcing = new ReentrantLock();
    /** Apart from {@link #forcing}, so that commits do not queue behind the manifest. */
    private final ReentrantLock writingManifest = new ReentrantLock();

    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    /** Holds the durable position. It is never unmapped while it does. */
    private Segment unforced;

    private volatile long durable;
    private volatile Manifest manifest;
    private volatile long durableCleanings;
    /** The survivors before this position are durable. Guarded by {@link #writingManifest}. */
    private long durableSurvivors;

    private volatile long forces;
    private volatile long forceNanos;

    /** The log must be durable up to its end. */
    public Syncer(Disk disk, StoreLock storeLock, Log log, StoreClock clock, FailureLatch failure, Manifest manifest) {
        this.disk = disk;
        this.storeLock = storeLock;
        this.log = log;
        this.clock = clock;
        this.failure = failure;
        this.manifest = manifest;
        this.unforced = log.tail();
        this.durable = log.end();
        this.durableSurvivors = log.nextSurvivorStart();
    }

    public long durablePosition() {
        return durable;
    }

    /** As last written. */
    public Manifest manifest() {
        return manifest;
    }

    /** Neither slot of the manifest lists a segment that so many {@linkplain Log#cleanings passes} have retired. */
    public long durableCleanings() {
        return durableCleanings;
    }

    public long forces() {
        return forces;
    }

    public long forceNanos() {
        return forceNanos;
    }

    public List<Runnable> listeners() {
        return listeners;
    }

    /** Returns once {@code position} is durable; {@code latest} is asked how much more can go with it. */
    public void force(long position, LongSupplier latest) {
        try {
            forceUntold(position, latest);
        } finally {
            listeners.forEach(Runnable::run);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock; volatile for readers.
    private void forceUntold(long position, LongSupplier latest) {
        forcing.lock();
        try {
            if (durable >= position) {
                return;
            }
            failure.check();
            long target = Math.max(position, latest.getAsLong());
            long startNanos = System.nanoTime();
            forceSegmentsUpTo(target);
            forceNanos += System.nanoTime() - startNanos;
            forces++;
            durable = target;
        } catch (IOException e) {
            throw failure.fail(e);
        } finally {
            forcing.unlock();
        }
    }

    private void forceSegmentsUpTo(long target) throws IOException {
        Segment first = unforced;
        first.force(first.offsetOf(durable), target);
        for (Segment next = first.next(); next != null && next.start() < target; next = next.next()) {
            next.force(0, target);
            unforced = next;
        }
        if (unforced != first) {
            disk.forceFolder();
        }
    }

    /**
     * Forces all that is written, and records that, with the log's segments and the time. False if the manifest could not
     * be opened or lengthened: the log is durable all the same, and the next call makes up for it.
     */
    public boolean writeManifest() {
        writingManifest.lock();
        try {
            failure.check();
            boolean timeMatters = clock.takeExpiryNotice();
            Description next;
            int stripe = storeLock.lockRead();
            try {
                if (!timeMatters && isUpToDate()) {
                    return true;
                }
                next = new Description(describeLog(), log.listed(), log.cleanings());
            } finally {
                storeLock.unlockRead(stripe);
            }
            // After a cleaning, segments are deleted. Should one slot decay, the other must not ask for them.
            boolean written = forceAndWrite(next, next.cleanings != durableCleanings);
            if (!written && timeMatters) {
                clock.noticeExpiry();
            }
            return written;
        } finally {
            writingManifest.unlock();
            listeners.forEach(Runnable::run);
        }
    }

    private boolean isUpToDate() {
        return log.cleanings() == durableCleanings
                && log.end() == manifest.forced()
                && clock.highestVersion() == manifest.lastVersion();
    }

    /** The log at one moment. */
    private record Description(Manifest manifest, List<Segment> segments, long cleanings) {}

    /**
     * Segments that were retired before they were ever forced need not reach the disk at all. The price is that what
     * follows them counts as durable only once the manifest leads past them.
     */
    private boolean forceAndWrite(Description next, boolean bothSlots) {
        long end = next.manifest.forced();
        if (next.cleanings != durableCleanings) {
            forceListed(next.segments, end);
        } else {
            forceUntold(end, () -> end);
        }
        if (!write(next.manifest, bothSlots)) {
            forceUntold(end, () -> end);
            return false;
        }
        forcing.lock();
        try {
            if (durable < end) {
                unforced = next.segments.get(next.segments.size() - 1);
                durable = end;
            }
        } finally {
            forcing.unlock();
        }
        durableCleanings = next.cleanings;
        return true;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock; volatile for readers.
    private void forceListed(List<Segment> segments, long end) {
        try {
            long survivorsEnd = durableSurvivors;
            for (Segment segment : segments) {
                if (segment.start() >= durableSurvivors) {
                    segment.force(0, segment.endPosition());
                    survivorsEnd = Math.max(survivorsEnd, segment.nextStart());
                }
            }
            forcing.lock();
            try {
                failure.check();
                long startNanos = System.nanoTime();
                for (Segment segment : segments) {
                    if (!segment.isSurvivor() && segment.nextStart() > durable && durable < end) {
                        segment.force((int) Math.max(0, durable - segment.start()), end);
                    }
                }
                forceNanos += System.nanoTime() - startNanos;
                forces++;
            } catch (IOException e) {
                throw failure.fail(e); // Before the lock is released, or another force could falsely succeed.
            } finally {
                forcing.unlock();
            }
            disk.forceFolder();
            durableSurvivors = survivorsEnd;
        } catch (IOException e) {
            throw failure.fail(e);
        }
    }

    /**
     * Makes an earlier time durable, and then the clock's. Nothing may be written in between, so this one force runs under
     * the store's lock, as do the arguments. Returns whether it happened.
     *
     * @param finishDeletes returns whether every key that has expired now has a delete in the log
     */
    public boolean setTimeBack(LongSupplier earlier, BooleanSupplier finishDeletes, Runnable onSetBack) {
        if (!writeManifest()) {
            return false;
        }
        writingManifest.lock();
        storeLock.lockWrite();
        try {
            long millis = earlier.getAsLong();
            if (!StoreClock.isFarAhead(clock.latestMillis(), millis) || !finishDeletes.getAsBoolean()) {
                return false;
            }
            Manifest next = manifest.at(log.table(), log.end(), clock.highestVersion(), millis);
            // Should one slot decay, the other must not make new keys expire.
            if (!forceAndWrite(new Description(next, log.listed(), log.cleanings()), true)) {
                return false;
            }
            clock.setBack(millis);
            onSetBack.run();
            return true;
        } finally {
            storeLock.unlockWrite();
            writingManifest.unlock();
            listeners.forEach(Runnable::run);
        }
    }

    private boolean write(Manifest next, boolean bothSlots) {
        Manifest[] slots = bothSlots ? new Manifest[] {next, next.again()} : new Manifest[] {next};
        boolean begun = false;
        try {
            ManifestFile.makeRoom(disk, next);
            begun = true;
            ManifestFile.write(disk, slots);
        } catch (IOException e) {
            if (!DiskErrors.meansNotOpened(e) && (begun || !DiskErrors.meansFull(e, disk))) {
                throw failure.fail(e);
            }
            failure.warnings().warn("the manifest is not up to date, so compacted segments are kept for now", e);
            return false;
        }
        manifest = slots[slots.length - 1];
        return true;
    }

    /** The manifest that would be true once the log is forced. Call under the store's lock. */
    public Manifest describeLog() {
        return manifest.at(log.table(), log.end(), clock.highestVersion(), clock.now());
    }
}
