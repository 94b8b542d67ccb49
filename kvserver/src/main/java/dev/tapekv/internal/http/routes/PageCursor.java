package dev.tapekv.internal.http.routes;

import dev.tapekv.internal.http.exchange.Problem;
import dev.tapekv.internal.json.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a listing goes on. The store scans in steps of a few keys, and a page may have to end inside one to honour its
 * limit. Within a step, keys are therefore given out in the order of a fingerprint.
 *
 * @param start the store's cursor before the step
 * @param end the store's cursor after it, when it was begun
 * @param nextFingerprint keys of the step with a lower one have been given out; 0 if the step has not been begun
 */
record PageCursor(long start, long end, long nextFingerprint) {
    private static final Pattern FORM = Pattern.compile("([0-9]{1,16})(?:-([0-9]{1,16})-([0-9]{1,18}))?");

    static PageCursor before(long start) {
        return new PageCursor(start, 0, 0);
    }

    static PageCursor parse(@Nullable String text) {
        if (text == null || text.isEmpty()) {
            return before(0);
        }
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new Problem(400, "the cursor " + Json.quote(text) + " is not one that a page gave");
        }
        long start = Long.parseLong(parts.group(1));
        return parts.group(2) == null
                ? before(start)
                : new PageCursor(start, Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)));
    }

    /** FNV-1a, cut to 18 digits. */
    static long fingerprint(byte[] key) {
        long hash = 0xcbf29ce484222325L;
        for (byte next : key) {
            hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
        }
        return hash & (-1L >>> 5);
    }

    /** A step that ends elsewhere now covers other keys, so all of it is given out again. */
    boolean hasGivenOut(long fingerprint, long stepEnd) {
        return stepEnd == end && fingerprint < nextFingerprint;
    }

    String toText() {
        return nextFingerprint == 0 ? Long.toString(start) : start + "-" + end + "-" + nextFingerprint;
    }
}
