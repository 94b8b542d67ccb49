package dev.tapekv.internal.http.routes;

import static java.util.Objects.requireNonNull;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.json.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a listing goes on: a bound between one page's keys and the next one's, in base64url. It leaves out the listing's
 * prefix, so that the two together always fit in a URL.
 */
final class PageCursor {
    private static final String MARK = "k";
    private static final int MAX_UNSHORTENED_BYTES = 256;

    /** Older servers gave out positions in a listing that could repeat keys. For those it is right to start afresh. */
    private static final Pattern START = Pattern.compile("([0-9]{1,16}(-[0-9]{1,16}-[0-9]{1,18})?)?");

    private PageCursor() {}

    /** The cursor that leads to {@code rest}, which follows {@code lastKey} and begins with {@code nextKey}. */
    static String of(byte[] prefix, KeyRange rest, byte[] lastKey, byte[] nextKey) {
        byte[] bound = rest.isReversed() ? requireNonNull(rest.to()) : rest.from();
        if (bound.length - prefix.length > MAX_UNSHORTENED_BYTES) {
            // Proxies take URLs of a few kilobytes. The greater key's start is enough to tell the two apart.
            bound = Arrays.copyOf(rest.isReversed() ? lastKey : nextKey, Arrays.mismatch(lastKey, nextKey) + 1);
        }
        return encode(Arrays.copyOfRange(bound, prefix.length, bound.length));
    }

    /** What is left of {@code range} at the cursor. */
    static KeyRange rest(byte[] prefix, KeyRange range, @Nullable String cursor) {
        if (cursor == null || START.matcher(cursor).matches()) {
            return range;
        }
        byte[] suffix = decode(cursor);
        byte[] bound = ByteBuffer.allocate(prefix.length + suffix.length)
                .put(prefix)
                .put(suffix)
                .array();
        return range.intersect(range.isReversed() ? KeyRange.between(prefix, bound) : KeyRange.atLeast(bound));
    }

    /** A scanning procedure's cursor is a whole key in the same form. */
    static String encode(byte[] bytes) {
        return MARK + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    static byte[] decode(String cursor) {
        try {
            if (cursor.startsWith(MARK) && !cursor.endsWith("=")) {
                return Base64.getUrlDecoder().decode(cursor.substring(MARK.length()));
            }
        } catch (IllegalArgumentException notBase64) {
            // Refused below.
        }
        throw new Problem(400, "the cursor " + Json.quote(cursor) + " is not one that a page gave");
    }
}
