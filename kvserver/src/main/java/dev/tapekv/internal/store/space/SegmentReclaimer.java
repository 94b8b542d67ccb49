package dev.tapekv.internal.store.space;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.Warnings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Gives disk space back: trims sealed segments, and deletes those that compaction has emptied. Both can take a tenth of
 * a second, so they never happen under the store's lock.
 */
public final class SegmentReclaimer {
    public static final String DAMAGED_SUFFIX = ".damaged";

    private final Disk disk;
    private final DiskBudget budget;
    private final Warnings warnings;
    private final Queue<Segment> retired = new ConcurrentLinkedQueue<>();
    /** Unmapped, and still on the disk. */
    private final List<Segment> undeleted = new ArrayList<>();

    private Segment untrimmed;

    public SegmentReclaimer(Disk disk, DiskBudget budget, Segment tail, Warnings warnings) {
        this.warnings = warnings;
        this.disk = disk;
        this.budget = budget;
        this.untrimmed = tail;
    }

    public void add(Segment segment) {
        retired.add(segment);
    }

    /** Whether writing the manifest would let more be deleted. */
    public boolean awaitsManifest(long durableCleanings) {
        return retired.stream().anyMatch(segment -> segment.retiredBy() > durableCleanings);
    }

    /** Deletes only what the manifest no longer lists: until then, a power cut could take the moved records. */
    public synchronized void tidy(long durableCleanings) {
        for (Segment next; (next = untrimmed.next()) != null; untrimmed = next) {
            if (!untrimmed.isRetired()) {
                budget.allocated(-trim(disk, untrimmed, warnings));
            }
        }
        for (Iterator<Segment> waiting = retired.iterator(); waiting.hasNext(); ) {
            Segment segment = waiting.next();
            if (segment.retiredBy() <= durableCleanings && !segment.isPinned()) {
                waiting.remove();
                segment.release();
                segment.setNext(null); // An entry that still refers to this one must not keep all later ones.
                undeleted.add(segment);
            }
        }
        undeleted.removeIf(this::remove);
        try {
            disk.releaseDeleted();
        } catch (IOException e) {
            warnings.warn("a reader that has stopped keeps the space of a deleted segment", e);
        }
    }

    private boolean remove(Segment segment) {
        try {
            if (segment.isDamaged()) {
                disk.rename(segment.name(), segment.name() + DAMAGED_SUFFIX);
            } else {
                disk.deleteShared(segment.name());
            }
            budget.deleted(segment);
            return true;
        } catch (IOException e) {
            warnings.warn("a compacted segment cannot be deleted yet", e);
            return false;
        }
    }

    /** Cuts off the unused end of a segment that takes no more records, and returns how much space that frees. */
    public static int trim(Disk disk, Segment segment, Warnings warnings) {
        try (DiskFile file = disk.open(segment.name())) {
            file.truncate(segment.trimmedBytes());
        } catch (IOException e) {
            warnings.warn("a segment keeps its unused end until it is compacted", e);
            return 0;
        }
        int freed = segment.allocatedBytes() - segment.trimmedBytes();
        segment.setAllocatedBytes(segment.trimmedBytes());
        return freed;
    }

    /** At close: lets go of the pinned ones. The next open deletes their files. */
    public synchronized void abandon() {
        retired.forEach(Segment::release);
        retired.clear();
    }
}
