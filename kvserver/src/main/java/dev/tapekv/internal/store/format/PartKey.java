package dev.tapekv.internal.store.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds keys in {@link Spaces#PARTS}, for one thread to reuse. A value that is too large for one record has an id in
 * its header, and its parts lie under {@code [id:8][what its type chooses]}. Numbers are big-endian, so that they sort.
 *
 * <p>The bare id is the key of the owner record, whose value is {@code [space:1][the header's key]}. Parts are garbage
 * once that key no longer has the id, so deleting a value of any size takes one record. No id is used twice.
 */
public final class PartKey {
    public static final int ID_BYTES = Long.BYTES;

    /** In place of an id, for a value that is all in its own record. */
    public static final long NO_PARTS = 0;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final Slice slice = new Slice().inSpace(Spaces.PARTS);
    private byte[] bytes = new byte[64];
    private int length;

    /** Starts a new key. As it stands, it is that of the owner record, which sorts before all parts. */
    public PartKey of(long id) {
        length = 0;
        return addLong(id);
    }

    /** Starts a new key with the bytes of another. */
    public PartKey copy(Slice key) {
        length = 0;
        return add(key);
    }

    public PartKey addByte(int value) {
        makeRoom(1);
        bytes[length++] = (byte) value;
        return this;
    }

    /** Sorts as an unsigned number. */
    public PartKey addLong(long value) {
        makeRoom(Long.BYTES);
        LONGS.set(bytes, length, value);
        length += Long.BYTES;
        return this;
    }

    public PartKey add(Slice more) {
        return add(more.array(), more.offset(), more.length());
    }

    public PartKey add(byte[] source, int offset, int count) {
        makeRoom(count);
        System.arraycopy(source, offset, bytes, length, count);
        length += count;
        return this;
    }

    /** Good until this builder is used again. */
    public Slice slice() {
        return slice.wrap(bytes, 0, length);
    }

    /** Reads what {@link #addLong} wrote at this offset of a key. The id is at 0. */
    public static long longAt(Slice key, int offset) {
        return (long) LONGS.get(key.array(), key.offset() + offset);
    }

    /** The value of an owner record. */
    public static Slice ownerValue(Slice owner) {
        byte[] value = new byte[1 + owner.length()];
        value[0] = (byte) owner.space();
        System.arraycopy(owner.array(), owner.offset(), value, 1, owner.length());
        return Slice.of(value);
    }

    /** The key that an owner record's value names. */
    public static Slice ownerIn(byte[] value) {
        return new Slice().wrap(value, 1, value.length - 1).inSpace(value[0]);
    }

    private void makeRoom(int count) {
        if (length + count > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + count));
        }
    }
}
