package dev.tapekv.internal.store.recovery;

import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.index.IndexCheckpoint;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.DamageErrors;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.SegmentReclaimer;
import dev.tapekv.internal.store.space.SpareSegment;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings a store from whatever a crash left to a state that is whole and durable. The manifest's forced position tells a
 * torn tail, which is erased, from damage, which is refused before anything has been changed.
 */
public final class Recovery {
    private final Disk disk;
    private final Manifest manifest;
    private final StoreClock clock;
    private final StoreOptions options;
    /** Every mapping that is open, in log order. */
    private final List<Segment> chain = new ArrayList<>();

    private @Nullable LiveRecords records;

    private Recovery(Disk disk, Manifest manifest, StoreClock clock, StoreOptions options) {
        this.disk = disk;
        this.manifest = manifest;
        this.clock = clock;
        this.options = options;
    }

    public static LiveRecords run(Disk disk, Manifest manifest, StoreClock clock, StoreOptions options)
            throws IOException {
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

    private LiveRecords run() throws IOException {
        openChain();
        LiveRecords loaded = IndexCheckpoint.load(disk, manifest, chain);
        int offset = loaded == null ? Segment.HEADER_BYTES : loaded.log().tail().end();
        LiveRecords keys = loaded != null ? loaded : new LiveRecords(disk, new Log(chain.get(0)), manifest.hash());
        records = keys;
        replay(keys, offset);

        Log log = keys.log();
        if (log.end() < manifest.forced()) {
            throw DamageErrors.refusal(
                    disk.describe(log.tail().name()), log.tail().end(), "no valid record is there");
        }
        makeManifestDurable();
        deleteStrays(log);
        eraseAfterEnd(log);
        makeDurable(log);
        return keys;
    }

    private void openChain() throws IOException {
        Set<String> names = new HashSet<>(disk.list());
        for (long start = manifest.head(); ; ) {
            String name = Segment.name(start);
            Segment segment = names.contains(name) ? Segment.open(disk, manifest.storeId(), start) : null;
            if (segment == null) {
                if (start < manifest.forced()) {
                    throw DamageErrors.refusal(
                            disk.describe(name), 0, names.contains(name) ? "bad header" : "it is missing");
                }
                break;
            }
            chain.add(segment);
            start = segment.nextStart();
        }
        if (chain.isEmpty()) {
            try (DiskFile file = disk.create(Segment.name(manifest.head()))) {
                chain.add(Segment.begin(file, manifest.storeId(), manifest.head(), options.smallSegmentBytes(), 0));
            }
        }
    }

    private void replay(LiveRecords keys, int offset) {
        List<Segment> pending = chain.subList(keys.log().segmentCount() - 1, chain.size());
        long totalBytes =
                pending.stream().mapToLong(segment -> segment.allocatedBytes()).sum();
        long[] doneBytes = {0};
        new Replay(keys, clock, chain).run(offset, segment -> {
            doneBytes[0] += segment.allocatedBytes();
            options.progress().replayed(doneBytes[0], totalBytes);
        });
    }

    /**
     * A killed process may have left the newer slot in the page cache alone. It is written first, so that one slot is
     * always whole; then the other, so that neither asks for a segment that is about to be deleted.
     */
    private void makeManifestDurable() throws IOException {
        ManifestFile.write(disk, manifest);
        if (disk.list().stream()
                .anyMatch(name -> Segment.isSegmentName(name) && Segment.startOf(name) < manifest.head())) {
            ManifestFile.write(disk, manifest.again());
        }
    }

    /** Segments before the head are compacted; those past the tail must not come back behind a later seal. */
    private void deleteStrays(Log log) throws IOException {
        while (chain.size() > log.segmentCount()) {
            chain.remove(chain.size() - 1).release();
        }
        for (String name : disk.list()) {
            if (Segment.isSegmentName(name)
                    && (Segment.startOf(name) < log.head()
                            || Segment.startOf(name) > log.tail().start())) {
                disk.delete(name);
            }
        }
        disk.delete(IndexCheckpoint.NAME);
        disk.delete(SpareSegment.NAME);
    }

    /** Whole records may lie behind a torn one, and new records could grow to meet them. */
    private void eraseAfterEnd(Log log) throws IOException {
        Segment old = chain.remove(chain.size() - 1);
        old.release(); // Windows does not truncate a mapped file.
        try (DiskFile file = disk.open(old.name())) {
            file.truncate(old.trimmedBytes());
            file.writeZeros(old.end(), old.trimmedBytes(), EMPTY_RECORD_BYTES);
            Segment tail = Segment.forAppending(file, old.start(), old.capacity(), old.end());
            tail.setEarliestExpiry(old.earliestExpiry());
            chain.add(tail);
            log.replaceTail(tail);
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
            if (segment.nextStart() <= manifest.forced()) {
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
