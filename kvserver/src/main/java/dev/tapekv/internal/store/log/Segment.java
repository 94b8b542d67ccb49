package dev.tapekv.internal.store.log;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One mapped file of the log, named after the log position of its first byte. Records follow its header:
 *
 * <pre>
 * [magic:8][format:4][capacity:4][storeId:8][start:8][zero:4][crc:4]
 * </pre>
 *
 * The mapping may be used under the store's lock while the segment is in the log, and otherwise only under a pin.
 */
public final class Segment {
    public static final int HEADER_BYTES = 40;
    private static final int CACHE_LINE_BYTES = 64;
    /** How much of a record is asked for before its length is known. */
    private static final int TOUCHED_BYTES = 4 * CACHE_LINE_BYTES;

    static final int GRANULE_SHIFT = 22;
    /** Segments start at multiples of this, so that a table finds the segment of a position in one step. */
    public static final int GRANULE_BYTES = 1 << GRANULE_SHIFT;

    public static final int MAX_CAPACITY = 128 << 20;
    /** The most zeros that are written ahead of the records at a time. */
    public static final int MAX_STEP_BYTES = 256 << 10;

    private static final int MAX_USUAL_CAPACITY = 32 << 20;
    private static final long MAGIC = 0x4C_56_4B_45_50_41_54L; // "TAPEKVL\0"
    private static final int CAPACITY_OFFSET = 12;
    private static final Pattern NAME = Pattern.compile("[0-7][0-9a-f]{15}\\.tape");

    private final long start;
    private final int capacity;
    private final ByteBuffer bytes;
    /** The offset after the last record, not counting the seal. Guarded by the store's lock. */
    private int end;
    /** No record here expires earlier. Guarded by the store's lock. */
    private long earliestExpiry = Long.MAX_VALUE;
    /** How much of the file takes disk space; the rest is a hole. */
    private volatile int allocatedBytes;
    /** Set when this segment is sealed. */
    private volatile @Nullable Segment next;
    /** Compaction met damage here, so the file is to be kept. */
    private volatile boolean damaged;

    private final Mapping mapping;
    /**
     * Appends go through a second mapping, which is dropped before a sealed segment is forced. To write back a page that
     * is mapped writable, the kernel interrupts every CPU that the process runs on; an unmap does that once for all.
     */
    private @Nullable Mapping appendMapping;

    private ByteBuffer appendBytes;
    private final AtomicInteger holders = new AtomicInteger(1);

    public Segment(long start, int capacity, Mapping mapping, int allocatedBytes) {
        this.start = start;
        this.capacity = capacity;
        this.mapping = mapping;
        this.bytes = mapping.buffer();
        this.appendBytes = bytes;
        this.allocatedBytes = allocatedBytes;
        this.end = allocatedBytes;
    }

    /** Maps an existing file; null if its header is not that of this store's segment at {@code start}. */
    public static @Nullable Segment open(Disk disk, long storeId, long start) throws IOException {
        try (DiskFile file = disk.open(name(start))) {
            if (file.size() < HEADER_BYTES) {
                return null;
            }
            ByteBuffer found = Bytes.buffer(HEADER_BYTES);
            file.read(0, found);
            int capacity = found.getInt(CAPACITY_OFFSET);
            boolean sane = capacity >= HEADER_BYTES + RecordLayout.EMPTY_RECORD_BYTES && capacity <= MAX_CAPACITY;
            if (!sane || !found.flip().equals(header(storeId, start, capacity))) {
                return null;
            }
            int size = (int) Math.min(file.size(), capacity);
            return new Segment(start, capacity, file.map(size), size);
        }
    }

    /** Small stores get small segments, to free space soon; large ones large, to need few mappings. */
    public static int capacityFor(long liveBytes, int minBytes) {
        return (int) Math.max(minBytes, Math.min(Long.highestOneBit(liveBytes / 32), MAX_USUAL_CAPACITY));
    }

    /**
     * Makes an empty segment of a file that has {@code zeroedBytes} of zeros, which may be none. A file that no seal leads to
     * is not part of the log, so one left by a failure here does no harm.
     */
    public static Segment begin(DiskFile file, long storeId, long start, int capacity, int zeroedBytes)
            throws IOException {
        ByteBuffer header = Bytes.buffer(HEADER_BYTES + RecordLayout.EMPTY_RECORD_BYTES);
        file.write(0, header.put(header(storeId, start, capacity)).rewind());
        Segment segment = forAppending(file, start, capacity, HEADER_BYTES);
        segment.allocatedBytes = Math.max(segment.trimmedBytes(), zeroedBytes);
        return segment;
    }

    /** Maps a file whose records stop at {@code end}, to take more. */
    public static Segment forAppending(DiskFile file, long start, int capacity, int end) throws IOException {
        int allocatedBytes = end + RecordLayout.EMPTY_RECORD_BYTES;
        int mappedBytes = Math.max(capacity, allocatedBytes);
        Segment segment = new Segment(start, capacity, file.map(mappedBytes), allocatedBytes);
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

    public static ByteBuffer header(long storeId, long start, int capacity) {
        ByteBuffer header = Bytes.buffer(HEADER_BYTES).putLong(MAGIC).putInt(Manifest.FORMAT);
        header.putInt(capacity).putLong(storeId).putLong(start).putInt(0);
        return header.putInt(Bytes.crc(header, header.position())).flip();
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
        return start + Bytes.roundUp(capacity, GRANULE_BYTES);
    }

    public int offsetOf(long position) {
        return (int) (position - start);
    }

    public long endPosition() {
        return start + end;
    }

    int recordBytes() {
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
    long touch(long position) {
        int offset = offsetOf(position);
        if (offset + TOUCHED_BYTES > end) {
            return 0;
        }
        return bytes.getLong(offset + CACHE_LINE_BYTES)
                + bytes.getLong(offset + 2 * CACHE_LINE_BYTES)
                + bytes.getLong(offset + 3 * CACHE_LINE_BYTES);
    }

    /** Copies bytes to a place this far past the end. */
    void put(int offsetPastEnd, byte[] source, int sourceOffset, int count) {
        appendBytes.put(end + offsetPastEnd, source, sourceOffset, count);
    }

    /** For one thread at a time. */
    public void force(int from, long toPosition) throws IOException {
        if (next != null) {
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
