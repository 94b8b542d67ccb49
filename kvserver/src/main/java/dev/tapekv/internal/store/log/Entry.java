package dev.tapekv.internal.store.log;

import static dev.tapekv.internal.store.format.RecordLayout.CHECKSUM_OFFSET;
import static dev.tapekv.internal.store.format.RecordLayout.EXPIRES;
import static dev.tapekv.internal.store.format.RecordLayout.EXTENSION_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.HEADER_BYTES;
import static dev.tapekv.internal.store.format.RecordLayout.VERSION_OFFSET;

import dev.tapekv.WrongTypeException;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A checked copy of one record, to be reused by one thread. What it hands out is good until it is filled again. A large
 * value stays in the log, and can be reached only while the access that filled this entry is open.
 */
public final class Entry {
    /** Longer values are {@linkplain #isLarge large}. */
    public static final int MAX_INLINE_VALUE_BYTES = 64 << 10;

    /** The most that a bulk copy moves at once. So few are copied sooner by a loop than by its call. */
    private static final int VECTOR_BYTES = 64;

    private final CRC32C crc = new CRC32C();
    private final Slice key = new Slice();
    private final Slice value = new Slice();
    private final Slice mediaType = new Slice();
    private byte[] copy = new byte[256];
    private long shape;
    private long position;
    private @Nullable Segment largeSource;
    private @Nullable ChunkedValue chunks;
    /** Whether this stands for the value in {@link #chunks}, and not for its header. */
    private boolean chunked;

    private long damagedSkipped;
    private boolean deferring;
    private boolean deferred;
    private boolean unchecked;

    @SuppressWarnings("UnusedVariable")
    private long sink;

    public Slice key() {
        return key.wrap(copy, RecordLayout.keyOffset(shape), RecordLayout.keyBytes(shape))
                .inSpace(space());
    }

    /** Empty if there is none. */
    public Slice mediaType() {
        int skipped = !RecordLayout.isExtended(shape) ? 0 : EXTENSION_BYTES + (hasParts() ? PartKey.ID_BYTES : 0);
        return mediaType.wrap(
                copy, RecordLayout.labelOffset(shape) + skipped, RecordLayout.labelBytes(shape) - skipped);
    }

    public int space() {
        return RecordLayout.isExtended(shape) ? copy[RecordLayout.labelOffset(shape)] & (Spaces.COUNT - 1) : 0;
    }

    /** Of a put. */
    public ValueType type() {
        return ValueType.of(detail());
    }

    /** Of a delete. */
    public DeleteCause deleteCause() {
        return DeleteCause.of(detail());
    }

    /** As {@link RecordLayout} describes it, without its flag; 0 for a plain record. */
    public int detail() {
        return flaggedDetail() & (RecordLayout.HAS_PARTS - 1);
    }

    private int flaggedDetail() {
        return RecordLayout.isExtended(shape) ? copy[RecordLayout.labelOffset(shape) + 1] : 0;
    }

    public boolean hasParts() {
        return (flaggedDetail() & RecordLayout.HAS_PARTS) != 0
                && RecordLayout.labelBytes(shape) >= EXTENSION_BYTES + PartKey.ID_BYTES;
    }

    /** The id that the rest of the value lies under, or {@link PartKey#NO_PARTS}. */
    public long partsId() {
        return hasParts() ? Bytes.getLong(copy, RecordLayout.labelOffset(shape) + EXTENSION_BYTES) : PartKey.NO_PARTS;
    }

    /** Throws a {@link WrongTypeException} unless the key holds this type. */
    public void require(ValueType wanted) {
        if (detail() != wanted.code()) {
            throw new WrongTypeException("Operation against a key holding the wrong kind of value");
        }
    }

    public long version() {
        return Bytes.getLong(copy, VERSION_OFFSET);
    }

    /** The first epoch millisecond at which the key is gone, or 0 for never. */
    public long expiresAtMillis() {
        return RecordLayout.has(shape, EXPIRES) ? Bytes.getLong(copy, HEADER_BYTES) : 0;
    }

    public int valueLength() {
        return chunked ? chunks().length() : RecordLayout.valueBytes(shape);
    }

    /** Makes a header that was just loaded stand for its string, if it is that of a {@link ChunkedValue}. */
    public void resolve(ChunkedValue.Source source) {
        if (!hasParts() || type() != ValueType.STRING) {
            return;
        }
        if (chunks == null) {
            chunks = new ChunkedValue(source);
        }
        chunks.open(source, partsId(), storedValue());
        if (chunks.length() <= MAX_INLINE_VALUE_BYTES) {
            int offset = recordBytes();
            if (copy.length < offset + chunks.length()) {
                copy = Arrays.copyOf(copy, offset + MAX_INLINE_VALUE_BYTES);
            }
            chunks.copy(0, copy, offset, chunks.length());
        }
        chunked = true;
    }

    public boolean isChunked() {
        return chunked;
    }

    /** Only if it {@link #isChunked}. */
    public int chunkBytes() {
        return chunks().chunkBytes();
    }

