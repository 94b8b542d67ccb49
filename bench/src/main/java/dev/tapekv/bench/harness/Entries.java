package dev.tapekv.bench.harness;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Makes the binary key and value of any entry number, into reused arrays. Keys come in no order. A value starts and
 * ends with its entry's number, so that every read can be checked at next to no cost.
 */
public final class Entries {
    /** The sizes of most benchmarks. */
    public static final int KEY_BYTES = 16;

    public static final int VALUE_BYTES = 100;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private Entries() {}

    public static byte[] newValue(int valueBytes) {
        byte[] value = new byte[valueBytes];
        new SplittableRandom(1).nextBytes(value);
        return value;
    }

    /** Fills a key of 8 or 16 bytes. */
    public static byte[] key(long number, byte[] key) {
        LONG.set(key, key.length - Long.BYTES, number);
        LONG.set(key, 0, scramble(number));
        return key;
    }

    public static byte[] value(long number, byte[] value) {
        LONG.set(value, 0, number);
        LONG.set(value, value.length - Long.BYTES, number);
        return value;
    }

    /** Puts entries of a 16-byte key and a 100-byte value, in random key order and in reused arrays. */
    public static void putAll(int entries, BiConsumer<byte[], byte[]> store) {
        byte[] key = new byte[KEY_BYTES];
        byte[] value = newValue(VALUE_BYTES);
        for (int number = 0; number < entries; number++) {
            store.accept(key(number, key), value(number, value));
        }
    }

    /** Puts the same entries in key order, in arrays that the store may keep. */
    public static void putAllSorted(int entries, BiConsumer<byte[], byte[]> store) {
        byte[] value = newValue(VALUE_BYTES);
        IntStream.range(0, entries)
                .boxed()
                .sorted((left, right) -> Long.compareUnsigned(scramble(left), scramble(right)))
                .forEach(number -> store.accept(key(number, new byte[KEY_BYTES]), value(number, value.clone())));
    }

    /** A key's first 8 bytes, as a number that sorts as the key does. No two entries share one. */
    public static long head(byte[] key) {
        return longAt(key, 0) ^ Long.MIN_VALUE;
    }

    /** The {@link #head} of each entry. */
    public static LongStream heads(int entries) {
        return LongStream.range(0, entries).map(number -> scramble(number) ^ Long.MIN_VALUE);
    }

    public static void check(long number, boolean found, byte[] value) {
        if (!found || longAt(value, 0) != number || longAt(value, value.length - Long.BYTES) != number) {
            throw new BenchFailure("entry " + number + (found ? " came back with another's value" : " is missing"));
        }
    }

    public static long longAt(byte[] bytes, int offset) {
        return (long) LONG.get(bytes, offset);
    }

    /** A one-to-one mix, so that different numbers never collide. */
    public static long scramble(long number) {
        long mixed = (number + 1) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }
}
