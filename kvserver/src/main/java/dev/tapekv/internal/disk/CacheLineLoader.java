package dev.tapekv.internal.disk;

import static java.util.Objects.requireNonNull;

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
    private static final int MAX_RANGE_BYTES = 3 * CACHE_LINE_BYTES + Long.BYTES;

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
            places[count++] = UnsafeMemory.addressOf(buffer) + offset;
        }
    }

    /** Loads from each line of every range once: a line apart, and then from its last word. Ranges start at whole words. */
    public void fetch() {
        int last = Math.max(0, rangeBytes - Long.BYTES);
        int sum = 0;
        for (int i = 0; i < count; i++) {
            long place = places[i];
            ByteBuffer buffer = bufferOf(place);
            sum += load(buffer, place) + load(buffer, place + last);
            if (last > CACHE_LINE_BYTES) {
                sum += load(buffer, place + CACHE_LINE_BYTES);
            }
            if (last > 2 * CACHE_LINE_BYTES) {
                sum += load(buffer, place + 2 * CACHE_LINE_BYTES);
            }
        }
        sink = sum;
    }

    private @Nullable ByteBuffer bufferOf(long place) {
        return BY_ADDRESS ? null : buffers[(int) (place >>> Integer.SIZE)];
    }

    private static byte load(@Nullable ByteBuffer buffer, long place) {
        return BY_ADDRESS ? UnsafeMemory.byteAt(place) : requireNonNull(buffer).get((int) place);
    }

    private static boolean isUnsafeWelcome() {
        String byDefault = Runtime.version().feature() < 24 ? "allow" : "warn";
        try {
            return System.getProperty("sun.misc.unsafe.memory.access", byDefault)
                            .equals("allow")
                    && UnsafeMemory.addressOf(ByteBuffer.allocateDirect(1)) != 0;
        } catch (LinkageError absent) {
            return false;
        }
    }
}