    private ChunkedValue chunks() {
        return Objects.requireNonNull(chunks);
    }

    /** What a header holds in its own record. */
    public Slice storedValue() {
        return value.wrap(copy, RecordLayout.valueOffset(shape), RecordLayout.valueBytes(shape));
    }

    private int offsetInCopy() {
        return chunked ? recordBytes() : RecordLayout.valueOffset(shape);
    }

    public boolean isLarge() {
        return valueLength() > MAX_INLINE_VALUE_BYTES;
    }

    /** The value, unless it {@link #isLarge}. */
    public Slice value() {
        if (isLarge()) {
            throw new IllegalStateException("a large value must be copied or pinned");
        }
        return value.wrap(copy, offsetInCopy(), valueLength());
    }

    /** The value, of any size, in a new array. */
    public byte[] copyValue() {
        if (!isLarge()) {
            return value().toBytes();
        }
        byte[] bytes = new byte[valueLength()];
        if (chunked) {
            chunks().copy(0, bytes, 0, bytes.length);
        } else {
            try (PinnedValue pinned = pin()) {
                pinned.read(bytes, 0, bytes.length);
            }
        }
        return bytes;
    }

    /** Copies part of a value of any size. */
    public void copyValue(int from, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(from, count, valueLength());
        int offset = offsetInCopy() + from;
        if (isLarge() && chunked) {
            chunks().copy(from, target, targetOffset, count);
        } else if (isLarge()) {
            Segment segment = Objects.requireNonNull(largeSource);
            segment.bytes().get(segment.offsetOf(position) + offset, target, targetOffset, count);
        } else {
            System.arraycopy(copy, offset, target, targetOffset, count);
        }
    }

    /** Keeps a large value readable after the access has closed. The caller must close the result. */
    public PinnedValue pin() {
        if (!isLarge()) {
            throw new IllegalStateException("a small value needs no pin");
        }
        return chunked
                ? pin(0, valueLength())
                : new PinnedRecord(Objects.requireNonNull(largeSource), position, shape, copy);
    }

    /** Likewise a range that is not empty, of a value that {@link #isChunked}. */
    public PinnedValue pin(int from, int to) {
        Objects.checkFromToIndex(from, to, valueLength());
        return chunks().pin(from, to, !unchecked);
    }

    /** Leaves it to whoever reads a pin of a large chunked value to meet its damage. */
    public void deferChunkChecks() {
        unchecked |= chunked && isLarge();
    }

    /** How many damaged records the scans that used this entry have passed over. */
    public long damagedSkipped() {
        return damagedSkipped;
    }

    /** Only after {@code ReadAccess.getUnchecked}. */
    public boolean isUnchecked() {
        return unchecked;
    }

    public void deferLargeChecks() {
        deferring = true;
        deferred = false;
    }

    public void resumeLargeChecks() {
        deferring = false;
    }

    /** Whether any record went unchecked since {@link #deferLargeChecks}. */
    public boolean hasDeferred() {
        return deferred;
    }

    /** Forgets the record. */
    public void clear() {
        shape = 0;
        chunked = false;
        largeSource = null;
    }

    public void skipDamaged(long records) {
        damagedSkipped += records;
    }

    public long shape() {
        return shape;
    }

    public int kind() {
        return RecordLayout.kind(shape);
    }

    public boolean isPutOf(Slice wanted) {
        return kind() == RecordLayout.PUT
                && space() == wanted.space()
                && RecordLayout.keyBytes(shape) == wanted.length()
                && Bytes.equal(copy, RecordLayout.keyOffset(shape), wanted.array(), wanted.offset(), wanted.length());
    }

    public long position() {
        return position;
    }

    public int recordBytes() {
        return RecordLayout.recordBytes(shape);
    }

    public boolean expires() {
        return RecordLayout.has(shape, EXPIRES);
    }

    public boolean isExpiredAt(long nowMillis) {
        return expires() && expiresAtMillis() <= nowMillis;
    }

    /**
     * Copies a record and checks the copy; false if it is not valid. The checksum never runs over the mapping itself,
     * where a fault would kill the JVM.
     */
    public boolean load(Segment segment, long at) {
        try {
            if (!readShape(segment, at)) {
                return false;
            }
            unchecked = false;
            if (isLarge()) {
                return loadLarge(segment, segment.offsetOf(at));
            }
            copyAndChecksum(segment, segment.offsetOf(at), RecordLayout.valueOffset(shape) + valueLength());
            return checksumHolds();
        } catch (InternalError faultInMapping) {
            return false;
        }
    }

    /**
     * Appends the record that {@link #load} has just checked, which must not be large, outside any group. Its CRC stays as
     * it is.
     */
    void appendTo(Segment tail) {
        long ungrouped = RecordLayout.ungrouped(shape);
        Bytes.putLong(copy, RecordLayout.SHAPE_OFFSET, ungrouped);
        Bytes.putInt(copy, CHECKSUM_OFFSET, RecordLayout.checksum(crc.getValue(), ungrouped, tail.endPosition()));
        tail.put(0, copy, 0, RecordLayout.valueOffset(shape) + valueLength());
        tail.noteAppended(ungrouped, version(), expiresAtMillis());
    }

