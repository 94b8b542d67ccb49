package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.HEADER_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * All but the value of a record that fails its checksum. If one flipped bit explains the failure, the checksum tells
 * which, and so whose record this was. The value is never mended: wider damage can, rarely, pass for one bit.
 */
final class DamagedRecord {
    /** Castagnoli's, with its bits reversed. */
    private static final int CRC32C_POLYNOMIAL = 0x82F6_3B78;

    private static final int PIECE_BYTES = 64 << 10;

    final long shape;
    private final byte[] front;
    private boolean leftZero;

    private DamagedRecord(SegmentWords words, int offset, long shape) {
        this.shape = shape;
        this.front = new byte[RecordLayout.valueOffset(shape)];
        words.copy(offset, front, front.length);
    }

    /** The record as it stands, if its lengths are believable and it ends by {@code endOffset}. Its key may be wrong. */
    static @Nullable DamagedRecord guess(SegmentWords words, int offset, int endOffset) {
        long shape = words.at(offset);
        return words.fits(offset, shape) && offset + RecordLayout.recordBytes(shape) <= endOffset
                ? new DamagedRecord(words, offset, shape)
                : null;
    }

    /** The record as it was written; null unless exactly one bit of it has changed. */
    static @Nullable DamagedRecord withOneFlippedBit(SegmentWords words, int offset) {
        long found = words.at(offset);
        if (RecordLayout.isPlausible(found)) {
            if (!words.fits(offset, found) || !words.isWorthChecking(offset, found)) {
                return null;
            }
            DamagedRecord record = new DamagedRecord(words, offset, found);
            int bit = flippedBit(record.syndrome(words, offset), record.unpaddedBytes());
            return bit < 0 ? null : record.mend(words, offset, bit);
        }
        for (int bit = 0; bit < Long.SIZE; bit++) {
            long shape = found ^ (1L << bit);
            if (words.fits(offset, shape)) {
                DamagedRecord record = new DamagedRecord(words, offset, shape);
                if (record.syndrome(words, offset) == 0) {
                    return record.mend(words, offset, bit);
                }
            }
        }
        return null;
    }

    Slice key() {
        int space = RecordLayout.isExtended(shape) ? front[RecordLayout.labelOffset(shape)] & (Spaces.COUNT - 1) : 0;
        return Slice.of(Arrays.copyOfRange(front, RecordLayout.keyOffset(shape), front.length))
                .inSpace(space);
    }

    long version() {
        return Bytes.getLong(front, VERSION_OFFSET);
    }

    long expiresAtMillis() {
        return RecordLayout.has(shape, RecordLayout.EXPIRES) ? Bytes.getLong(front, HEADER_BYTES) : 0;
    }

    /** Records are written over zeros, so a byte that is neither right nor zero was not merely left unwritten. */
    boolean couldBeTorn() {
        return leftZero;
    }

    private int unpaddedBytes() {
        return front.length + RecordLayout.valueBytes(shape);
    }

    /** The difference between the checksum that is stored and the one that is due. */
    private int syndrome(SegmentWords words, int offset) {
        CRC32C crc = new CRC32C();
        byte[] piece = new byte[Math.min(PIECE_BYTES, unpaddedBytes())];
        for (int done = VERSION_OFFSET; done < unpaddedBytes(); done += piece.length) {
            int count = Math.min(piece.length, unpaddedBytes() - done);
            words.copy(offset + done, piece, count);
            crc.update(piece, 0, count);
        }
        long position = words.segment.start() + offset;
        return RecordLayout.checksum(crc.getValue(), shape, position) ^ Bytes.getInt(front, CHECKSUM_OFFSET);
    }

    /** Counted from the record's start, or -1. A CRC is linear: each distance from the end has its own syndrome. */
    private static int flippedBit(int syndrome, int unpaddedBytes) {
        if (Integer.bitCount(syndrome) == 1) {
            return CHECKSUM_OFFSET * Byte.SIZE + Integer.numberOfTrailingZeros(syndrome);
        }
        int candidate = 1;
        for (int bit = unpaddedBytes * Byte.SIZE - 1; bit >= VERSION_OFFSET * Byte.SIZE; bit--) {
            candidate = (candidate >>> 1) ^ (-(candidate & 1) & CRC32C_POLYNOMIAL);
            if (candidate == syndrome) {
                return bit;
            }
        }
        return -1;
    }

    private DamagedRecord mend(SegmentWords words, int offset, int bit) {
        int index = bit / Byte.SIZE;
        byte[] found = new byte[1];
        words.copy(offset + index, found, 1);
        leftZero = found[0] == 0;
        if (index < front.length) {
            front[index] = (byte) (front[index] ^ (1 << (bit % Byte.SIZE)));
        }
        return this;
    }
}
