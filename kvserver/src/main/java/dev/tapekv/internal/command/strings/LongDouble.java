package dev.tapekv.internal.command.strings;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The 80-bit floating-point number in which Redis, on x86, computes {@code INCRBYFLOAT}. A Java {@code double} would give
 * other digits. Its value is {@code significand * 2^exponent}.
 */
public record LongDouble(BigInteger significand, int exponent) {
    public static final LongDouble ZERO = new LongDouble(BigInteger.ZERO, 0);

    private static final int SIGNIFICAND_BITS = 64;
    private static final int MIN_EXPONENT = -16_445;
    private static final int OVERFLOW_EXPONENT = 16_384;
    private static final LongDouble INFINITE = new LongDouble(BigInteger.ONE, OVERFLOW_EXPONENT);
    private static final int PRINTED_DECIMALS = 17;
    private static final int MAX_TEXT_BYTES = 5119;

    /** With any digits that fit in the text, a larger exponent of two is out of range. */
    private static final int MAX_WRITTEN_BINARY_EXPONENT = 40_000;

    private static final int MAX_WRITTEN_DECIMAL_EXPONENT = 11_000;

    private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");
    private static final Pattern DECIMAL =
            Pattern.compile("(?i)([+-]?)(?=\\.?\\d)(\\d*+)\\.?(\\d*+)(?:e([+-]?\\d++))?");
    private static final Pattern HEXADECIMAL =
            Pattern.compile("(?i)([+-]?)0x(?=\\.?[\\da-f])([\\da-f]*+)\\.?([\\da-f]*+)(?:p([+-]?\\d++))?");

    /** Reads what C's {@code strtold} does, short of blanks, NaN, and numbers that are too large or small to hold. */
    static LongDouble parse(Slice bytes) {
        if (bytes.length() > MAX_TEXT_BYTES) {
            throw invalid();
        }
        String text = bytes.toString();
        Matcher decimal = DECIMAL.matcher(text);
        if (decimal.matches()) {
            return ofParts(decimal, false);
        }
        Matcher hexadecimal = HEXADECIMAL.matcher(text);
        if (hexadecimal.matches()) {
            return ofParts(hexadecimal, true);
        }
        if (INFINITY.matcher(text).matches()) {
            return INFINITE;
        }
        throw invalid();
    }

    static CommandException invalid() {
        return new CommandException("ERR value is not a valid float");
    }

    /** Also true of a sum that is not a number. */
    public boolean isInfinite() {
        return significand.abs().bitLength() + exponent > OVERFLOW_EXPONENT;
    }

    LongDouble plus(LongDouble other) {
        if (isInfinite() || other.isInfinite()) {
            return INFINITE;
        }
        int common = Math.min(exponent, other.exponent);
        return rounded(
                significand.shiftLeft(exponent - common).add(other.significand.shiftLeft(other.exponent - common)),
                common);
    }

    /** With no exponent and no trailing zeros. */
    String toDecimal() {
        BigInteger scaled = significand.multiply(BigInteger.TEN.pow(PRINTED_DECIMALS));
        String text = new BigDecimal(shiftRounding(scaled, -exponent), PRINTED_DECIMALS).toPlainString();
        int end = text.length();
        while (text.charAt(end - 1) == '0') {
            end--;
        }
        return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
    }

    /** The groups are the sign, the digits before and after the point, and the exponent. */
    private static LongDouble ofParts(Matcher parts, boolean hexadecimal) {
        BigInteger digits = new BigInteger(parts.group(1) + parts.group(2) + parts.group(3), hexadecimal ? 16 : 10);
        if (digits.signum() == 0) {
            return ZERO;
        }
        BigInteger written = parts.group(4) == null ? BigInteger.ZERO : new BigInteger(parts.group(4));
        int bound = hexadecimal ? MAX_WRITTEN_BINARY_EXPONENT : MAX_WRITTEN_DECIMAL_EXPONENT;
        if (written.abs().compareTo(BigInteger.valueOf(bound)) > 0) {
            throw invalid();
        }
        int fractionDigits = parts.group(3).length();
        LongDouble number = hexadecimal
                ? rounded(digits, written.intValue() - 4 * fractionDigits)
                : timesPowerOfTen(digits, written.intValue() - fractionDigits);
        if (number.isInfinite() || number.significand.signum() == 0) {
            throw invalid();
        }
        return number;
    }

    private static LongDouble timesPowerOfTen(BigInteger digits, int power) {
        BigInteger factor = BigInteger.TEN.pow(Math.abs(power));
        if (power >= 0) {
            return rounded(digits.multiply(factor), 0);
        }
        // More bits than are kept, and then one that tells a remainder from an exact tie.
        int extraBits = factor.bitLength() + SIGNIFICAND_BITS + 2;
        BigInteger[] division = digits.shiftLeft(extraBits).divideAndRemainder(factor);
        return rounded(division[0].shiftLeft(1).add(BigInteger.valueOf(division[1].signum())), -extraBits - 1);
    }

    private static LongDouble rounded(BigInteger exact, int exponent) {
        if (exact.signum() == 0) {
            return ZERO;
        }
        int droppedBits = Math.max(exact.abs().bitLength() - SIGNIFICAND_BITS, MIN_EXPONENT - exponent);
        return new LongDouble(shiftRounding(exact, droppedBits), exponent + droppedBits);
    }

    /** Divides by {@code 2^bits}, to the nearest integer; a tie goes to the even one. */
    private static BigInteger shiftRounding(BigInteger number, int bits) {
        BigInteger floor = number.shiftRight(bits);
        boolean halfOrMore = bits > 0 && number.testBit(bits - 1);
        boolean up = halfOrMore && (number.getLowestSetBit() < bits - 1 || floor.testBit(0));
        return up ? floor.add(BigInteger.ONE) : floor;
    }
}
