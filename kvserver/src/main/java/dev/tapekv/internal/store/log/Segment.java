package dev.tapekv.internal.store.log;

import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One mapped file of the log, named after the log position of its first byte: a {@link SegmentHeader}, records and a seal.
 * Writers append to <em>written</em> segments, and the cleaner fills <em>survivors</em>, whose positions are a range apart.
 * The mapping may be used under the store's lock while the segment is in the log, and otherwise only under a pin.
 */
public final class Segment {
    public static final int HEADER_BYTES = SegmentHeader.BYTES;
    public static final long FIRST_SURVIVOR_START = 1L << 62;
    /** What {@link #saveState} writes. */
    public static final int STATE_BYTES = 20 + SegmentUsage.STATE_BYTES;

    public static final Comparator<Segment> REPLAY_ORDER =
            Comparator.comparingLong(Segment::place).thenComparingLong(Segment::start);

    private static final int CACHE_LINE_BYTES = 64;
    static final int GRANULE_SHIFT = 22;
    /** Segments start at multiples of this, so that a table finds the segment of a position in one step. */
    public static final int GRANULE_BYTES = 1 << GRANULE_SHIFT;

    public static final int MAX_CAPACITY = 128 << 20;
    /** The most zeros that are written ahead of the records at a time. */
    public static final int MAX_STEP_BYTES = 256 << 10;

    private static final int MAX_USUAL_CAPACITY = 32 << 20;
    private static final Pattern NAME = Pattern.compile("[0-7][0-9a-f]{15}\\.tape");

    private final long start;
    private final int capacity;
    private final ByteBuffer bytes;
    private final SegmentUsage usage = new SegmentUsage();
    private final long place;
    private final long filteredAt;
    /** Guarded by the store's lock. */
    private int clearedSpaces;

    private volatile @Nullable GroupEnd groupEnd;
    private volatile boolean sealed;
    private boolean restored;
    private volatile long retiredBy;
    /** The offset after the last record, not counting the seal. Guarded by the store's lock. */
    private int end;
    /** No record here expires earlier. Guarded by the store's lock. */
    private long earliestExpiry = Long.MAX_VALUE;
    /** How much of the file takes disk space; the rest is a hole. */
    private volatile int allocatedBytes;
    /** The written segment that the seal leads to. It may be retired. */
    private volatile @Nullable Segment next;
    /** The cleaner met damage here, so the file is to be kept. */
    private volatile boolean damaged;

    private final Mapping mapping;
    /**
     * Appends go through a second mapping, which is dropped before a sealed segment is forced. To write back a page that
     * is mapped writable, the kernel interrupts every CPU that the process runs on; an unmap does that once for all.
     */
    private @Nullable Mapping appendMapping;

    private ByteBuffer appendBytes;
    private final AtomicInteger holders = new AtomicInteger(1);

    public Segment(Row row, int capacity, Mapping mapping, int allocatedBytes) {
        this.start = row.start();
        this.place = row.place();
        this.filteredAt = row.filteredAt();
        this.clearedSpaces = row.clearedSpaces();
        this.groupEnd = row.groupEnd();
        this.capacity = capacity;
        this.mapping = mapping;
        this.bytes = mapping.buffer();
        this.appendBytes = bytes;
        this.allocatedBytes = allocatedBytes;
        this.end = allocatedBytes;
    }

    /** Maps a file as far as it goes. Its end is yet to be found. */
    public static Segment forReading(DiskFile file, Row row, int capacity) throws IOException {
        int size = (int) Math.min(file.size(), capacity);
        return new Segment(row, capacity, file.map(size), size);
    }

    /** Small stores get small segments, to free space soon; large ones large, to need few mappings. */
    public static int capacityFor(long liveBytes, int minBytes) {
        return (int) Math.max(minBytes, Math.min(Long.highestOneBit(liveBytes / 16), MAX_USUAL_CAPACITY));
    }

    /**
     * Makes an empty segment of a file that has {@code zeroedBytes} of zeros, which may be none. A file that no seal leads to
     * is not part of the log, so one left by a failure here does no harm.
     */
    public static Segment begin(DiskFile file, SegmentHeader header, int zeroedBytes) throws IOException {
        ByteBuffer first = Bytes.buffer(HEADER_BYTES + RecordLayout.EMPTY_RECORD_BYTES);
        file.write(0, first.put(header.encode()).rewind());
        Segment segment = forAppending(file, Row.written(header.start()), header.capacity(), HEADER_BYTES);
        segment.allocatedBytes = Math.max(segment.trimmedBytes(), zeroedBytes);
        return segment;
    }

