package dev.tapekv.internal.types;

import java.util.OptionalLong;

/**
 * An integer that lies in some adjacent bits of a string, its highest bit first.
 *
 * @param width from 1 to 64 if it is signed, and otherwise to 63
 */
public record BitField(long firstBit, int width, boolean signed) {
    /** What becomes of a number that does not fit. */
    public enum Overflow {
        WRAP,
        SAT,
        FAIL
    }

    /** The length of the shortest string that has all of it. */
    public long endByte() {
        return (firstBit + width + 7) >> 3;
    }

    /** Of a number and an increment. Empty if that does not fit, and is to fail. */
    public OptionalLong sum(long number, long increment, Overflow overflow) {
        long max = ~(-1L << (signed ? width - 1 : width));
        long min = signed ? ~max : 0;
        long sum = number + increment;
        boolean pastLong = ((number ^ sum) & (increment ^ sum)) < 0;
        if (!pastLong && sum >= min && sum <= max) {
            return OptionalLong.of(sum);
        }
        return switch (overflow) {
            case WRAP -> OptionalLong.of(wrap(sum));
            case SAT -> OptionalLong.of((pastLong ? increment > 0 : sum > max) ? max : min);
            case FAIL -> OptionalLong.empty();
        };
    }

    /** Likewise of a number alone. As in Redis, a negative one is too large for a field without a sign. */
    public OptionalLong fit(long number, Overflow overflow) {
        return !signed && number < 0 && overflow == Overflow.SAT
                ? sum(Long.MAX_VALUE, 1, overflow)
                : sum(number, 0, overflow);
    }

    /** The number that the lowest {@link #width} of these bits stand for. */
    long wrap(long bits) {
        int unused = Long.SIZE - width;
        return signed ? bits << unused >> unused : bits << unused >>> unused;
    }
}
