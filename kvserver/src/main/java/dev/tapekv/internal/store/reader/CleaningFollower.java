package dev.tapekv.internal.store.reader;

import static dev.tapekv.internal.store.index.HashIndex.NONE;
import static java.util.stream.Collectors.toSet;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.index.RecordBatch;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.GroupEnd;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentFiles;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Does to a reader's index what the owner's cleaner has done since the last manifest, so that the deleted segments can be
 * unmapped. No answer depends on it: until then their mappings hold the same records.
 */
final class CleaningFollower {
    private static final int STEP_BYTES = 64 << 10;

    /** Runs a step under the write lock, unless the view is out of use. */
    interface Steps {
        void run(Step step) throws IOException;
    }

    interface Step {
        void run() throws IOException;
    }

    private interface Visitor {
        void visit(Entry entry, long hash);
    }

    private final Disk disk;
    private final LiveRecords records;
    private final Log log;
    private final Steps steps;
    private final RecordBatch batch;
    private final Entry original = new Entry();

    private final List<Segment> leaving = new ArrayList<>();
    private final List<Row> arriving = new ArrayList<>();

    private int offset;

    CleaningFollower(Disk disk, LiveRecords records, Steps steps) {
        this.disk = disk;
        this.records = records;
        this.log = records.log();
        this.steps = steps;
        batch = new RecordBatch(records);
    }

    /** The index must have all that was written before this manifest. */
    void follow(Manifest manifest) throws IOException {
        steps.run(() -> compare(manifest));
        List<Segment> survivors = new ArrayList<>();
        // All at once, before the owner cleans one of them in turn.
        for (Row row : arriving) {
            survivors.add(enter(SegmentFiles.openListed(disk, manifest, row)));
        }
        for (Segment survivor : survivors) {
            walk(survivor, this::pointAtCopy);
        }
        for (Segment segment : leaving) {
            walk(segment, (entry, hash) -> unlink(entry, hash, manifest.timeMillis()));
            steps.run(() -> retire(segment));
            segment.release();
        }
        leaving.clear();
        arriving.clear();
    }

    private void compare(Manifest manifest) {
        List<Row> rows = manifest.table().rows();
        Set<Long> listed = rows.stream().map(Row::start).collect(toSet());
        Set<Long> known = log.segments().stream().map(Segment::start).collect(toSet());
        for (Segment segment : log.segments()) {
            boolean isNewer = !segment.isSurvivor()
                    && segment.start() > manifest.table().last().start();
            if (!listed.contains(segment.start()) && !isNewer) {
                leaving.add(segment);
            }
        }
        rows.stream()
                .filter(row -> Segment.isSurvivorAt(row.start()) && !known.contains(row.start()))
                .forEach(arriving::add);
    }

    private Segment enter(Segment survivor) throws IOException {
        survivor.setEnd(survivor.allocatedBytes() - RecordLayout.EMPTY_RECORD_BYTES);
        survivor.markSealed();
        try {
            steps.run(() -> {
                log.makeRoomFor(survivor);
                log.addSurvivor(survivor);
            });
            return survivor;
        } catch (IOException | RuntimeException e) {
            survivor.release();
            throw e;
        }
    }

    /** Ends at the seal, or at damage; or early, if nothing is left that the visitor could change. */
    private void walk(Segment segment, Visitor visitor) throws IOException {
        for (offset = Segment.HEADER_BYTES; offset > 0; ) {
            steps.run(() -> {
                for (int limit = offset + STEP_BYTES; offset > 0 && offset < limit; ) {
                    passBatch(segment, visitor);
                }
            });
        }
    }

    private void passBatch(Segment segment, Visitor visitor) {
        batch.clear();
        boolean more = !leaving.contains(segment) || segment.usage().liveRecords() > 0;
        for (int limit = offset + STEP_BYTES; more && !batch.isFull() && offset < limit; ) {
            Entry entry = batch.spare();
            more = entry.load(segment, segment.start() + offset) && entry.kind() != RecordLayout.SEAL;
            if (more) {
                offset += entry.recordBytes();
                batch.keep();
            }
        }
        offset = more ? offset : 0;
        if (batch.count() > 0) {
            batch.warmSlotsAndRecords();
        }
        for (int i = 0; i < batch.count(); i++) {
            visitor.visit(batch.entry(i), batch.hash(i));
        }
    }

    private void pointAtCopy(Entry copy, long hash) {
        boolean isLost = copy.kind() == RecordLayout.LOST;
        long slot = isLost
                ? records.lostSlot(hash)
                : copy.kind() == RecordLayout.PUT ? records.slotOf(copy.key(), hash) : NONE;
        if (slot == NONE) {
            return;
        }
        long position = records.positionAt(slot);
        Segment segment = log.segmentAt(position);
        if (Segment.REPLAY_ORDER.compare(segment, log.segmentAt(copy.position())) < 0
                && (isLost || (original.loadKey(segment, position) && original.version() == copy.version()))) {
            records.relocate(slot, copy.position(), copy.shape());
        }
    }

    /** What the cleaner did not copy: expired keys, and the parts of deleted values. */
    private void unlink(Entry entry, long hash, long ownerMillis) {
        long slot = records.slotAt(hash, entry.position());
        if (slot != NONE && (entry.isExpiredAt(ownerMillis) || entry.space() == Spaces.PARTS)) {
            records.unlink(slot, entry.key());
        } else if (entry.position() == records.replicaPosition()) {
            records.linkReplica(LiveRecords.NOWHERE);
        }
    }

    private void retire(Segment segment) throws IOException {
        if (segment.usage().liveRecords() > 0 || segment == log.tail()) {
            throw new LostTrackException("a deleted segment has records that cannot be accounted for");
        }
        log.retire(segment, GroupEnd.ROLLED_BACK);
    }
}