    /** Maps a file whose records stop at {@code end}, to take more. */
    public static Segment forAppending(DiskFile file, Row row, int capacity, int end) throws IOException {
        int allocatedBytes = end + RecordLayout.EMPTY_RECORD_BYTES;
        int mappedBytes = Math.max(capacity, allocatedBytes);
        Segment segment = new Segment(row, capacity, file.map(mappedBytes), allocatedBytes);
        segment.end = end;
        try {
            segment.appendMapping = file.map(mappedBytes);
            segment.appendBytes = segment.appendMapping.buffer();
        } catch (IOException e) {
            segment.release();
            throw e;
        }
        return segment;
    }

    public static boolean isSurvivorAt(long position) {
        return position >= FIRST_SURVIVOR_START;
    }

    public static boolean canStartAt(long position) {
        return position >= 0 && position % GRANULE_BYTES == 0 && position < Long.MAX_VALUE - 2 * Log.ADDRESSED_BYTES;
    }

    public static String name(long start) {
        return HexFormat.of().toHexDigits(start) + ".tape";
    }

    public static boolean isSegmentName(String name) {
        return NAME.matcher(name).matches();
    }

    public static long startOf(String name) {
        return HexFormat.fromHexDigitsToLong(name, 0, 16);
    }

    public long start() {
        return start;
    }

    public boolean isSurvivor() {
        return isSurvivorAt(start);
    }

    /** The start of the newest written segment that its records can have come from, after which it is replayed. */
    public long place() {
        return place;
    }

    /** It holds no put that a record in a written segment before this position had replaced. */
    public long filteredAt() {
        return filteredAt;
    }

    /** Whether a later clear has done away with its records of this space. */
    public boolean isCleared(int space) {
        return (clearedSpaces >>> space & 1) != 0;
    }

    public int clearedSpaces() {
        return clearedSpaces;
    }

    public void setClearedSpaces(int spaces) {
        clearedSpaces = spaces;
    }

    /** Null unless the written segment after it is gone. Then it tells how the group ended that was open at the seal. */
    public @Nullable GroupEnd groupEnd() {
        return groupEnd;
    }

    void setGroupEnd(GroupEnd end) {
        groupEnd = end;
    }

    public Row row() {
        return new Row(start, place, filteredAt, clearedSpaces, groupEnd);
    }

    public SegmentUsage usage() {
        return usage;
    }

    public boolean isSealed() {
        return sealed;
    }

    public void markSealed() {
        sealed = true;
    }

    public boolean isRetired() {
        return retiredBy > 0;
    }

    /** The {@linkplain Log#cleanings pass} that took it out of the log. */
    public long retiredBy() {
        return retiredBy;
    }

    void markRetired(long cleaning) {
        retiredBy = cleaning;
    }

    /** Writes what a replay up to now would find out. The first four bytes are the end. */
    public void saveState(ByteBuffer target) {
        target.putInt(end).putInt(sealed ? 1 : 0).putInt(clearedSpaces).putLong(earliestExpiry);
        usage.save(target);
    }

    /** {@link #isCleared} as it was when a state was saved. */
    public static boolean isClearedIn(ByteBuffer state, int space) {
        return (state.getInt(2 * Integer.BYTES) >>> space & 1) != 0;
    }

    /** Afterwards a replay passes over the records that there were when the state was saved. */
    public void restoreState(ByteBuffer source) {
        restoreEnd(source.getInt(), source.getInt() != 0);
        clearedSpaces |= source.getInt();
        earliestExpiry = source.getLong();
        usage.restore(source);
    }

    /** Learns what a replay has found out through another mapping of the same file. */
    public void takeOver(Segment other) {
        earliestExpiry = other.earliestExpiry;
        usage.copyNotes(other.usage);
        usage.setLive(other.usage.copyLive());
    }

    public void restoreEnd(int savedEnd, boolean wasSealed) {
        end = savedEnd;
        sealed = wasSealed;
        restored = true;
    }

    public boolean isRestored() {
        return restored;
    }

    public int capacity() {
        return capacity;
    }

    public ByteBuffer bytes() {
        return bytes;
    }

