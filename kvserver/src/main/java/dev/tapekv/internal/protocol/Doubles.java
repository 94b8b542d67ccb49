package dev.tapekv.internal.protocol;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tapekv.internal.store.format.Slice;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Doubles as Valkey reads and writes them. */
public final class Doubles {
    private static final double MAX_PRINTED_INTEGER = 0x1p62;
    private static final long MAX_EXACT_INTEGER = 1L << 53;
    private static final int MAX_PLAIN_BYTES = 18;

    private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");
    private static final Pattern DECIMAL = Pattern.compile("(?i)[+-]?(?=\\.?\\d)(\\d*+\\.?\\d*+)(?:e[+-]?\\d++)?");

    private Doubles() {}

    /** Throws a {@link CommandException} unless the text is a number that a double can hold, or an infinity. */
    public static double parse(Slice text) {
        double number = parseOrNaN(text);
        if (Double.isNaN(number)) {
            throw new CommandException("ERR value is not a valid float");
        }
        return number;
    }

    /** It allocates nothing for a number of up to 15 digits without an exponent. */
    public static double parseOrNaN(Slice text) {
        int length = text.length();
        boolean negative = length > 0 && text.byteAt(0) == '-';
        int first = negative ? 1 : 0;
        if (length == first || length > MAX_PLAIN_BYTES) {
            return parseAny(text.toString());
        }
        long digits = 0;
        long divisor = 0;
        for (int i = first; i < length; i++) {
            byte next = text.byteAt(i);
            if (next >= '0' && next <= '9') {
                digits = digits * 10 + (next - '0');
                divisor *= 10;
            } else if (next == '.' && divisor == 0 && i > first) {
                divisor = 1;
            } else {
                return parseAny(text.toString());
            }
        }
        if (digits > MAX_EXACT_INTEGER) {
            return parseAny(text.toString());
        }
        double number = (double) digits / Math.max(1, divisor); // Both are exact, so it is rounded only once.
        return negative ? -number : number;
    }

    /** For the ends of ranges, where Valkey reads an empty text as 0, and rounds a number that is out of range. */
    public static double parseLenientlyOrNaN(Slice text) {
        double number = text.length() == 0 ? 0 : parseOrNaN(text);
        return Double.isNaN(number) && DECIMAL.matcher(text.toString()).matches()
                ? Double.parseDouble(text.toString())
                : number;
    }

    private static double parseAny(String text) {
        Matcher decimal = DECIMAL.matcher(text);
        if (decimal.matches()) {
            double number = Double.parseDouble(text);
            boolean underflows = number == 0 && decimal.group(1).chars().anyMatch(digit -> digit > '0');
            return underflows || Double.isInfinite(number) ? Double.NaN : number;
        }
        if (INFINITY.matcher(text).matches()) {
            return text.charAt(0) == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.NaN;
    }

    static boolean printsAsInteger(double number) {
        return Math.abs(number) <= MAX_PRINTED_INTEGER
                && number == Math.rint(number)
                && Double.compare(number, -0.0) != 0;
    }

    /** The fewest digits that read back as the same number. */
    public static String format(double number) {
        if (printsAsInteger(number)) {
            return Long.toString((long) number);
        }
        if (Double.isNaN(number)) {
            return "nan";
        }
        String sign = number > 0 ? "" : "-";
        if (number == 0 || Double.isInfinite(number)) {
            return sign + (number == 0 ? "0" : "inf");
        }
        // Before Java 19, Double.toString may give more digits than needed.
        BigDecimal shortest = new BigDecimal(NumberOutput.toString(Math.abs(number), true)).stripTrailingZeros();
        if (Math.abs(number) < Double.MIN_NORMAL && shortest.precision() == 2) { // Where one would do, it gives two.
            BigDecimal rounded = shortest.round(new MathContext(1)).stripTrailingZeros();
            shortest = rounded.doubleValue() == Math.abs(number) ? rounded : shortest;
        }
        int scale = shortest.scale();
        int exponent = shortest.precision() - scale - 1;
        if (scale <= 0 ? scale > -8 : scale < 7 || Math.abs(exponent) < 4) {
            return sign + shortest.toPlainString();
        }
        return sign
                + shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                + (exponent < 0 ? "e" : "e+")
                + exponent;
    }
}
