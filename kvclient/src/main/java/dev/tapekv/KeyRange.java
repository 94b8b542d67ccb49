package dev.tapekv;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The keys from one bound, inclusive, to another, exclusive, and a direction to go through them in. Keys sort as unsigned
 * bytes, and the bounds mean the same in either direction. Any thread may use a range. It refers to the arrays that it is
 * given, so leave them unchanged.
 */
public final class KeyRange {
    /** The order of keys in a store. */
    public static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;

    private static final KeyRange ALL = new KeyRange(new byte[0], null, false);

    private final byte[] from;
    private final byte @Nullable [] to;
    private final boolean reversed;

    private KeyRange(byte[] from, byte @Nullable [] to, boolean reversed) {
        this.from = Objects.requireNonNull(from, "from");
        this.to = to;
        this.reversed = reversed;
    }

    /** Every key. */
    public static KeyRange all() {
        return ALL;
    }

    /** The keys from {@code from} on. */
    public static KeyRange atLeast(byte[] from) {
        return new KeyRange(from, null, false);
    }

    /** The keys from {@code from} on that are below {@code to}, which is null for no end. There may be no such keys. */
    public static KeyRange between(byte[] from, byte @Nullable [] to) {
        return new KeyRange(from, to, false);
    }

    /** The keys that start with {@code prefix}. */
    public static KeyRange startingWith(byte[] prefix) {
        int last = prefix.length - 1;
        while (last >= 0 && prefix[last] == (byte) 0xFF) {
            last--;
        }
        if (last < 0) {
            return atLeast(prefix);
        }
        byte[] end = Arrays.copyOf(prefix, last + 1);
        end[last]++;
        return between(prefix, end);
    }

    /** The same keys, in the other direction. */
    public KeyRange reversed() {
        return new KeyRange(from, to, !reversed);
    }

    /** The keys that are in both ranges, in this one's direction. */
    public KeyRange intersect(KeyRange other) {
        return within(other.from, other.to);
    }

    /** The part that follows {@code key} in this range's direction: the next page, given the last key of this one. */
    public KeyRange after(byte[] key) {
        return reversed ? within(from, key) : within(successor(key), to);
    }

    /** The part that does not follow {@code key} in this range's direction. */
    public KeyRange through(byte[] key) {
        return reversed ? within(key, to) : within(from, successor(key));
    }

    /** The lower bound, inclusive. */
    public byte[] from() {
        return from;
    }

    /** The upper bound, exclusive, or null if there is none. */
    public byte @Nullable [] to() {
        return to;
    }

    /** Whether the greatest key comes first. */
    public boolean isReversed() {
        return reversed;
    }

    /** Whether no key can be within the bounds. */
    public boolean isEmpty() {
        return !isBelow(from, to);
    }

    /** Whether the key is within the bounds. */
    public boolean contains(byte[] key) {
        return !isBelow(key, from) && isBelow(key, to);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeyRange range
                && Arrays.equals(from, range.from)
                && Arrays.equals(to, range.to)
                && reversed == range.reversed;
    }

    @Override
    public int hashCode() {
        return Objects.hash(Arrays.hashCode(from), Arrays.hashCode(to), reversed);
    }

    @Override
    public String toString() {
        HexFormat hex = HexFormat.of();
        return "[0x" + hex.formatHex(from) + ", " + (to == null ? "end" : "0x" + hex.formatHex(to))
                + (reversed ? ") reversed" : ")");
    }

    private KeyRange within(byte[] lower, byte @Nullable [] upper) {
        return new KeyRange(
                isBelow(from, lower) ? lower : from, upper != null && isBelow(upper, to) ? upper : to, reversed);
    }

    private static boolean isBelow(byte[] key, byte @Nullable [] bound) {
        return bound == null || Arrays.compareUnsigned(key, bound) < 0;
    }

    private static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }
}