    public int end() {
        return end;
    }

    public long earliestExpiry() {
        return earliestExpiry;
    }

    public int allocatedBytes() {
        return allocatedBytes;
    }

    public @Nullable Segment next() {
        return next;
    }

    public boolean isDamaged() {
        return damaged;
    }

    public void setEnd(int end) {
        this.end = end;
    }

    public void setEarliestExpiry(long earliestExpiry) {
        this.earliestExpiry = earliestExpiry;
    }

    public void noteExpiry(long expiresAtMillis) {
        earliestExpiry = Math.min(earliestExpiry, expiresAtMillis);
    }

    public void setAllocatedBytes(int allocatedBytes) {
        this.allocatedBytes = allocatedBytes;
    }

    public void setNext(@Nullable Segment next) {
        this.next = next;
    }

    public void markDamaged() {
        damaged = true;
    }

    public String name() {
        return name(start);
    }

    public long nextStart() {
        return start + spannedBytes();
    }

    long spannedBytes() {
        return Bytes.roundUp(capacity, GRANULE_BYTES);
    }

    public boolean holds(long position) {
        return position >= start && position < nextStart();
    }

    /** Whether the index could not tell this segment's records from those of another one. */
    public boolean sharesAddresses(long otherStart, int otherCapacity) {
        long mask = Log.ADDRESSED_BYTES - 1;
        return ((otherStart - start) & mask) < capacity || ((start - otherStart) & mask) < otherCapacity;
    }

    /** Of an address in the index that leads here. */
    public long positionOf(long address) {
        return start + (((address << 3) - start) & (Log.ADDRESSED_BYTES - 1));
    }

    public int offsetOf(long position) {
        return (int) (position - start);
    }

    public long endPosition() {
        return start + end;
    }

    public int recordBytes() {
        return end - HEADER_BYTES;
    }

    /** The file's length once its unused end is cut off. Room for a seal always follows the last record. */
    public int trimmedBytes() {
        return end + RecordLayout.EMPTY_RECORD_BYTES;
    }

    public boolean hasRoomFor(int recordBytes) {
        return trimmedBytes() + recordBytes <= capacity;
    }

    /** Asks for a record's next cache lines, which a copy would do only once it had waited for the first. */
    long touch(long position, long likelyBytes) {
        int offset = offsetOf(position);
        int last = (int) Math.min(likelyBytes - Long.BYTES, 3 * CACHE_LINE_BYTES) & -Long.BYTES;
        if (last <= 0 || offset + last >= end) {
            return 0;
        }
        return bytes.getLong(offset + Math.min(last, CACHE_LINE_BYTES))
                + bytes.getLong(offset + Math.min(last, 2 * CACHE_LINE_BYTES))
                + bytes.getLong(offset + last);
    }

    /** Copies bytes to a place this far past the end. */
    void put(int offsetPastEnd, byte[] source, int sourceOffset, int count) {
        appendBytes.put(end + offsetPastEnd, source, sourceOffset, count);
    }

    /** Moves the end past a record that has been {@linkplain #put put} there. An expiry of 0 is none. */
    void noteAppended(long shape, long version, long expiresAtMillis) {
        end += RecordLayout.recordBytes(shape);
        usage.note(shape, version);
        if (expiresAtMillis != 0) {
            noteExpiry(expiresAtMillis);
        }
    }

    /** For one thread at a time. */
    public void force(int from, long toPosition) throws IOException {
        if (sealed) {
            dropAppendMapping();
        }
        Mapping written = appendMapping != null ? appendMapping : mapping;
        // The zeros ahead too: once their blocks exist, later forces need not go through the file system's journal.
        written.force(from, (int) Math.min(toPosition - start + MAX_STEP_BYTES, allocatedBytes));
    }

    /** Call under the store's lock. */
    public void pin() {
        holders.incrementAndGet();
    }

    public boolean isPinned() {
        return holders.get() > 1;
    }

    boolean isReleased() {
        return holders.get() == 0;
    }

    /** Gives up a pin, or the log's own hold. The last to leave unmaps. */
    public void release() {
        if (holders.decrementAndGet() == 0) {
            dropAppendMapping();
            mapping.close();
        }
    }

    private void dropAppendMapping() {
        if (appendMapping != null) {
            appendMapping.close();
            appendMapping = null;
        }
    }
}
