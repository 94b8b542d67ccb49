package dev.tapekv.internal.store.format;

import dev.tapekv.internal.Limits;

/**
 * One record of the log, little-endian, padded to a multiple of 8 bytes:
 *
 * <pre>
 * [shape:8][checksum:4][version:8][expiresAt:8, if EXPIRES][label][key][value]
 *
 * shape, from its top bit:  [parity:6][flags:3][kind:3][labelBytes:8][keyBytes:17][valueBytes:27]
 *
 * label of a plain put:        [media type]
 * label of an extended record: [space:1][detail:1][parts id:8, if the detail has HAS_PARTS][media type]
 * </pre>
 *
 * A put is extended if its kind is written as 0, and any other record if it has a label. The detail is a put's {@link
 * ValueType}, or a delete's {@link DeleteCause}. An extended clear empties one space, and a plain one all.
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

    /** An extended label's space and detail. */
    public static final int EXTENSION_BYTES = 2;

    public static final int MAX_LABEL_BYTES = 255;
    /** A flag in the detail. */
    public static final int HAS_PARTS = 0x80;
    /** The detail of an extended clear. */
    public static final int ONE_SPACE = 1;
    /** What is written as the kind of an extended put. */
    public static final int EXTENDED_PUT = 0;

    private static final int KEY_SHIFT = 27;
    private static final int LABEL_SHIFT = 44;
    private static final int KIND_SHIFT = 52;
    private static final int PARITY_SHIFT = 58;
    private static final long FIELDS = (1L << PARITY_SHIFT) - 1;

    private RecordLayout() {}

    public static long shape(int kind, long flags, int labelBytes, int keyBytes, int valueBytes) {
        long fields = flags
                | (long) kind << KIND_SHIFT
                | (long) labelBytes << LABEL_SHIFT
                | (long) keyBytes << KEY_SHIFT
                | valueBytes;
        return fields | (parity(fields) << PARITY_SHIFT);
    }

    public static long ungrouped(long shape) {
        long fields = shape & FIELDS & ~(GROUPED | STARTS_GROUP);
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
        int written = writtenKind(shape);
        return written == EXTENDED_PUT && labelBytes(shape) >= EXTENSION_BYTES ? PUT : written;
    }

    public static boolean isExtended(long shape) {
        return writtenKind(shape) != PUT && labelBytes(shape) >= EXTENSION_BYTES;
    }

    private static int writtenKind(long shape) {
        return (int) (shape >>> KIND_SHIFT) & 7;
    }

    public static boolean has(long shape, long flag) {
        return (shape & flag) != 0;
    }

    public static int labelBytes(long shape) {
        return (int) (shape >>> LABEL_SHIFT) & 0xFF;
    }

    public static int keyBytes(long shape) {
        return (int) (shape >>> KEY_SHIFT) & 0x1_FFFF;
    }

    public static int valueBytes(long shape) {
        return (int) shape & 0x7FF_FFFF;
    }

    public static int labelOffset(long shape) {
        return has(shape, EXPIRES) ? HEADER_BYTES + Long.BYTES : HEADER_BYTES;
    }

    public static int keyOffset(long shape) {
        return labelOffset(shape) + labelBytes(shape);
    }

    public static int valueOffset(long shape) {
        return keyOffset(shape) + keyBytes(shape);
    }

    /** Padding included. */
    public static int recordBytes(long shape) {
        return (valueOffset(shape) + valueBytes(shape) + ALIGNMENT - 1) & -ALIGNMENT;
    }
}
