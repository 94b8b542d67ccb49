package dev.tapekv.internal.protocol;

import dev.tapekv.internal.store.format.Slice;

/** Longs as ASCII digits, without allocating. */
public final class Decimals {
    public static final int MAX_BYTES = 20;

    private Decimals() {}

    /** Returns the offset after the last digit. */
    public static int write(long number, byte[] target, int offset) {
        return number >= 0 && number < 1000
                ? writeSmall((int) number, target, offset)
                : writeAny(number, target, offset);
    }

    /** Most lengths are, and they need no loop. */
    private static int writeSmall(int number, byte[] target, int offset) {
        int end = offset;
        if (number >= 100) {
            target[end++] = (byte) ('0' + number / 100);
        }
        if (number >= 10) {
            target[end++] = (byte) ('0' + number / 10 % 10);
        }
        target[end] = (byte) ('0' + number % 10);
        return end + 1;
    }

    private static int writeAny(long number, byte[] target, int offset) {
        int end = offset + 1;
        if (number < 0) {
            target[offset] = '-';
            end++;
        }
        long rest = number < 0 ? number : -number; // Negative, because Long.MIN_VALUE has no positive twin.
        for (long bound = -10; rest <= bound; bound *= 10) {
            end++;
            if (bound < Long.MIN_VALUE / 10) {
                break;
            }
        }
        int position = end;
        do {
            target[--position] = (byte) ('0' - rest % 10);
            rest /= 10;
        } while (rest != 0);
        return end;
    }

    /** Reads the one spelling that {@link #write} gives each number: no plus sign, blanks or leading zeros. */
    public static long parse(Slice text) {
        int length = text.length();
        boolean negative = length > 1 && text.byteAt(0) == '-';
        int first = negative ? 1 : 0;
        if (length == 0 || length > MAX_BYTES || (text.byteAt(first) == '0' && length > 1)) {
            throw CommandException.notAnInteger();
        }
        long negated = 0;
        for (int i = first; i < length; i++) {
            int digit = text.byteAt(i) - '0';
            if (digit < 0 || digit > 9 || negated < (Long.MIN_VALUE + digit) / 10) {
                throw CommandException.notAnInteger();
            }
            negated = negated * 10 - digit;
        }
        if (!negative && negated == Long.MIN_VALUE) {
            throw CommandException.notAnInteger();
        }
        return negative ? negated : -negated;
    }
}
