package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.HttpExchange;
import io.undertow.util.Headers;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request for one range of a value's bytes.
 *
 * @param first negative if {@code last} is the length of a suffix
 * @param ifRange the tag that the value must have, or else all of it is sent
 */
record RangeHeader(long first, long last, @Nullable String ifRange) {
    private static final Pattern ONE_RANGE =
            Pattern.compile("bytes=\\s*(?!-\\s*$)([0-9]*)-([0-9]*)\\s*", Pattern.CASE_INSENSITIVE);
    private static final BigInteger PAST_ANY_VALUE = BigInteger.valueOf(Integer.MAX_VALUE);

    /** The bytes from {@code from} up to {@code to}. If there are none, the range cannot be satisfied. */
    record Span(int from, int to) {
        int length() {
            return to - from;
        }
    }

    /** Null unless it asks for one range; HTTP allows all others to be answered with the whole. */
    static @Nullable RangeHeader of(HttpExchange exchange) {
        String text = exchange.listHeader(Headers.RANGE);
        Matcher range = text == null ? null : ONE_RANGE.matcher(text);
        if (range == null || !range.matches()) {
            return null;
        }
        long first = numberOr(range.group(1), -1);
        long last = numberOr(range.group(2), Integer.MAX_VALUE);
        return last < first ? null : new RangeHeader(first, last, exchange.header(Headers.IF_RANGE));
    }

    private static long numberOr(String digits, long absent) {
        return digits.isEmpty()
                ? absent
                : new BigInteger(digits).min(PAST_ANY_VALUE).longValue();
    }

    /** Null if the whole is to be sent. */
    @Nullable
    Span of(long version, int length) {
        if (length == 0 || (ifRange != null && !ifRange.equals(EntityTags.of(version)))) {
            return null;
        }
        return first < 0
                ? new Span((int) Math.max(0, length - last), length)
                : new Span((int) Math.min(first, length), (int) Math.min(last + 1, length));
    }
}
