package dev.tapekv.internal.types.collection;

import dev.tapekv.internal.store.format.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A header's value, open for editing: {@code [count:8]} and then strings, each after its length. A length below 128 takes
 * one byte; a longer one takes two, big-endian, with the top bit set. A string is known by its offset, from {@link #FIRST}
 * up to {@link #end}, and an edit moves those that follow it.
 */
public final class PackedElements {
    public static final int FIRST = Long.BYTES;

    /** Every change rewrites the whole header, so a collection that would outgrow this moves into parts. */
    public static final int MAX_BYTES = 2 << 10;

    private static final int MAX_SHORT_LENGTH = 0x7F;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Slice whole = new Slice();
    private byte[] bytes = new byte[64];
    private int end = FIRST;

    /** What a string takes, with its length. */
    public static int bytesFor(int length) {
        return length + (length > MAX_SHORT_LENGTH ? 2 : 1);
    }

    public void load(Slice value) {
        end = 0;
        resize(0, 0, value.length());
        System.arraycopy(value.array(), value.offset(), bytes, 0, end);
    }

    /** Good until the next edit. */
    public Slice value() {
        return whole.wrap(bytes, 0, end);
    }

    /** Of the collection's elements, wherever they are. No edit changes it. */
    public long count() {
        return (long) LONGS.get(bytes, 0);
    }

    public void setCount(long count) {
        LONGS.set(bytes, 0, count);
    }

    public int end() {
        return end;
    }

    /** Whether it would stay within {@link #MAX_BYTES} after growing by so much. */
    public boolean hasRoomFor(long moreBytes) {
        return end + moreBytes <= MAX_BYTES;
    }

    public int length(int at) {
        return bytes[at] >= 0 ? bytes[at] : (bytes[at] & MAX_SHORT_LENGTH) << Byte.SIZE | (bytes[at + 1] & 0xFF);
    }

    private int start(int at) {
        return at + (bytes[at] >= 0 ? 1 : 2);
    }

    public int next(int at) {
        return start(at) + length(at);
    }

    /** The offset that is so many strings further on. */
    public int skip(int at, long strings) {
        int offset = at;
        for (long i = 0; i < strings; i++) {
            offset = next(offset);
        }
        return offset;
    }

    /** Points {@code view} at a string, until the next edit. */
    public Slice get(int at, Slice view) {
        return view.wrap(bytes, start(at), length(at));
    }

    public boolean matches(int at, Slice wanted) {
        int length = wanted.length();
        return length(at) == length
                && Arrays.equals(
                        bytes,
                        start(at),
                        start(at) + length,
                        wanted.array(),
                        wanted.offset(),
                        wanted.offset() + length);
    }

    /** Returns the offset after the new string, which must be shorter than 32 KiB and no view of this. */
    public int insert(int at, Slice string) {
        int start = open(at, string.length());
        System.arraycopy(string.array(), string.offset(), bytes, start, string.length());
        return start + string.length();
    }

    /** Inserts a string of eight bytes. */
    public int insertLong(int at, long number) {
        int start = open(at, Long.BYTES);
        setLong(at, number);
        return start + Long.BYTES;
    }

    public long getLong(int at) {
        return (long) LONGS.get(bytes, start(at));
    }

    public void setLong(int at, long number) {
        LONGS.set(bytes, start(at), number);
    }

    /** Removes the strings from one offset up to another. */
    public void remove(int from, int to) {
        resize(from, to, 0);
    }

    /** Removes every string. */
    public void clear() {
        end = FIRST;
    }

    /** Makes room for a string, and returns where its bytes go. */
    private int open(int at, int length) {
        resize(at, at, bytesFor(length));
        if (length > MAX_SHORT_LENGTH) {
            bytes[at] = (byte) (length >> Byte.SIZE | 0x80);
            bytes[at + 1] = (byte) length;
        } else {
            bytes[at] = (byte) length;
        }
        return start(at);
    }

    private void resize(int from, int to, int newLength) {
        int newEnd = end - (to - from) + newLength;
        if (newEnd > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(newEnd, 2 * bytes.length));
        }
        System.arraycopy(bytes, to, bytes, from + newLength, end - to);
        end = newEnd;
    }
}
