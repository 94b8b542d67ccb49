package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import java.util.zip.CRC32C;

/**
 * A large value, read front to back straight from the log, without the store's lock. It stays as it was, whatever is
 * written or compacted meanwhile, and holds its segment's disk space until closed. Any thread may use it.
 */
public final class PinnedValue implements AutoCloseable {
    private final Segment segment;
    private final long position;
    private final long shape;
    private final int checksum;
    private final CRC32C crc = new CRC32C();
    private int done;
    private boolean closed;

    PinnedValue(Segment segment, long position, long shape, byte[] header) {
        this.segment = segment;
        this.position = position;
        this.shape = shape;
        checksum = Bytes.getInt(header, CHECKSUM_OFFSET);
        crc.update(header, VERSION_OFFSET, RecordLayout.valueOffset(shape) - VERSION_OFFSET);
        segment.pin();
    }

    public int length() {
        return RecordLayout.valueBytes(shape);
    }

    public synchronized int remaining() {
        return length() - done;
    }

    /**
     * Copies up to {@code maxBytes} more, and returns how many.
     *
     * @throws DamagedDataException in place of the last bytes, if the value has decayed since it was looked up
     */
    public synchronized int read(byte[] target, int targetOffset, int maxBytes) {
        if (closed) {
            throw new IllegalStateException("the pinned value is closed");
        }
        int count = Math.min(maxBytes, remaining());
        int offset = segment.offsetOf(position);
        segment.bytes().get(offset + RecordLayout.valueOffset(shape) + done, target, targetOffset, count);
        crc.update(target, targetOffset, count);
        done += count;
        if (remaining() == 0 && RecordLayout.checksum(crc.getValue(), shape, position) != checksum) {
            throw DamageErrors.ofKey(segment.start(), offset);
        }
        return count;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            segment.release();
        }
    }
}
