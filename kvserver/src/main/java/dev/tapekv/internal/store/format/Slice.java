package dev.tapekv.internal.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A reusable view of part of a byte array. It never owns or copies the bytes. */
public final class Slice {
    public static final long NO_SLOT = -1;

    private static final byte[] NOTHING = {};

    private byte[] array = NOTHING;
    private int offset;
    private int length;
    private int space;

    /** Where a {@code PrefetchKeys} saw this key in the index. Only a guess: the key in that slot is always compared. */
    private long likelySlot = NO_SLOT;

    public static Slice of(byte[] bytes) {
        return new Slice().wrap(bytes, 0, bytes.length);
    }

    public static Slice of(String text) {
        return of(text.getBytes(UTF_8));
    }

    public Slice wrap(byte[] bytes) {
        return wrap(bytes, 0, bytes.length);
    }

    public Slice wrap(byte[] bytes, int start, int count) {
        if (array != bytes) { // Storing a reference costs a GC barrier, and it is usually the same buffer.
            array = bytes;
        }
        offset = start;
        length = count;
        return this;
    }

    /** Says in which of the {@link Spaces} this is a key. That is 0 at first, and wrapping other bytes leaves it alone. */
    public Slice inSpace(int number) {
        space = number;
        return this;
    }

    public int space() {
        return space;
    }

    /** A slice with its own copy of the bytes, in the same space. */
    public Slice copy() {
        return of(toBytes()).inSpace(space);
    }

    public boolean sameKey(Slice other) {
        return space == other.space && sameBytes(other);
    }

    /** Lets go of the array, so that a reused slice does not keep a large one alive. */
    public void clear() {
        wrap(NOTHING);
    }

    public void setLikelySlot(long slot) {
        likelySlot = slot;
    }

    /** Gives the guess once: by the next lookup, this is likely to be a view of another key. */
    public long takeLikelySlot() {
        long slot = likelySlot;
        if (slot != NO_SLOT) {
            likelySlot = NO_SLOT;
        }
        return slot;
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public byte byteAt(int index) {
        return array[offset + index];
    }

    public boolean sameBytes(Slice other) {
        return length == other.length && startsWith(other);
    }

    public boolean startsWith(Slice prefix) {
        int count = prefix.length;
        return count <= length
                && Arrays.equals(array, offset, offset + count, prefix.array, prefix.offset, prefix.offset + count);
    }

    /** As unsigned bytes. */
    public boolean isBefore(Slice other) {
        return Arrays.compareUnsigned(
                        array, offset, offset + length, other.array, other.offset, other.offset + other.length)
                < 0;
    }

    public byte[] toBytes() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    @Override
    public String toString() {
        return new String(array, offset, length, UTF_8);
    }
}
