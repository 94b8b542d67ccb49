package dev.tapekv.internal.store.repair;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.index.LiveRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * Checks the folder of a store that is not open, and saves what it can from a damaged one. It never changes that folder.
 * Like the store, it keeps its index off the heap.
 */
public final class StoreChecker implements AutoCloseable {
    private final Disk disk;
    private final CountingListener listener;
    private final DamagedFolder files;
    private final LongSupplier epochMillis;

    private StoreChecker(Disk disk, DamageListener listener, LongSupplier epochMillis) throws IOException {
        this.disk = disk;
        this.listener = new CountingListener(listener);
        this.epochMillis = epochMillis;
        this.files = DamagedFolder.open(disk, this.listener);
    }

    /** Reads every record. A folder that is not a store's, or is in use, is refused with a {@link TapeKvException}. */
    public static CheckResult verify(Path folder, DamageListener listener) throws IOException {
        try (Disk disk = lock(folder)) {
            return verify(disk, listener, System::currentTimeMillis);
        }
    }

    static CheckResult verify(Disk disk, DamageListener listener, LongSupplier epochMillis) throws IOException {
        try (StoreChecker checker = new StoreChecker(disk, listener, epochMillis);
                TolerantReplay replay = checker.replay()) {
            return checker.plan(replay, (segment, entry) -> {});
        }
    }

    /** Makes a new store of all that can be saved. Each key keeps its version, expiry and media type. */
    public static CheckResult repair(Path folder, Path newFolder, DamageListener listener) throws IOException {
        try (Disk disk = lock(folder)) {
            LocalDisk newDisk = new LocalDisk(newFolder);
            if (newDisk.isWithin(folder)) {
                throw new TapeKvException("the new folder must be outside " + folder + ", which is left as it is");
            }
            StoreCopy.checkVacant(newFolder);
            return repair(disk, newDisk, listener, System::currentTimeMillis);
        }
    }

    public static CheckResult repair(Disk disk, Disk newDisk, DamageListener listener, LongSupplier epochMillis)
            throws IOException {
        try (StoreChecker checker = new StoreChecker(disk, listener, epochMillis);
                StoreCopy copy = StoreCopy.into(newDisk);
                TolerantReplay replay = checker.replay();
                RepairedLog log = new RepairedLog(copy, replay.records.liveBytes())) {
            CheckResult result = checker.plan(replay, log::append);
            if (replay.sawReplicaState()) {
                listener.note("the store was a cluster member's; the repaired one is a single server's");
            }
            listener.complete();
            log.finish(replay.clock);
            return result;
        }
    }

    private static Disk lock(Path folder) throws IOException {

        Disk disk = new ReadOnlyDisk(folder);
        disk.lock();
        return disk;
    }

    private TolerantReplay replay() {
        return TolerantReplay.run(disk, files, listener, epochMillis);
    }

    private CheckResult plan(TolerantReplay replay, RepairPlanner.Keeper keeper) throws IOException {
        try (LiveRecords saved = replay.passedForcedPosition() ? null : files.loadIndexCheckpoint()) {
            RepairPlanner planner = new RepairPlanner(files, replay, saved, listener);
            planner.run(keeper);
            return new CheckResult(
                    listener.damages, planner.keptKeys(), planner.unnamedLostKeys(), planner.moreMayBeLost());
        }
    }

    @Override
    public void close() {
        files.close();
    }

    private static final class CountingListener implements DamageListener {
        private final DamageListener listener;
        private long damages;

        CountingListener(DamageListener listener) {
            this.listener = listener;
        }

        @Override
        public void damage(String fileName, long offset, String what) {
            damages++;
            listener.damage(fileName, offset, what);
        }

        @Override
        public void note(String text) {
            listener.note(text);
        }

        @Override
        public void harmedKey(int database, byte[] key, Harm harm) {
            listener.harmedKey(database, key, harm);
        }
    }
}
