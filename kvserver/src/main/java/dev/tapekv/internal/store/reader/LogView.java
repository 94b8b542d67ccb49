package dev.tapekv.internal.store.reader;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.ReadOnlyDisk;
import dev.tapekv.internal.store.access.SharedAccess;
import dev.tapekv.internal.store.checkpoint.Checkpoint;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.KeyOrders;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentFiles;
import dev.tapekv.internal.store.recovery.Replay;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreLock;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.store.support.StoreOptions.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reader's own mappings of the segments, and its own indexes. Once anything about them fails, they are replaced whole. */
final class LogView implements Closeable {
    final LiveRecords records;
    final StoreClock clock;
    final KeyOrders order;
    final TailFollower tail;
    final SharedAccess[] readers = new SharedAccess[StoreLock.STRIPES];

    private final OpenManifest manifests;
    private final StoreLock lock;
    private final CleaningFollower cleanings;
    /** The last that has been followed. */
    private Manifest manifest;

    /** Guarded by the lock. */
    private boolean spoiled;

    private LogView(
            ReadOnlyDisk disk,
            OpenManifest manifests,
            Manifest manifest,
            LiveRecords records,
            StoreClock clock,
            StoreLock lock,
            StoreOptions options,
            Runnable wakeOrder) {
        this.manifests = manifests;
        this.manifest = manifest;
        this.records = records;
        this.clock = clock;
        this.lock = lock;
        order = new KeyOrders(records, lock, options, wakeOrder);
        tail = new TailFollower(disk, manifests, manifest, records, clock);
        cleanings = new CleaningFollower(disk, records, this::locked);
        Arrays.setAll(readers, stripe -> new SharedAccess(records, order, clock, lock, stripe));
    }

    /** As far as the manifest's forced position, where no group is open. It may fail only because the owner has moved on. */
    static LogView open(ReadOnlyDisk disk, StoreLock lock, StoreOptions options, Runnable wakeOrder, Progress progress)
            throws IOException {
        OpenManifest manifests = new OpenManifest(disk);
        List<Segment> segments = new ArrayList<>();
        LiveRecords records = null;
        try (Checkpoint checkpoint = readCheckpoint(disk)) {
            Manifest manifest = manifests.read();
            segments.addAll(SegmentFiles.open(disk, manifest));
            manifests.read();
            while (segments.size() > 1 && isPast(segments.get(segments.size() - 1), manifest)) {
                segments.remove(segments.size() - 1).release();
            }
            if (segments.isEmpty()) {
                throw new LostTrackException("its owner has not finished creating it");
            }
            records = new LiveRecords(disk, new Log(segments, manifest.table()), manifest.hash());
            StoreClock clock = new StoreClock(options.clock(), manifest.timeMillis(), manifest.lastVersion());
            boolean installed = checkpoint != null && checkpoint.install(manifest, records);
            replay(disk, manifest, records, clock, progress);
            if (checkpoint != null && installed) {
                checkpoint.afterReplay(records, clock.now());
            }
            return new LogView(disk, manifests, manifest, records, clock, lock, options, wakeOrder);
        } catch (IOException | RuntimeException | Error e) {
            segments.forEach(Segment::release);
            if (records != null) {
                records.close();
            }
            manifests.close();
            throw e;
        }
    }

    private static @Nullable Checkpoint readCheckpoint(Disk disk) {
        // A second time, in case the owner replaced the file while it was being read.
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                return Checkpoint.read(disk);
            } catch (IOException missingOrDamaged) {
                // The log has it all.
            }
        }
        return null;
    }

    private static boolean isPast(Segment segment, Manifest manifest) {
        return !segment.isSurvivor() && segment.start() > manifest.forced();
    }

    private static void replay(Disk disk, Manifest manifest, LiveRecords records, StoreClock clock, Progress progress) {
        Segment tail = records.log().tail();
        int end = Math.max(Segment.HEADER_BYTES, tail.offsetOf(manifest.forced()));
        // A replay reads as far as a seal could lie, which is past the records.
        tail.setAllocatedBytes(end - RecordLayout.EMPTY_RECORD_BYTES);
        Segment last = new Replay(records, clock).run(progress);
        if (last != tail || tail.end() != end) {
            throw DamageErrors.refusal(disk.describe(last.name()), last.end(), "no valid record is there");
        }
        records.log().endWith(tail);
    }

    /** Under the lock. */
    boolean isSpoiled() {
        return spoiled;
    }

    /** Under the write lock. If the step fails it may be half done, so no reader gets to see the index again. */
    void change(CleaningFollower.Step step) throws IOException {
        if (spoiled) {
            throw new LostTrackException("the view is out of use");
        }
        spoiled = true;
        step.run();
        spoiled = false;
    }

    private void locked(CleaningFollower.Step step) throws IOException {
        lock.lockWrite();
        try {
            change(step);
        } finally {
            lock.unlockWrite();
        }
    }

    /** Catches up with the log, and lets go of the segments that the newest manifest lacks. For one thread. */
    void followOwner() throws IOException {
        Manifest newest = manifests.read();
        locked(() -> {
            tail.catchUp();
            if (newest.storeId() != manifest.storeId()
                    || newest.forced() < manifest.forced()
                    || newest.forced() > records.log().end()
                    || StoreClock.isFarAhead(manifest.timeMillis(), newest.timeMillis())) {
                throw new LostTrackException("the store has been replaced, or its time set back");
            }
        });
        if (!newest.table().equals(manifest.table())) {
            cleanings.follow(newest);
        }
        manifest = newest;
    }

    /** Once no access is open, and none can be opened. */
    @Override
    public void close() throws IOException {
        try (manifests;
                records) {
            records.log().segments().forEach(Segment::release);
        }
    }
}
