package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import java.nio.ByteBuffer;

/**
 * The first bytes of a segment's file. Little-endian:
 *
 * <pre>
 * [magic:8][format:4][capacity:4][storeId:8][start:8][link:4][crc:4]
 * </pre>
 *
 * @param link in granules: of a written segment, how many were skipped before it; of a survivor, its place
 */
public record SegmentHeader(int format, int capacity, long storeId, long start, int link) {
    public static final int BYTES = 40;

    private static final long MAGIC = 0x4C_56_4B_45_50_41_54L; // "TAPEKVL\0"

    /** For the segment after one whose {@link Segment#nextStart} is {@code follows}. */
    public static SegmentHeader written(long storeId, long start, int capacity, long follows) {
        return new SegmentHeader(Manifest.FORMAT, capacity, storeId, start, granules(start - follows));
    }

    public static SegmentHeader survivor(long storeId, long start, int capacity, long place) {
        return new SegmentHeader(Manifest.FORMAT, capacity, storeId, start, granules(place));
    }

    private static int granules(long bytes) {
        return (int) (bytes >>> Segment.GRANULE_SHIFT);
    }

    /** The fields as they stand. Ask {@link #isWhole} before trusting them. */
    public static SegmentHeader decode(ByteBuffer bytes) {
        return new SegmentHeader(
                bytes.getInt(8), bytes.getInt(12), bytes.getLong(16), bytes.getLong(24), bytes.getInt(32));
    }

    public static boolean isWhole(ByteBuffer bytes) {
        SegmentHeader header = decode(bytes);
        return header.format >= 1
                && header.format <= Manifest.FORMAT
                && header.hasSaneCapacity()
                && bytes.slice(0, BYTES).equals(header.encode());
    }

    public ByteBuffer encode() {
        ByteBuffer bytes = Bytes.buffer(BYTES).putLong(MAGIC).putInt(format).putInt(capacity);
        bytes.putLong(storeId).putLong(start).putInt(link);
        return bytes.putInt(Bytes.crc(bytes, bytes.position())).flip();
    }

    public boolean hasSaneCapacity() {
        return capacity >= BYTES + RecordLayout.EMPTY_RECORD_BYTES && capacity <= Segment.MAX_CAPACITY;
    }

    /** Of a written segment: the {@link Segment#nextStart} of the one before it. */
    public long follows() {
        return start - linkBytes();
    }

    /** See {@link Segment#place}. */
    public long place() {
        return Segment.isSurvivorAt(start) ? linkBytes() : start;
    }

    private long linkBytes() {
        return Integer.toUnsignedLong(link) << Segment.GRANULE_SHIFT;
    }
}
