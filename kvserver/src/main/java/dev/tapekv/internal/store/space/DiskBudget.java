package dev.tapekv.internal.store.space;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Shares out the disk. Puts stop first, leaving a reserve for deletes; deletes leave one for compaction, enough to move
 * the largest segment. So a full store can always be emptied. Guarded by the store's lock, except where noted.
 */
public final class DiskBudget {
    public enum Purpose {
        PUT,
        DELETE,
        COMPACTION
    }

    /** About what can be written between two manifests. */
    private static final long PLENTY_BYTES = 1L << 30;

    private static final long MAX_HEADROOM_BYTES = 256 << 20;
    /** A leader refuses puts that much early. */
    private static final long REPLICA_HEADROOM_BYTES = 16 << 20;

    private final SpareSegment spare;
    private final CheckpointFiles checkpoints;

    private final Disk disk;
    private final LiveRecords records;
    private final ReserveFile reserveFile;
    private final long maxBytes;
    private final long headroomBytes;
    private final int smallSegmentBytes;
    private final AtomicLong segmentBytes = new AtomicLong();
    /** Segments that have left the log, and wait to be deleted. */
    private final AtomicLong retiredBytes = new AtomicLong();

    /** What the cleaner's pass has gone past or has yet to use: as good as free, since the reserve covers the rest. */
    private long cleanedBytes;

    private int largestSegmentBytes;
    /** As of the last {@link #measure}. */
    private long usableBytes;

    private long roomBytes;
    private boolean refusingPuts;

    public DiskBudget(Disk disk, LiveRecords records, StoreOptions options) throws IOException {
        this.disk = disk;
        this.records = records;
        this.reserveFile = new ReserveFile(disk, options.warnings());
        this.spare = new SpareSegment(disk, options.warnings());
        this.checkpoints = new CheckpointFiles(disk, options.warnings());
        this.maxBytes = options.maxDiskBytes();
        long replicaBytes = options.isReplica() ? Math.min(REPLICA_HEADROOM_BYTES, maxBytes / 4) : 0;
        this.headroomBytes = options.evictsWhenFull() ? Math.min(maxBytes / 8, MAX_HEADROOM_BYTES) + replicaBytes : 0;
        this.smallSegmentBytes = options.smallSegmentBytes();
        records.log().segments().forEach(segment -> segmentBytes.addAndGet(segment.allocatedBytes()));
        findLargestSegment();
        measure();
    }

    public SpareSegment spare() {
        return spare;
    }

    public CheckpointFiles checkpoints() {
        return checkpoints;
    }

    public int smallSegmentBytes() {
        return smallSegmentBytes;
    }

    public int nextSegmentBytes() {
        return Segment.capacityFor(records.liveBytes(), smallSegmentBytes);
    }

    /** Any thread. */
    public long folderBytes() {
        long manifestBytes = ManifestFile.bytesFor(records.log().segmentCount());
        return segmentBytes.get()
                + reserveFile.bytes()
                + spare.bytes()
                + checkpoints.bytes()
                + disk.overheadBytes()
                + manifestBytes;
    }

    /** Any thread. */
    public void allocated(long bytes) {
        segmentBytes.addAndGet(bytes);
    }

    public void cleanedSoFar(long bytes) {
        cleanedBytes = bytes;
    }

    public void retired(Segment segment) {
        retiredBytes.addAndGet(segment.trimmedBytes());
        if (segment.capacity() >= largestSegmentBytes && segment.capacity() > nextSegmentBytes()) {
            findLargestSegment();
        }
    }

    /** Any thread. */
    void deleted(Segment retired) {
        retiredBytes.addAndGet(-retired.trimmedBytes());
        segmentBytes.addAndGet(-retired.allocatedBytes());
    }

    /** Any thread; a stale figure will do. */
    public boolean hasMuchRetired() {
        return retiredBytes.get() > records.liveBytes() / 16 + 4L * smallSegmentBytes;
    }

    public void added(Segment segment) {
        largestSegmentBytes = Math.max(largestSegmentBytes, segment.capacity());
    }

    private void findLargestSegment() {
        largestSegmentBytes = 0;
        records.log().segments().forEach(this::added);
    }

    /** Asks the file system. */
    public void measure() {
        Segment tail = records.log().tail();
        long zeroedAhead = (long) tail.allocatedBytes() - tail.end();
        usableBytes = disk.usableBytes() + zeroedAhead;
        roomBytes = Math.min(usableBytes, maxBytes - folderBytes() + zeroedAhead);
    }

    /** The room there will be once compaction's work so far has paid off. */
    private long prospectiveBytes() {
        return roomBytes + retiredBytes.get() + cleanedBytes;
    }

    private long compactionReserve(int recordBytes) {
        return Math.max(Math.max(largestSegmentBytes, nextSegmentBytes()), recordBytes) + smallSegmentBytes / 2L;
    }

    private long deleteReserve() {
        return records.liveBytes() / 32 + smallSegmentBytes;
    }

