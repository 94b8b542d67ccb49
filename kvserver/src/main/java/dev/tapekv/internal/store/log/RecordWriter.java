package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.HEADER_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.SHAPE_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import java.util.zip.CRC32C;

/**
 * Lays out one record at a time: {@link #start} it, reserve its {@link #recordBytes}, then append it with its value. It
 * is put together and checksummed on the heap, and copied to the mapping in one piece.
 */
public final class RecordWriter {
    public static final Slice EMPTY = new Slice();

    private static final int PIECE_BYTES = Entry.MAX_INLINE_VALUE_BYTES;

    private final CRC32C crc = new CRC32C();
    private byte[] staged = new byte[256];
    private final Slice stagedKey = new Slice();
    private long shape;
    private long expiresAtMillis;

    /** For a string that is all in its record, or a record that has no detail. */
    public void start(
            int kind, long groupFlags, long version, long expiresAt, Slice mediaType, Slice key, int valueBytes) {
        start(kind, 0, PartKey.NO_PARTS, groupFlags, version, expiresAt, mediaType, key, valueBytes);
    }

    /** The record is extended only if its space, detail or parts need that. */
    public void start(
            int kind,
            int detail,
            long partsId,
            long groupFlags,
            long version,
            long expiresAt,
            Slice mediaType,
            Slice key,
            int valueBytes) {
        int extensionBytes = (key.space() | detail | partsId) == 0 ? 0 : extensionBytes(partsId, mediaType);
        int writtenKind = kind == RecordLayout.PUT && extensionBytes > 0 ? RecordLayout.EXTENDED_PUT : kind;
        long flags = expiresAt == 0 ? groupFlags : groupFlags | RecordLayout.EXPIRES;
        shape = RecordLayout.shape(writtenKind, flags, extensionBytes + mediaType.length(), key.length(), valueBytes);
        expiresAtMillis = expiresAt;
        int needed = RecordLayout.valueOffset(shape) + Math.min(valueBytes, PIECE_BYTES) + Long.BYTES;
        if (staged.length < needed) {
            staged = new byte[Integer.highestOneBit(needed) * 2];
        }
        Bytes.putLong(staged, SHAPE_OFFSET, shape);
        Bytes.putLong(staged, VERSION_OFFSET, version);
        Bytes.putLong(staged, HEADER_BYTES, expiresAt);
        if (extensionBytes > 0) {
            stageExtension(key.space(), detail, partsId);
        }
        if (mediaType.length() > 0) {
            stage(mediaType, RecordLayout.labelOffset(shape) + extensionBytes);
        }
        stage(key, RecordLayout.keyOffset(shape));
    }

    private static int extensionBytes(long partsId, Slice mediaType) {
        int bytes = RecordLayout.EXTENSION_BYTES + (partsId == PartKey.NO_PARTS ? 0 : PartKey.ID_BYTES);
        if (bytes + mediaType.length() > RecordLayout.MAX_LABEL_BYTES) {
            throw new LimitExceededException("a media type this long fits only in database 0");
        }
        return bytes;
    }

    private void stageExtension(int space, int detail, long partsId) {
        int offset = RecordLayout.labelOffset(shape);
        staged[offset] = (byte) space;
        staged[offset + 1] = (byte) (partsId == PartKey.NO_PARTS ? detail : detail | RecordLayout.HAS_PARTS);
        Bytes.putLong(staged, offset + RecordLayout.EXTENSION_BYTES, partsId);
    }

    /** Appends the record that {@code source} has just loaded, outside any group, and returns its position. */
    public long copy(Segment tail, Entry source) {
        long position = tail.endPosition();
        if (source.isLarge()) {
            start(
                    source.kind(),
                    source.detail(),
                    source.partsId(),
                    0,
                    source.version(),
                    source.expiresAtMillis(),
                    source.mediaType(),
                    source.key(),
                    source.valueLength());
            appendCopy(tail, source);
        } else {
            source.appendTo(tail);
        }
        return position;
    }

    public long shape() {
        return shape;
    }

    public long version() {
        return Bytes.getLong(staged, VERSION_OFFSET);
    }

    /** Its array goes on for at least a word after it. */
    public Slice key() {
        int space = RecordLayout.isExtended(shape) ? staged[RecordLayout.labelOffset(shape)] : 0;
        return stagedKey
                .wrap(staged, RecordLayout.keyOffset(shape), RecordLayout.keyBytes(shape))
                .inSpace(space);
    }

    public int recordBytes() {
        return RecordLayout.recordBytes(shape);
    }

    /** Returns the record's position. */
    public long append(Segment tail, Slice value) {
        int valueOffset = RecordLayout.valueOffset(shape);
        if (value.length() <= PIECE_BYTES) {
            stage(value, valueOffset);
            checksumStaged(valueOffset + value.length());
            return finish(tail, valueOffset + value.length());
        }
        checksumStaged(valueOffset);
        crc.update(value.array(), value.offset(), value.length());
        tail.put(valueOffset, value.array(), value.offset(), value.length());
        return finish(tail, valueOffset);
    }

    /** Appends with the value of {@code source}, and returns the record's position. */
    public long appendCopy(Segment tail, Entry source) {
        if (!source.isLarge()) {
            return append(tail, source.value());
        }
        int valueOffset = RecordLayout.valueOffset(shape);
        checksumStaged(valueOffset);
        for (int done = 0; done < source.valueLength(); done += PIECE_BYTES) {
            int count = Math.min(PIECE_BYTES, source.valueLength() - done);
            source.copyValue(done, staged, valueOffset, count);
            crc.update(staged, valueOffset, count);
            tail.put(valueOffset + done, staged, valueOffset, count);
        }
        return finish(tail, valueOffset);
    }

    /** The seal lies past the segment's end, in the room that is always kept there. */
    public void seal(Segment segment) {
        start(RecordLayout.SEAL, 0, 0, 0, EMPTY, EMPTY, 0);
        checksumStaged(HEADER_BYTES);
        copyOut(segment, HEADER_BYTES);
    }

    private void stage(Slice bytes, int offset) {
        System.arraycopy(bytes.array(), bytes.offset(), staged, offset, bytes.length());
    }

    private void checksumStaged(int count) {
        crc.reset();
        crc.update(staged, VERSION_OFFSET, count - VERSION_OFFSET);
    }

    private long finish(Segment tail, int stagedBytes) {
        long position = tail.endPosition();
        copyOut(tail, stagedBytes);
        tail.noteAppended(shape, version(), expiresAtMillis);
        return position;
    }

    private void copyOut(Segment tail, int stagedBytes) {
        Bytes.putInt(staged, CHECKSUM_OFFSET, RecordLayout.checksum(crc.getValue(), shape, tail.endPosition()));
        tail.put(0, staged, 0, stagedBytes);
    }
}
