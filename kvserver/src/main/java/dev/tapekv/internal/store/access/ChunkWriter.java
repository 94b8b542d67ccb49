package dev.tapekv.internal.store.access;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.ChunkedValue;
import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes strings as {@link ChunkedValue}s: in one group, and with one version, whatever the number of records. */
final class ChunkWriter {
    /** For a value that is put whole, and is likely to be read whole. */
    private static final int WHOLE_CHUNK_BYTES = 16 << 10;

    /** For one that grows by patches, each of which writes a chunk again. */
    private static final int PATCHED_CHUNK_BYTES = 2 << 10;

    /** A value up to this size stays in one record when it is patched. */
    static final int MAX_REWRITTEN_BYTES = 4 << 10;

    /** About what a chunk's record takes beyond its bytes. */
    private static final int CHUNK_OVERHEAD_BYTES = 48;

    private final ExclusiveAccess store;
    private final PartKey key = new PartKey();
    private final Slice piece = new Slice();
    private final Slice header = Slice.of(new byte[ChunkedValue.HEADER_BYTES]);
    private byte[] buffer = {};

    ChunkWriter(ExclusiveAccess store) {
        this.store = store;
    }

    /** The longest media types leave no room in the label for a parts id. */
    static boolean fitsLabel(Slice mediaType) {
        return RecordLayout.EXTENSION_BYTES + PartKey.ID_BYTES + mediaType.length() <= RecordLayout.MAX_LABEL_BYTES;
    }

    /**
     * Stores the value of {@code base}, if there is one, with {@code patch} laid over it at {@code offset}.
     *
     * @param inPlace whether the base's chunks are the owner's own, so that those which do not change can stay
     */
    long write(
            Slice owner,
            @Nullable Entry base,
            boolean inPlace,
            int offset,
            Slice patch,
            long expiresAtMillis,
            Slice mediaType) {
        int oldLength = base == null ? 0 : base.valueLength();
        int length = Math.max(oldLength, offset + patch.length());
        int chunkBytes = base != null && inPlace
                ? base.chunkBytes()
                : length > Entry.MAX_INLINE_VALUE_BYTES ? WHOLE_CHUNK_BYTES : PATCHED_CHUNK_BYTES;
        int from = inPlace ? Math.min(offset, oldLength) / chunkBytes * chunkBytes : 0;
        int to = inPlace ? offset + patch.length() : length;
        if (to - from > Entry.MAX_INLINE_VALUE_BYTES) {
            // Refused halfway, its chunks would have taken the last of the room from every smaller put.
            int recordBytes = chunkBytes + CHUNK_OVERHEAD_BYTES;
            store.checkRoomForPuts(to - from + (to - from) / chunkBytes * CHUNK_OVERHEAD_BYTES, recordBytes);
        }
        store.begin();
        try {
            long id = base != null && inPlace ? base.partsId() : store.newParts(owner);
            for (int start = from; start < to; start += chunkBytes) {
                int end = Math.min(start + chunkBytes, length);
                store.put(key.of(id).addLong(start / chunkBytes).slice(), bytesOf(start, end, base, offset, patch));
            }
            ChunkedValue.writeHeader(header.array(), length, chunkBytes);
            long version = store.putChunkedHeader(owner, id, !inPlace, header, expiresAtMillis, mediaType);
            store.commit();
            return version;
        } catch (RuntimeException | Error e) {
            store.rollback();
            throw e;
        } finally {
            piece.clear();
        }
    }

    private Slice bytesOf(int start, int end, @Nullable Entry base, int offset, Slice patch) {
        int patchFrom = Math.max(start, offset);
        int patchTo = Math.min(end, offset + patch.length());
        if (patchFrom == start && patchTo == end) {
            return piece.wrap(patch.array(), patch.offset() + start - offset, end - start);
        }
        if (buffer.length < end - start) {
            buffer = new byte[Math.max(end - start, WHOLE_CHUNK_BYTES)];
        }
        int keptBytes = base == null ? 0 : Math.max(0, Math.min(end, base.valueLength()) - start);
        if (base != null && keptBytes > 0) {
            base.copyValue(start, buffer, 0, keptBytes);
        }
        Arrays.fill(buffer, keptBytes, end - start, (byte) 0);
        if (patchFrom < patchTo) {
            System.arraycopy(
                    patch.array(), patch.offset() + patchFrom - offset, buffer, patchFrom - start, patchTo - patchFrom);
        }
        return piece.wrap(buffer, 0, end - start);
    }
}
