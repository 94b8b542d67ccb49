package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import java.util.zip.CRC32C;

/** A large value that is all in one record, as format 1 wrote them. It has one checksum, so it is pinned whole. */
final class PinnedRecord extends PinnedValue {
    private final Segment segment;
    private final long position;
    private final long shape;
    private final int checksum;
    private final CRC32C crc = new CRC32C();

    PinnedRecord(Segment segment, long position, long shape, byte[] header) {
        super(0, RecordLayout.valueBytes(shape));
        this.segment = segment;
        this.position = position;
        this.shape = shape;
        checksum = Bytes.getInt(header, CHECKSUM_OFFSET);
        crc.update(header, VERSION_OFFSET, RecordLayout.valueOffset(shape) - VERSION_OFFSET);
        segment.pin();
    }

    @Override
    void copy(int offsetInValue, byte[] target, int targetOffset, int count) {
        int offset = segment.offsetOf(position);
        segment.bytes().get(offset + RecordLayout.valueOffset(shape) + offsetInValue, target, targetOffset, count);
        crc.update(target, targetOffset, count);
        if (offsetInValue + count == length() && RecordLayout.checksum(crc.getValue(), shape, position) != checksum) {
            throw DamageErrors.ofKey(segment.start(), offset);
        }
    }

    @Override
    void release() {
        segment.release();
    }
}
