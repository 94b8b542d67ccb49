package dev.tapekv.internal.store.access;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.ChunkedValue;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.RecordWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes strings as {@link ChunkedValue}s: in one group, and with one version, whatever the number of records. */
final class ChunkWriter {
    /** For a value that is put whole, and is likely to be read whole. */
    private static final int WHOLE_CHUNK_BYTES = 16 << 10;

    /** For one that grows by patches, each of which writes a chunk again. */
    private static final int PATCHED_CHUNK_BYTES = 2 << 10;

    /** A value up to this size stays in one record when it is patched. */
    private static final int MAX_REWRITTEN_BYTES = 4 << 10;

    /** About what a chunk's record takes beyond its bytes. */
    private static final int CHUNK_OVERHEAD_BYTES = 48;

    private final ExclusiveAccess store;
    private final PartKey key = new PartKey();
    private final Slice piece = new Slice();
    private final Slice header = Slice.of(new byte[ChunkedValue.HEADER_BYTES]);
    private final Entry ownerRecord = new Entry();
    private byte[] buffer = {};

    ChunkWriter(ExclusiveAccess store) {
        this.store = store;
    }

    static boolean isNeeded(Slice owner, int valueBytes, Slice mediaType) {
        return valueBytes > Entry.MAX_INLINE_VALUE_BYTES && isPossible(owner, valueBytes, mediaType);
    }

    /** Chunks that the new record's key owns already stay as they are. */
    boolean isNeededToCopy(Slice owner, Entry source) {
        return source.isChunked()
                ? !owns(owner, source)
                : source.type() == ValueType.STRING && isNeeded(owner, source.valueLength(), source.mediaType());
    }

    private boolean owns(Slice owner, Entry chunked) {
        return owner.sameKey(chunked.key())
                || (store.get(key.of(chunked.partsId()).slice(), ownerRecord)
                        && owner.sameKey(PartKey.ownerIn(ownerRecord.copyValue())));
    }

    /** The longest media types leave no room in the label for a parts id. */
    private static boolean isPossible(Slice owner, long valueBytes, Slice mediaType) {
        Limits.checkKey(owner.length());
        Limits.checkValue(valueBytes);
        return owner.space() != Spaces.PARTS
                && RecordLayout.EXTENSION_BYTES + PartKey.ID_BYTES + mediaType.length() <= RecordLayout.MAX_LABEL_BYTES;
    }

    /** As {@link WriteAccess#patch}. */
    boolean patch(Slice owner, @Nullable Entry found, int offset, Slice patch) {
        long length = Math.max(found == null ? 0 : found.valueLength(), (long) offset + patch.length());
        Slice mediaType = found == null ? RecordWriter.EMPTY : found.mediaType();
        if (length <= MAX_REWRITTEN_BYTES || !isPossible(owner, length, mediaType)) {
            return false;
        }
        long expiresAtMillis = found == null ? 0 : found.expiresAtMillis();
        write(owner, found, found != null && found.isChunked(), offset, patch, expiresAtMillis, mediaType);
        return true;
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
