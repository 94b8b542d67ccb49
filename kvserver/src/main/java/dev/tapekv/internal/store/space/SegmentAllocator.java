package dev.tapekv.internal.store.space;

import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;

import dev.tapekv.DiskFullException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.RecordWriter;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentHeader;
import dev.tapekv.internal.store.space.DiskBudget.Purpose;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.store.support.Warnings;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongSupplier;

/**
 * Makes room at the end of the log. Records go in through the mapping, where a full disk would be a bus error; so zeros
 * are written just ahead of them, where it is an {@link IOException}. Guarded by the store's write lock.
 */
public final class SegmentAllocator implements Closeable {

    /** Zeroing holds up a write, so it goes in short steps unless writes pour in. */
    private static final int MIN_STEP_BYTES = 16 << 10;

    private static final long POURING_NANOS_PER_BYTE = 30;
    private static final int BLOCK_BYTES = 4096;
    /** A force rewrites each dirty unit of the page cache whole, so frequent forces want small ones. */
    private static final int FORCED_PIECE_BYTES = 16 << 10;

    private final Disk disk;
    private final Log log;
    private final DiskBudget budget;
    private final long storeId;
    private final boolean syncAlways;
    private final LongSupplier nanoClock;
    private final Warnings warnings;
    private final Runnable onRolled;
    private final RecordWriter sealer = new RecordWriter();
    /** By purpose: the offset in the tail segment that records may reach without asking again. */
    private final int[] limits = new int[Purpose.values().length];

    private DiskFile file;
    private long lastStepNanos;
    private long lastStepPosition;
    private long lastRollNanos;
    /** A failed roll may leave a file that follows the tail. Recovery takes the last such one. */
    private long attemptedStart;

    public SegmentAllocator(
            Disk disk, Log log, DiskBudget budget, long storeId, StoreOptions options, Runnable onRolled)
            throws IOException {
        this.onRolled = onRolled;
        this.disk = disk;
        this.log = log;
        this.budget = budget;
        this.storeId = storeId;
        this.syncAlways = options.syncAlways();
        this.nanoClock = options.nanoClock();
        this.warnings = options.warnings();
        this.lastRollNanos = nanoClock.getAsLong();
        this.file = disk.open(log.tail().name());
    }

    /**
     * Returns the segment at whose end a record of this size can be written. Otherwise it throws {@link DiskFullException}
     * or {@link LogNotExtendedException}, and the operator has been warned of any failure behind that.
     */
    @SuppressWarnings("EnumOrdinal")
    public Segment reserve(int recordBytes, Purpose purpose) {
        if (log.tail().end() + recordBytes > limits[purpose.ordinal()]) {
            limits[purpose.ordinal()] = extend(recordBytes, purpose);
        }
        return log.tail();
    }

    /** Throws a {@link DiskFullException} unless puts may take so many bytes in all, in records of this size. */
    @SuppressWarnings("EnumOrdinal")
    public void checkRoomForPuts(int bytes, int recordBytes) {
        reserve(recordBytes, Purpose.PUT); // Which tells a folder that has gone from one that is full.
        if (log.tail().end() + bytes > limits[Purpose.PUT.ordinal()] && !budget.admitsPuts(bytes, recordBytes)) {
            throw budget.full();
        }
    }

