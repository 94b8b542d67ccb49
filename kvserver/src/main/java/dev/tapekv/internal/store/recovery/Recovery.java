package dev.tapekv.internal.store.recovery;

import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;
import static java.util.stream.Collectors.toSet;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.checkpoint.Checkpoint;
import dev.tapekv.internal.store.index.Format1Index;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentFiles;
import dev.tapekv.internal.store.log.SegmentHeader;
import dev.tapekv.internal.store.log.SegmentTable;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.space.SpareSegment;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings a store from whatever a crash left to a state that is whole and durable. The manifest's forced position tells a
 * torn tail, which is erased, from damage, which is refused before anything has been changed. A store of an older format is
 * upgraded here, which changes nothing but its manifest.
 */
public final class Recovery {
    private final Disk disk;
    private final Manifest manifest;
    private final StoreClock clock;
    private final StoreOptions options;
    /** Every mapping that is open, in the order of replay. */
    private final List<Segment> chain = new ArrayList<>();

    private @Nullable LiveRecords records;

    private Recovery(Disk disk, Manifest manifest, StoreClock clock, StoreOptions options) {
        this.disk = disk;
        this.manifest = manifest;
        this.clock = clock;
        this.options = options;
    }

    /** With the manifest as it is on the disk now. */
    public record Result(
            LiveRecords records,
            Manifest manifest,
            @Nullable Checkpoint checkpoint) {}

    public static Result run(Disk disk, Manifest manifest, StoreClock clock, StoreOptions options) throws IOException {
        Recovery recovery = new Recovery(disk, manifest, clock, options);
        try {
            return recovery.run();
        } catch (IOException | RuntimeException | Error e) {
            recovery.chain.forEach(Segment::release);
            if (recovery.records != null) {
                recovery.records.close();
            }
            throw e;
        }
    }

    private Result run() throws IOException {
        openSegments();
        Log log = new Log(chain, manifest.table());
        Set<String> names = Set.copyOf(disk.list());
        LiveRecords loaded = names.contains(Format1Index.NAME) ? Format1Index.load(disk, manifest, log) : null;
        LiveRecords keys = loaded != null ? loaded : new LiveRecords(disk, log, manifest.hash());
        records = keys;
        boolean hasCheckpoint = names.contains(CheckpointFiles.NAME);
        Checkpoint checkpoint = hasCheckpoint && loaded == null ? installCheckpoint(keys) : null;
        Segment last = new Replay(keys, clock).run(options.progress());
        if (last.isSurvivor() || last.endPosition() < manifest.forced()) {
            throw DamageErrors.refusal(disk.describe(last.name()), last.end(), "no valid record is there");
        }
        if (checkpoint != null) {
            checkpoint.afterReplay(keys, clock.now());
        } else if (hasCheckpoint) {
            disk.delete(CheckpointFiles.NAME); // For good, before the log can grow to where it would seem to fit.
        }
        if (manifest.format() == 1) {
            log.forgetHistoryUpTo(clock.highestVersion());
        }
        Manifest written = makeManifestDurable(log);
        deleteStrays(last);
        eraseAfterEnd(log);
        makeDurable(log);
        return new Result(keys, written, checkpoint);
    }

    /** Null if the whole log must be replayed. */
    private @Nullable Checkpoint installCheckpoint(LiveRecords keys) {
        try (Checkpoint checkpoint = Checkpoint.read(disk)) {
            return checkpoint.install(manifest, keys) ? checkpoint : null;
        } catch (IOException e) {
            options.warnings().warn("the checkpoint cannot be used, so the whole log is replayed", e);
            return null;
        }
    }

    private void openSegments() throws IOException {
        chain.addAll(SegmentFiles.open(disk, manifest));
        if (chain.isEmpty()) {
            disk.forceFolder(); // No segment may outlast the manifest, whose creator may have died before forcing it.
            long start = manifest.table().last().start();
            try (DiskFile file = disk.create(Segment.name(start))) {
                int capacity = options.smallSegmentBytes();
                chain.add(Segment.begin(file, SegmentHeader.written(manifest.storeId(), start, capacity, start), 0));
            }
        }
    }

    /**
     * A killed process may have left the newer slot in the page cache alone. It is written first, as it is, so that one slot
     * is always whole. Then both are made to say the same in the present format: neither may ask for a segment that is about
     * to be deleted, nor let an older release in once there are records that it cannot read.
     */
    private Manifest makeManifestDurable(Log log) throws IOException {
        SegmentTable old = manifest.table();
        SegmentTable table = new SegmentTable(log.historyVersion(), old.nextSurvivorStart(), old.rows());
        Manifest next = manifest.at(table, manifest.forced(), manifest.lastVersion(), manifest.timeMillis());
        ManifestFile.write(disk, manifest, next);
        if (manifest.format() == Manifest.FORMAT) {
            return next;
        }
        ManifestFile.write(disk, next.again());
        return next.again();
    }

    /** Those that are cleaned away or unfinished; and those past the tail, which must not come back behind a later seal. */
    private void deleteStrays(Segment tail) throws IOException {
        while (chain.get(chain.size() - 1) != tail) {
            chain.remove(chain.size() - 1).release();
        }
        Set<String> kept = chain.stream().map(Segment::name).collect(toSet());
        for (String name : disk.list()) {
            if (Segment.isSegmentName(name) && !kept.contains(name)) {
                disk.deleteShared(name);
            }
        }
        disk.delete(Format1Index.NAME);
        disk.delete(CheckpointFiles.UNFINISHED);
        disk.delete(SpareSegment.NAME);
    }

    /** Whole records may lie behind a torn one, and new records could grow to meet them. */
    private void eraseAfterEnd(Log log) throws IOException {
        Segment old = chain.remove(chain.size() - 1);
        old.release(); // Windows does not truncate a mapped file.
        try (DiskFile file = disk.open(old.name())) {
            file.truncate(old.trimmedBytes());
            file.writeZeros(old.end(), old.trimmedBytes(), EMPTY_RECORD_BYTES);
            Segment tail = Segment.forAppending(file, old.row(), old.capacity(), old.end());
            tail.takeOver(old);
            chain.add(tail);
            log.endWith(tail);
        }
    }

    /**
     * What lies past the forced position is written again before it is forced: after a failed force, the page cache can
     * hold data that the disk does not, and call it clean.
     */
    private void makeDurable(Log log) throws IOException {
        ByteBuffer piece = ByteBuffer.allocate(Math.min(Segment.MAX_STEP_BYTES, options.smallSegmentBytes()));
        for (Segment segment : chain) {
            if (segment != log.tail() && segment.allocatedBytes() > segment.trimmedBytes()) {
                SegmentReclaimer.trim(disk, segment, options.warnings());
            }
            if (segment.isSurvivor() || segment.nextStart() <= manifest.forced()) {
                continue;
            }
            try (DiskFile file = disk.open(segment.name())) {
                int end = segment.trimmedBytes();
                for (int at = (int) Math.max(0, manifest.forced() - segment.start());
                        at < end;
                        at += piece.capacity()) {
                    file.read(at, piece.clear().limit(Math.min(piece.capacity(), end - at)));
                    file.write(at, piece.flip());
                }
                file.force();
            }
        }
        disk.forceFolder();
    }
}
