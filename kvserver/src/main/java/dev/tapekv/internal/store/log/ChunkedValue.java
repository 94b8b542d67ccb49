package dev.tapekv.internal.store.log;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;

/**
 * A string that is kept as parts, so that reading or changing a little of it costs little. Its header's value is {@code
 * [length:4][chunkBytes:4]}, and chunk {@code n} lies under {@code [id:8][n:8]}. All but the last are full. An {@link
 * Entry} reuses one of these, while the access that filled it is open.
 */
public final class ChunkedValue {
    public static final int HEADER_BYTES = 2 * Integer.BYTES;

    /** Finds the records of keys, under the store's lock. */
    public interface Source {
        boolean lookUp(Slice key, Entry entry);

        /** Where the key's record must be if it has one, or a negative number. It need not be read to tell. */
        long likelyPosition(Slice key, Entry scratch);

        Log log();
    }

    private final Entry chunk = new Entry();
    private final PartKey key = new PartKey();
    private Source source;
    private long partsId;
    private int length;
    private int chunkBytes;

    ChunkedValue(Source source) {
        this.source = source;
    }

    public static void writeHeader(byte[] header, int length, int chunkBytes) {
        Bytes.putInt(header, 0, length);
        Bytes.putInt(header, Integer.BYTES, chunkBytes);
    }

    void open(Source records, long id, Slice header) {
        source = records;
        partsId = id;
        boolean fits = header.length() == HEADER_BYTES;
        length = fits ? Bytes.getInt(header.array(), header.offset()) : 0;
        chunkBytes = fits ? Bytes.getInt(header.array(), header.offset() + Integer.BYTES) : 0;
        if (length <= 0 || chunkBytes <= 0 || chunkBytes > Entry.MAX_INLINE_VALUE_BYTES) {
            throw incomplete();
        }
    }

    int length() {
        return length;
    }

    int chunkBytes() {
        return chunkBytes;
    }

    void copy(int from, byte[] target, int targetOffset, int count) {
        for (int done = 0; done < count; ) {
            int offsetInChunk = (from + done) % chunkBytes;
            int part = Math.min(count - done, chunkBytes - offsetInChunk);
            load((from + done) / chunkBytes).copyValue(offsetInChunk, target, targetOffset + done, part);
            done += part;
        }
    }

    /** @param checked whether damage must show now, and not only when it is read */
    PinnedValue pin(int from, int to, boolean checked) {
        int first = from / chunkBytes;
        long[] positions = new long[(to - 1) / chunkBytes - first + 1];
        Segment[] segments = new Segment[positions.length];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = checked ? load(first + i).position() : source.likelyPosition(keyOf(first + i), chunk);
            if (positions[i] < 0) {
                throw incomplete();
            }
            segments[i] = source.log().segmentAt(positions[i]);
        }
        return new PinnedChunks(partsId, length, chunkBytes, from, to, positions, segments);
    }

    private Entry load(int index) {
        if (!source.lookUp(keyOf(index), chunk)
                || chunk.valueLength() != Math.min(chunkBytes, length - index * chunkBytes)) {
            throw incomplete();
        }
        return chunk;
    }

    private Slice keyOf(int index) {
        return key.of(partsId).addLong(index).slice();
    }

    private static DamagedDataException incomplete() {
        return new DamagedDataException("a part of this key's value is lost; write the key again, or delete it");
    }
}
