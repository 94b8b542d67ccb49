package dev.tapekv.internal.store.repair;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.index.LiveRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/**
 * Checks the folder of a store that is not open, and saves what it can from a damaged one. It never changes that folder.
 * Like the store, it keeps its index off the heap.
 */
public final class StoreChecker implements AutoCloseable {
    private final Disk disk;
    private final CountedFindings findings;
    private final DamagedFolder files;
    private final LongSupplier epochMillis;

    private StoreChecker(Disk disk, DamageListener findings, LongSupplier epochMillis) throws IOException {
        this.disk = disk;
        this.findings = new CountedFindings(findings);
        this.epochMillis = epochMillis;
        this.files = DamagedFolder.open(disk, this.findings);
    }

    /** Reads every record. A folder that is not a store's, or is in use, is refused with a {@link TapeKvException}. */
    public static CheckResult verify(Path folder, DamageListener findings) throws IOException {
        try (Disk disk = lock(folder)) {
            return verify(disk, findings, System::currentTimeMillis);
        }
    }

    static CheckResult verify(Disk disk, DamageListener findings, LongSupplier epochMillis) throws IOException {
        try (StoreChecker inspection = new StoreChecker(disk, findings, epochMillis);
                TolerantReplay salvage = inspection.salvage()) {
            return inspection.triage(salvage, (segment, entry) -> {});
        }
    }

    /** Makes a new store of all that can be saved. Each key keeps its version, expiry and media type. */
    public static CheckResult repair(Path folder, Path newFolder, DamageListener findings) throws IOException {
        try (Disk disk = lock(folder)) {
            if (realPathOf(newFolder).startsWith(folder.toRealPath())) {
                throw new TapeKvException("the new folder must be outside " + folder + ", which is left as it is");
            }
            StoreCopy.checkVacant(newFolder);
            return repair(disk, new LocalDisk(newFolder), findings, System::currentTimeMillis);
        }
    }

    public static CheckResult repair(Disk disk, Disk newDisk, DamageListener findings, LongSupplier epochMillis)
            throws IOException {
        try (StoreChecker inspection = new StoreChecker(disk, findings, epochMillis);
                StoreCopy copy = StoreCopy.into(newDisk);
                TolerantReplay salvage = inspection.salvage()) {
            RepairedLog log = new RepairedLog(copy, salvage.keyspace.liveBytes);
            CheckResult verdict = inspection.triage(salvage, log::append);
            if (salvage.sawReplicaState()) {
                findings.note("the store was a cluster member's; the repaired one is a single server's");
            }
            findings.complete();
            log.finish(salvage.clock);
            return verdict;
        }
    }

    private static Disk lock(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new TapeKvException(folder + (Files.exists(folder) ? " is not a folder" : " does not exist"));
        }
        Disk disk = new ReadOnlyDisk(folder);
        disk.lock();
        return disk;
    }

    /** With links resolved, as far as the path exists. */
    private static Path realPathOf(Path path) throws IOException {
        Path parent = path.toAbsolutePath().getParent();
        return parent == null || Files.exists(path)
                ? path.toRealPath()
                : realPathOf(parent).resolve(path.getFileName()).normalize();
    }

    private TolerantReplay salvage() {
        return TolerantReplay.run(disk, files, findings, epochMillis);
    }

    private CheckResult triage(TolerantReplay salvage, RepairPlanner.Keeper keeper) throws IOException {
        try (LiveRecords saved = salvage.passedForcedPosition() ? null : files.loadSavedIndex()) {
            RepairPlanner triage = new RepairPlanner(files, salvage, saved, findings);
            triage.run(keeper);
            return new CheckResult(
                    findings.damages, triage.keptKeys(), triage.unnamedLostKeys(), triage.moreMayBeLost());
        }
    }

    @Override
    public void close() {
        files.close();
    }

    private static final class CountedFindings implements DamageListener {
        private final DamageListener listener;
        private long damages;

        CountedFindings(DamageListener listener) {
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
        public void harmedKey(byte[] key, Harm harm) {
            listener.harmedKey(key, harm);
        }
    }
}