    private int extend(int recordBytes, Purpose purpose) {
        long allowance = budget.allowance(purpose, recordBytes);
        try {
            if (allowance < recordBytes) {
                if (disk.usableBytes() == 0) {
                    disk.open(log.tail().name()).close(); // A folder that has gone has no usable bytes either.
                }
                throw budget.full();
            }
            if (!log.tail().hasRoomFor(recordBytes)) {
                roll(recordBytes);
            }
            Segment tail = log.tail();
            int needed = tail.trimmedBytes() + recordBytes;
            if (budget.isDiskNearlyFull()) {
                // A write through the mapping claims blocks for a whole unit of the page cache, up to a huge page.
                long unitEnd = Bytes.roundUp(needed, budget.smallSegmentBytes() / 2);
                zeroUpTo(tail, (int) Math.max(tail.allocatedBytes(), Math.min(unitEnd, tail.capacity())));
            } else if (needed > tail.allocatedBytes()) {
                int stepBytes = Math.min(nextStepBytes(), budget.smallSegmentBytes() / 16);
                // Close to the limit, take no more than is needed.
                long ahead = Bytes.roundUp(needed, allowance - recordBytes > stepBytes ? stepBytes : 1);
                zeroUpTo(tail, (int) Math.min(ahead, tail.capacity()));
            }
            return (int) Math.min(tail.allocatedBytes() - EMPTY_RECORD_BYTES, tail.end() + allowance);
        } catch (IOException e) {
            if (purpose != Purpose.PUT && DiskErrors.meansFull(e, disk) && budget.dropReserveFile()) {
                return extend(recordBytes, purpose);
            }
            throw refusal(e);
        }
    }

    private TapeKvException refusal(IOException e) {
        warnings.warn("the log cannot grow, so writes are refused and compaction waits", e);
        if (!DiskErrors.meansFull(e, disk)) {
            return new LogNotExtendedException(e);
        }
        DiskFullException full =
                new DiskFullException("the disk takes no more (" + e.getMessage() + "); make room, and writes resume");
        full.addSuppressed(e);
        return full;
    }

    private int nextStepBytes() {
        long now = nanoClock.getAsLong();
        boolean pouring = now - lastStepNanos < (log.end() - lastStepPosition) * POURING_NANOS_PER_BYTE;
        lastStepNanos = now;
        lastStepPosition = log.end();
        // Each step makes the next force go through the file system's journal.
        return pouring || syncAlways ? Segment.MAX_STEP_BYTES : MIN_STEP_BYTES;
    }

    private void zeroUpTo(Segment tail, int offset) throws IOException {
        file.writeZeros(tail.allocatedBytes(), offset, syncAlways ? FORCED_PIECE_BYTES : Segment.MAX_STEP_BYTES);
        budget.allocated(offset - tail.allocatedBytes());
        tail.setAllocatedBytes(offset);
    }

    /** Seals the tail segment, so that it can be compacted. Fails as {@link #reserve} does. */
    public void roll() {
        try {
            roll(0);
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** Seals the tail segment, and starts one that can hold a record of this size. */
    private void roll(int recordBytes) throws IOException {
        Segment full = log.tail();
        long needed = Bytes.roundUp(Segment.HEADER_BYTES + recordBytes + EMPTY_RECORD_BYTES, BLOCK_BYTES);
        int wanted = (int) Math.max(needed, budget.nextSegmentBytes());
        // The spare may be from when the store was larger.
        int largest = Math.max(wanted, budget.spare().bytes());
        long start = log.freeStart(Math.max(full.nextStart(), attemptedStart), largest);
        if (start == Log.NO_START) {
            throw new DiskFullException("the store has reached the most that it can address, 1 TiB; delete keys");
        }
        attemptedStart = start;
        int spareBytes = budget.spare().take(Segment.name(start), (int) needed, largest);
        int capacity = spareBytes > 0 ? spareBytes : wanted;
        DiskFile freshFile = spareBytes > 0 ? disk.open(Segment.name(start)) : disk.create(Segment.name(start));
        Segment fresh;
        try {
            fresh = Segment.begin(
                    freshFile, SegmentHeader.written(storeId, start, capacity, full.nextStart()), spareBytes);
        } catch (IOException e) {
            freshFile.close();
            throw e;
        }
        DiskFile fullFile = file;
        file = freshFile;
        sealer.seal(full);
        log.add(fresh);
        budget.added(fresh);
        budget.allocated(fresh.allocatedBytes());
        Arrays.fill(limits, 0);
        long now = nanoClock.getAsLong();
        budget.wantSpare(!syncAlways && now - lastRollNanos < full.end() * POURING_NANOS_PER_BYTE);
        lastRollNanos = now;
        onRolled.run();
        fullFile.close();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