    /** A {@link #load} of a record that is unlikely to be in the CPU's cache. */
    public boolean loadCold(Segment segment, long at, long likelyBytes) {
        sink += segment.touch(at, likelyBytes);
        return load(segment, at);
    }

    /** Keeps the compiler from dropping a load whose value nobody needs. */
    public void keepLoad(long loaded) {
        sink += loaded;
    }

    /** Copies all but the value, unchecked: enough to tell which key a record belongs to. */
    public boolean loadKey(Segment segment, long at) {
        try {
            if (!readShape(segment, at)) {
                return false;
            }
            copyFrom(segment, segment.offsetOf(at), RecordLayout.valueOffset(shape));
            return true;
        } catch (InternalError faultInMapping) {
            return false;
        }
    }

    /** Whether a record is a put of this key, by an unchecked look at the log. Afterwards this entry is not to be read. */
    public boolean matches(Segment segment, long at, Slice wanted) {
        int length = wanted.length();
        if (length < Long.BYTES || length > 3 * Long.BYTES || wanted.space() != 0) {
            return loadKey(segment, at) && isPutOf(wanted);
        }
        // Most keys are three overlapping words, which need no copy.
        try {
            if (!readShape(segment, at) || RecordLayout.isExtended(shape)) {
                return loadKey(segment, at) && isPutOf(wanted);
            }
            int offset = segment.offsetOf(at) + RecordLayout.keyOffset(shape);
            int last = length - Long.BYTES;
            return kind() == RecordLayout.PUT
                    && RecordLayout.keyBytes(shape) == length
                    && (difference(segment, offset, wanted, 0)
                                    | difference(segment, offset, wanted, last / 2)
                                    | difference(segment, offset, wanted, last))
                            == 0;
        } catch (InternalError faultInMapping) {
            return false;
        }
    }

    private static long difference(Segment segment, int keyOffset, Slice wanted, int index) {
        return segment.bytes().getLong(keyOffset + index) ^ Bytes.getLong(wanted.array(), wanted.offset() + index);
    }

    private boolean readShape(Segment segment, long at) {
        chunked = false;
        int offset = segment.offsetOf(at);
        int available = Math.min(segment.trimmedBytes(), segment.bytes().capacity()) - offset;
        if (available < RecordLayout.EMPTY_RECORD_BYTES) {
            return false;
        }
        shape = segment.bytes().getLong(offset);
        position = at;
        return RecordLayout.isPlausible(shape) && recordBytes() <= available;
    }

    /** Copies whole words, to which a record is padded. */
    private void copyFrom(Segment segment, int offset, int count) {
        int end = (int) Bytes.roundUp(count, Long.BYTES);
        ensureRoom(end);
        ByteBuffer source = segment.bytes();
        if (end <= VECTOR_BYTES) {
            Bytes.putLong(copy, 0, shape);
            for (int done = Long.BYTES; done != end; done += Long.BYTES) {
                Bytes.putLong(copy, done, source.getLong(offset + done));
            }
        } else {
            // Whole vectors only. AVX-512 would mask a last part, and yet wait for the cache line behind the record.
            source.get(offset, copy, 0, (end - 1) & -VECTOR_BYTES);
            source.get(offset + end - VECTOR_BYTES, copy, end - VECTOR_BYTES, VECTOR_BYTES);
        }
    }

    private void copyAndChecksum(Segment segment, int offset, int count) {
        copyFrom(segment, offset, count);
        crc.reset();
        crc.update(copy, VERSION_OFFSET, count - VERSION_OFFSET);
    }

    private boolean checksumHolds() {
        return RecordLayout.checksum(crc.getValue(), shape, position) == Bytes.getInt(copy, CHECKSUM_OFFSET);
    }

    /** Passes the value through the unused end of the copy. */
    private boolean loadLarge(Segment segment, int offset) {
        int valueOffset = RecordLayout.valueOffset(shape);
        largeSource = segment;
        ensureRoom(valueOffset + MAX_INLINE_VALUE_BYTES);
        copyAndChecksum(segment, offset, valueOffset);
        if (deferring) {
            unchecked = true;
            deferred = true;
            return true;
        }
        for (int done = 0; done < valueLength(); done += MAX_INLINE_VALUE_BYTES) {
            int count = Math.min(MAX_INLINE_VALUE_BYTES, valueLength() - done);
            segment.bytes().get(offset + valueOffset + done, copy, valueOffset, count);
            crc.update(copy, valueOffset, count);
        }
        return checksumHolds();
    }

    private void ensureRoom(int bytes) {
        if (copy.length < bytes) {
            copy = new byte[(int) Bytes.roundUp(bytes, Integer.highestOneBit(bytes) / 2)];
        }
    }
}
