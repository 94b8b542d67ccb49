package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.FuzzedStore.MANIFEST;
import static dev.tapekv.internal.store.FuzzedStore.SEGMENT_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.EMPTY_RECORD_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes a log of records of any kind, flags and content, in any order. They get true checksums, so that what lies behind
 * those is reached; then some are spoiled.
 */
public final class RecordsFuzzer {
    private static final int SPOILED = 0x40;
    private static final int FORCED = 0x80;
    private static final int MAX_SEGMENTS = 4;

    private final ByteBuffer input;
    private final Map<String, byte[]> files = new TreeMap<>();
    private ByteBuffer segment;
    private long start = -Segment.GRANULE_BYTES;
    private long forced;

    private RecordsFuzzer(byte[] input) {
        this.input = ByteBuffer.wrap(input);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        FuzzedStore.check(new RecordsFuzzer(input).files());
    }

    private Map<String, byte[]> files() {
        startSegment();
        while (input.hasRemaining() && files.size() <= MAX_SEGMENTS) {
            int control = nextByte();
            long flags = (control >> 3 & 7) * RecordLayout.EXPIRES;
            int lengths = nextByte();
            long shape = RecordLayout.shape(control & 7, flags, lengths >> 7, lengths >> 5 & 3, lengths & 31);
            if (RecordLayout.recordBytes(shape) + EMPTY_RECORD_BYTES > segment.remaining()) {
                break;
            }
            append(shape, (control & SPOILED) != 0);
            if (RecordLayout.kind(shape) == RecordLayout.SEAL) {
                startSegment();
            }
            forced = (control & FORCED) != 0 ? start + segment.position() : forced;
        }
        files.put(ManifestFile.NAME, ManifestFile.contents(MANIFEST.at(MANIFEST.table(), forced, 0, 0)));
        return files;
    }

    private void startSegment() {
        start += Segment.GRANULE_BYTES;
        byte[] file = new byte[SEGMENT_BYTES];
        files.put(Segment.name(start), file);
        segment = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        segment.put(SegmentHeader.written(MANIFEST.storeId(), start, SEGMENT_BYTES, start)
                .encode());
    }

    private void append(long shape, boolean spoiled) {
        int offset = segment.position();
        int unpaddedBytes = RecordLayout.valueOffset(shape) + RecordLayout.valueBytes(shape);
        segment.putLong(shape).putInt(0);
        while (segment.position() < offset + unpaddedBytes) {
            // Three letters in a key, so that records meet the same keys again.
            int at = segment.position() - offset;
            boolean inKey = at >= RecordLayout.keyOffset(shape) && at < RecordLayout.valueOffset(shape);
            segment.put((byte) (inKey ? 'a' + nextByte() % 3 : nextByte()));
        }
        int covered = unpaddedBytes - VERSION_OFFSET;
        int crc = Bytes.crc(segment.slice(offset + VERSION_OFFSET, covered), covered);
        segment.putInt(offset + CHECKSUM_OFFSET, RecordLayout.checksum(crc, shape, start + offset));
        if (spoiled) {
            int at = offset + nextByte() % unpaddedBytes;
            segment.put(at, (byte) (segment.get(at) ^ nextByte()));
        }
        segment.position(offset + RecordLayout.recordBytes(shape));
    }

    private int nextByte() {
        return input.hasRemaining() ? Byte.toUnsignedInt(input.get()) : 0;
    }
}
