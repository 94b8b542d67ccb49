package dev.tapekv.internal.store.log;

import dev.tapekv.internal.store.format.PartKey;
import org.jspecify.annotations.Nullable;

/** A range of a {@link ChunkedValue}. Each chunk is checked before any byte of it is handed out. */
final class PinnedChunks extends PinnedValue {
    private final long partsId;
    private final int valueLength;
    private final int chunkBytes;
    private final int firstIndex;
    private final long[] positions;
    private final Segment[] segments;
    private final PartKey key = new PartKey();
    /** Only while it is being read, since many may wait their turn. */
    private @Nullable Entry chunk;

    private int loadedIndex = -1;

    /** The positions start with that of the chunk which holds {@code from}. */
    PinnedChunks(
            long partsId, int valueLength, int chunkBytes, int from, int to, long[] positions, Segment[] segments) {
        super(from, to);
        this.partsId = partsId;
        this.valueLength = valueLength;
        this.chunkBytes = chunkBytes;
        this.firstIndex = from / chunkBytes;
        this.positions = positions;
        this.segments = segments;
        for (Segment segment : segments) {
            segment.pin();
        }
    }

    @Override
    void copy(int offsetInValue, byte[] target, int targetOffset, int count) {
        for (int done = 0; done < count; ) {
            int offsetInChunk = (offsetInValue + done) % chunkBytes;
            int part = Math.min(count - done, chunkBytes - offsetInChunk);
            load((offsetInValue + done) / chunkBytes).copyValue(offsetInChunk, target, targetOffset + done, part);
            done += part;
        }
    }

    private Entry load(int index) {
        if (chunk == null) {
            chunk = new Entry();
        }
        if (index != loadedIndex) {
            Segment segment = segments[index - firstIndex];
            long position = positions[index - firstIndex];
            loadedIndex = -1;
            if (!chunk.load(segment, position)
                    || !chunk.isPutOf(key.of(partsId).addLong(index).slice())
                    || chunk.valueLength() != Math.min(chunkBytes, valueLength - index * chunkBytes)) {
                throw DamageErrors.ofKey(segment.start(), segment.offsetOf(position));
            }
            loadedIndex = index;
        }
        return chunk;
    }

    @Override
    void release() {
        chunk = null;
        for (Segment segment : segments) {
            segment.release();
        }
    }
}
