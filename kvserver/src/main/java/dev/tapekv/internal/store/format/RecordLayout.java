package dev.tapekv.internal.store.format;

import dev.tapekv.internal.Limits;

/**
 * One record of the log, little-endian, padded to a multiple of 8 bytes:
 *
 * <pre>
 * [shape:8][checksum:4][version:8][expiresAt:8, if EXPIRES][media type][key][value]
 *
 * shape, from its top bit:  [parity:6][flags:3][kind:3][mediaTypeBytes:8][keyBytes:17][valueBytes:27]
 * </pre>
 *
 * The checksum is the CRC32C of all that follows it, mixed with the shape and the record's log position. So a record is
 * valid only where it was written, and never inside somebody's value.
 */
public final class RecordLayout {
    public static final int SHAPE_OFFSET = 0;
    public static final int CHECKSUM_OFFSET = SHAPE_OFFSET + Long.BYTES;
    public static final int VERSION_OFFSET = CHECKSUM_OFFSET + Integer.BYTES;
    public static final int HEADER_BYTES = VERSION_OFFSET + Long.BYTES;
    public static final int ALIGNMENT = 8;
    /** The size of a record with no key or value, such as a seal. */
    public static final int EMPTY_RECORD_BYTES = 24;

    public static final int PUT = 1;
    public static final int DELETE = 2;
    public static final int CLEAR = 3;
    /** Ends a group. Its value lists the position ranges, as pairs of longs, that inner groups rolled back. */
    public static final int COMMIT = 4;
    /** A replica's own state. Only the latest counts. */
    public static final int REPLICA = 5;
    /** Stands in for a damaged record that compaction met. Its value is the lost key's hash. */
    public static final int LOST = 6;
    /** Ends a segment: the log goes on in the next. */
    public static final int SEAL = 7;

    public static final long EXPIRES = 1L << 55;
    /** Counts only if a commit follows, before any record that is not grouped or that starts a group. */
    public static final long GROUPED = 1L << 56;

    public static final long STARTS_GROUP = 1L << 57;

    private static final int KEY_SHIFT = 27;
    private static final int MEDIA_TYPE_SHIFT = 44;
    private static final int KIND_SHIFT = 52;
    private static final int PARITY_SHIFT = 58;
    private static final long FIELDS = (1L << PARITY_SHIFT) - 1;

    private RecordLayout() {}

    public static long shape(int kind, long flags, int mediaTypeBytes, int keyBytes, int valueBytes) {
        long fields = flags
                | (long) kind << KIND_SHIFT
                | (long) mediaTypeBytes << MEDIA_TYPE_SHIFT
                | (long) keyBytes << KEY_SHIFT
                | valueBytes;
        return fields | (parity(fields) << PARITY_SHIFT);
    }

    /** Whether the lengths can be trusted enough to go and check the checksum. Any one flipped bit shows. */
    public static boolean isPlausible(long shape) {
        return parity(shape & FIELDS) == shape >>> PARITY_SHIFT
                && kind(shape) != 0
                && keyBytes(shape) <= Limits.MAX_KEY_BYTES
                && valueBytes(shape) <= Limits.MAX_VALUE_BYTES;
    }

    /** The exclusive or of all 6-bit groups. */
    private static long parity(long fields) {
        long half = (fields ^ (fields >>> 30)) & 0x3FFF_FFFF;
        long folded = half ^ (half >>> 12) ^ (half >>> 24);
        return (folded ^ (folded >>> 6)) & 63;
    }

    public static int checksum(long crc, long shape, long position) {
        return (int) crc ^ (int) (((shape + position * 0x9E37_79B9_7F4A_7C15L) * 0xD6E8_FEB8_6659_FD93L) >>> 32);
    }

    public static int kind(long shape) {
        return (int) (shape >>> KIND_SHIFT) & 7;
    }

    public static boolean has(long shape, long flag) {
        return (shape & flag) != 0;
    }

    public static int mediaTypeBytes(long shape) {
        return (int) (shape >>> MEDIA_TYPE_SHIFT) & 0xFF;
    }

    public static int keyBytes(long shape) {
        return (int) (shape >>> KEY_SHIFT) & 0x1_FFFF;
    }

    public static int valueBytes(long shape) {
        return (int) shape & 0x7FF_FFFF;
    }

    public static int mediaTypeOffset(long shape) {
        return has(shape, EXPIRES) ? HEADER_BYTES + Long.BYTES : HEADER_BYTES;
    }

    public static int keyOffset(long shape) {
        return mediaTypeOffset(shape) + mediaTypeBytes(shape);
    }

    public static int valueOffset(long shape) {
        return keyOffset(shape) + keyBytes(shape);
    }

    /** Padding included. */
    public static int recordBytes(long shape) {
        return (valueOffset(shape) + valueBytes(shape) + ALIGNMENT - 1) & -ALIGNMENT;
    }
}
