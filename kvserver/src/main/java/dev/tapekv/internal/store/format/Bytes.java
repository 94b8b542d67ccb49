package dev.tapekv.internal.store.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Little-endian numbers in byte arrays. */
public final class Bytes {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private Bytes() {}

    public static long getLong(byte[] array, int offset) {
        return (long) LONGS.get(array, offset);
    }

    public static int getInt(byte[] array, int offset) {
        return (int) INTS.get(array, offset);
    }

    public static void putLong(byte[] array, int offset, long value) {
        LONGS.set(array, offset, value);
    }

    public static void putInt(byte[] array, int offset, int value) {
        INTS.set(array, offset, value);
    }

    /** Most keys are too short to repay the call that {@link Arrays#equals} compiles to. */
    public static boolean equal(byte[] one, int oneOffset, byte[] other, int otherOffset, int count) {
        if (count < Long.BYTES || count > 3 * Long.BYTES) {
            return Arrays.equals(one, oneOffset, oneOffset + count, other, otherOffset, otherOffset + count);
        }
        int last = count - Long.BYTES;
        return getLong(one, oneOffset) == getLong(other, otherOffset)
                && getLong(one, oneOffset + last / 2) == getLong(other, otherOffset + last / 2)
                && getLong(one, oneOffset + last) == getLong(other, otherOffset + last);
    }

    public static ByteBuffer buffer(int capacity) {
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The CRC32C of the first {@code count} bytes. */
    public static int crc(ByteBuffer buffer, int count) {
        CRC32C crc = new CRC32C();
        crc.update(buffer.slice(0, count));
        return (int) crc.getValue();
    }

    /** {@code unit} is a power of two. */
    public static long roundUp(long value, long unit) {
        return (value + unit - 1) & -unit;
    }
}