    private long putRoom(int recordBytes) {
        // Some addresses are kept back, since the free ones are not all side by side.
        long unaddressed = Log.ADDRESSED_BYTES / 16 * 15 - records.log().spannedBytes();
        return Math.min(prospectiveBytes(), unaddressed) - compactionReserve(recordBytes) - deleteReserve();
    }

    /** How many bytes may be appended for this purpose, starting with a record of {@code recordBytes}. */
    long allowance(Purpose purpose, int recordBytes) {
        measure();
        if (checkpoints.bytes() > 0
                && putRoom(recordBytes) < recordBytes + checkpoints.bytes() / 2
                && checkpoints.drop()) {
            measure();
        }
        if (purpose == Purpose.PUT) {
            long allowed = Math.min(putRoom(recordBytes), roomBytes - deleteReserve() / 2);
            refusingPuts = allowed < recordBytes;
            return allowed;
        }
        if (prospectiveBytes() < compactionReserve(0) - smallSegmentBytes / 4) {
            // We never go this low ourselves: another program took the space, or the limit was lowered.
            if (usableBytes < compactionReserve(0) && dropReserveFile()) {
                measure();
            }
            // Worth a try in any case: blocks that a file system keeps for root are not counted as usable.
            return Math.max(usableBytes, recordBytes);
        }
        boolean compactionCanHelp = records.deadBytes() > 2L * recordBytes + smallSegmentBytes / 8;
        if (purpose == Purpose.DELETE && compactionCanHelp) {
            return Math.min(roomBytes, prospectiveBytes() - compactionReserve(0));
        }
        return roomBytes;
    }

    /** Whether puts may take so many bytes in all, in records of this size. */
    boolean admitsPuts(long bytes, int recordBytes) {
        refusingPuts = allowance(Purpose.PUT, recordBytes) < bytes;
        return !refusingPuts;
    }

    public boolean hasRoomToClean(int survivorBytes) {
        return allowance(Purpose.COMPACTION, survivorBytes) >= survivorBytes;
    }

    /** As of the last {@link #measure}. */
    public long roomBytes() {
        return roomBytes;
    }

    boolean dropReserveFile() {
        return checkpoints.drop() || reserveFile.drop();
    }

    DiskFullException full() {
        String cause = roomBytes < usableBytes
                ? "the store has reached its limit of " + maxBytes + " bytes (--max-disk)"
                : "the disk is full, but for a reserve for deletes and compaction";
        return new DiskFullException(cause + "; delete keys or make room, and writes resume");
    }

    public boolean isRefusingPuts() {
        return refusingPuts;
    }

    /** Called now and then, so that the flag clears even if no put comes to try. */
    public void reconsider() {
        measure();
        refusingPuts &= putRoom(0) < smallSegmentBytes / 4;
    }

    /** What puts may still take; negative when deletes are into their reserve. */
    public long putRoom() {
        return refusingPuts ? Math.min(0, putRoom(0)) : putRoom(0);
    }

    /** The room for puts that a cache keeps by evicting. None if it is the disk that is short: that is another's doing. */
    public long headroomBytes() {
        return roomBytes < usableBytes ? headroomBytes : 0;
    }

    /** Whether writes are about to be refused although compaction could make room. */
    public boolean isOutrun() {
        boolean deletesSqueezed = putRoom(0) < -deleteReserve() / 2 && records.deadBytes() > smallSegmentBytes / 8;
        return deletesSqueezed
                || (headroomBytes() > 0 && putRoom(0) < headroomBytes() / 4)
                || (roomBytes < deleteReserve() + headroomBytes() / 2 && retiredBytes.get() + cleanedBytes > 0);
    }

    /** Any thread. */
    public boolean hasRetired() {
        return retiredBytes.get() > 0;
    }

    /** Whether so many bytes and a survivor would leave less than puts must, unless retired segments are deleted first. */
    public boolean isTightFor(long bytes) {
        return roomBytes - bytes - nextSegmentBytes() < deleteReserve();
    }

    /** The file system itself, whatever the store's limit. */
    boolean isDiskNearlyFull() {
        return usableBytes < 4L * smallSegmentBytes;
    }

    public boolean isPlentiful() {
        return putRoom() > PLENTY_BYTES;
    }

    public void wantSpare(boolean wanted) {
        spare.want(wanted && isPlentiful() ? nextSegmentBytes() : 0);
    }

    public boolean hasRoomFor(long bytes) {
        measure();
        return roomBytes >= bytes;
    }

    /** The size that the reserve file should grow to now, or 0. */
    public long reserveFileWanted() {
        long wanted = Math.min(
                2L * smallSegmentBytes, Long.highestOneBit(records.log().recordBytes()));
        boolean worthIt = wanted > reserveFile.bytes() && wanted >= smallSegmentBytes / 64;
        return worthIt && putRoom() > 2 * wanted ? wanted : 0;
    }

    /** Without the lock. */
    public void growReserveFile(long bytes) {
        reserveFile.grow(bytes);
    }
}
