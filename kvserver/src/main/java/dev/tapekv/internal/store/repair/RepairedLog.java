package dev.tapekv.internal.store.repair;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.HEADER_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.internal.store.backup.StoreCopy;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes the log of a new store, front to back, from the records of an old one. */
final class RepairedLog {
    /** What the smallest disk limit allows, so that a store which fitted its limit fits it again. */
    private static final int MIN_SEGMENT_BYTES = (int) (StoreOptions.MIN_MAX_DISK_BYTES / 32);

    private static final int MAX_SEGMENT_BYTES = 32 << 20;

    private final StoreCopy copy;
    private final int segmentBytes;
    private final Manifest manifest = Manifest.ofNewStore(null);
    private final byte[] buffer = new byte[256 << 10];
    private final ByteBuffer pending = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN);

    private long start;
    private int capacity;
    private int end;

    RepairedLog(StoreCopy copy, long liveBytes) {
        this.copy = copy;
        long share = Long.highestOneBit(liveBytes / 32);
        this.segmentBytes = (int) Math.max(MIN_SEGMENT_BYTES, Math.min(share, MAX_SEGMENT_BYTES));
    }

    /** The checksum is carried over, not made anew, so that a byte which decays during the copy still shows. */
    void append(Segment source, Entry entry) throws IOException {
        long old = entry.shape();
        long shape = RecordLayout.shape(
                RecordLayout.PUT,
                old & RecordLayout.EXPIRES,
                RecordLayout.mediaTypeBytes(old),
                RecordLayout.keyBytes(old),
                RecordLayout.valueBytes(old));
        makeRoom(RecordLayout.recordBytes(shape));
        int offset = source.offsetOf(entry.position());
        int crc = source.bytes().getInt(offset + CHECKSUM_OFFSET) ^ RecordLayout.checksum(0, old, entry.position());
        room(VERSION_OFFSET).putLong(shape).putInt(RecordLayout.checksum(crc, shape, start + end));
        int unpaddedBytes = RecordLayout.valueOffset(shape) + RecordLayout.valueBytes(shape);
        for (int done = VERSION_OFFSET; done < unpaddedBytes; ) {
            int count = Math.min(room(1).remaining(), unpaddedBytes - done);
            source.bytes().get(offset + done, buffer, pending.position(), count);
            pending.position(pending.position() + count);
            done += count;
        }
        putZeros(RecordLayout.recordBytes(shape) - unpaddedBytes);
        end += RecordLayout.recordBytes(shape);
    }

    /** New versions start above every old one, and above the present time, which covers those that were lost. */
    void finish(StoreClock clock) throws IOException {
        makeRoom(0);
        putZeros(EMPTY_RECORD_BYTES);
        flush();
        long nowMillis = clock.now();
        byte[] contents = ManifestFile.contents(manifest.at(0, start + end, clock.nextVersion(nowMillis), nowMillis));
        copy.append(ManifestFile.NAME, contents, contents.length);
        copy.finish();
    }

    private void makeRoom(int recordBytes) throws IOException {
        if (end + recordBytes + EMPTY_RECORD_BYTES <= capacity) {
            return;
        }
        if (capacity > 0) {
            seal();
            start += Bytes.roundUp(capacity, Segment.GRANULE_BYTES);
        }
        capacity = Math.max(segmentBytes, Segment.HEADER_BYTES + recordBytes + EMPTY_RECORD_BYTES);
        pending.put(Segment.header(manifest.storeId(), start, capacity));
        end = Segment.HEADER_BYTES;
    }

    private void seal() throws IOException {
        long shape = RecordLayout.shape(RecordLayout.SEAL, 0, 0, 0, 0);
        int crc = Bytes.crc(Bytes.buffer(HEADER_BYTES), HEADER_BYTES - VERSION_OFFSET);
        room(VERSION_OFFSET).putLong(shape).putInt(RecordLayout.checksum(crc, shape, start + end));
        putZeros(EMPTY_RECORD_BYTES - VERSION_OFFSET);
        flush();
    }

    private void putZeros(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            room(1).put((byte) 0);
        }
    }

    private ByteBuffer room(int bytes) throws IOException {
        if (pending.remaining() < bytes) {
            flush();
        }
        return pending;
    }

    private void flush() throws IOException {
        copy.append(Segment.name(start), buffer, pending.position());
        pending.clear();
    }
}
