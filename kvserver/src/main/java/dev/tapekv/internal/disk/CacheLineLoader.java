package dev.tapekv.internal.disk;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of memory to be fetched into the CPU's cache together. Java has no prefetch instruction, so it takes real loads,
 * and the fewer instructions lie between them, the more of their misses overlap. To be reused by one thread.
 *
 * <p>The loads go by address, through {@code Unsafe}, where that prints no warning. It takes a quarter of the
 * instructions of a buffer's.
 */
public final class CacheLineLoader {
    private static final boolean BY_ADDRESS = isUnsafeWelcome();
    private static final int CACHE_LINE_BYTES = 64;
    private static final int MAX_RANGE_BYTES = 4 * CACHE_LINE_BYTES;

    /** Addresses; or else the number of a buffer in the upper half, and an offset in the lower. */
    private final long[] places;

    private @Nullable ByteBuffer[] buffers = {};
    private int rangeBytes;
    private int count;

    /** Keeps the compiler from dropping loads whose values nobody needs. */
    @SuppressWarnings("UnusedVariable")
    private int sink;

    public CacheLineLoader(int capacity) {
        places = new long[capacity];
    }

    /** Begins a set of ranges in these buffers, which must stay mapped until {@link #fetch} has returned. */
    public void start(@Nullable ByteBuffer[] among, long bytesEach) {
        if (buffers != among) { // Storing a reference costs a GC barrier.
            buffers = among;
        }
        rangeBytes = (int) Math.max(1, Math.min(bytesEach, MAX_RANGE_BYTES));
        count = 0;
    }

    /** Ignores a range that would pass {@code end}. */
    public void add(int bufferNumber, int offset, int end) {
        ByteBuffer buffer = requireNonNull(buffers[bufferNumber]);
        if (offset < 0 || offset > Math.min(end, buffer.limit()) - rangeBytes) {
            return;
        }
        if (!BY_ADDRESS) {
            places[count++] = (long) bufferNumber << Integer.SIZE | offset;
        } else if (buffer.isDirect()) {
            places[count++] = Raw.addressOf(buffer) + offset;
        }
    }

    public void fetch() {
        if (rangeBytes <= CACHE_LINE_BYTES) {
            sink = loadEnds(rangeBytes - 1);
        } else {
            sink = loadFour(Math.min(CACHE_LINE_BYTES, (rangeBytes - 1) / 3));
        }
    }

    private int loadEnds(int last) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long place = places[i];
            ByteBuffer buffer = bufferOf(place);
            sum += load(buffer, place) + load(buffer, place + last);
        }
        return sum;
    }

    private int loadFour(int stride) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long place = places[i];
            ByteBuffer buffer = bufferOf(place);
            sum += load(buffer, place) + load(buffer, place + stride);
            sum += load(buffer, place + 2L * stride) + load(buffer, place + 3L * stride);
        }
        return sum;
    }

    private @Nullable ByteBuffer bufferOf(long place) {
        return BY_ADDRESS ? null : buffers[(int) (place >>> Integer.SIZE)];
    }

    private static byte load(@Nullable ByteBuffer buffer, long place) {
        return BY_ADDRESS ? Raw.byteAt(place) : requireNonNull(buffer).get((int) place);
    }

    private static boolean isUnsafeWelcome() {
        String byDefault = Runtime.version().feature() < 24 ? "allow" : "warn";
        try {
            return System.getProperty("sun.misc.unsafe.memory.access", byDefault)
                            .equals("allow")
                    && Raw.ADDRESS_FIELD > 0;
        } catch (LinkageError absent) {
            return false;
        }
    }

    private static final class Raw {
        private static final MethodHandle GET_BYTE;
        private static final MethodHandle GET_LONG_FIELD;
        private static final long ADDRESS_FIELD;

        static {
            try {
                Object unsafe = NativeMemory.unsafe();
                Class<?> type = unsafe.getClass();
                MethodHandles.Lookup lookup = MethodHandles.publicLookup();
                GET_BYTE = lookup.bind(unsafe, "getByte", methodType(byte.class, long.class));
                GET_LONG_FIELD = lookup.bind(unsafe, "getLong", methodType(long.class, Object.class, long.class));
                ADDRESS_FIELD = (long) type.getMethod("objectFieldOffset", Field.class)
                        .invoke(unsafe, Buffer.class.getDeclaredField("address"));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }

        static long addressOf(Object buffer) {
            try {
                return (long) GET_LONG_FIELD.invokeExact(buffer, ADDRESS_FIELD);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        static byte byteAt(long address) {
            try {
                return (byte) GET_BYTE.invokeExact(address);
            } catch (Throwable e) {
                throw unchecked(e);
            }
        }

        /** A fault in a mapping is an {@link InternalError}, just as through a buffer. */
        private static Error unchecked(Throwable thrown) {
            return thrown instanceof Error error ? error : new LinkageError(thrown.getMessage(), thrown);
        }
    }
}
