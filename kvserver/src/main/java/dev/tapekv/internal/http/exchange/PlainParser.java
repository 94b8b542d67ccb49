package dev.tapekv.internal.http.exchange;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.undertow.util.HeaderMap;
import io.undertow.util.Headers;
import io.undertow.util.HttpString;
import io.undertow.util.Methods;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes one connection's <em>plain</em> requests: a GET or PUT of a key that has arrived whole and alone, with no query,
 * and with only the usual headers, each once and spelt in the usual way. It refuses nothing: all else is Undertow's to judge.
 */
final class PlainParser {
    private static final int MAX_HEAD_BYTES = 1024;
    private static final byte[] GET = "GET /kv/".getBytes(US_ASCII);
    private static final byte[] PUT = "PUT /kv/".getBytes(US_ASCII);
    private static final byte[] VERSION = " HTTP/1.1\r\n".getBytes(US_ASCII);
    private static final int PATH_OFFSET = "GET ".length();

    private static final Pattern WORDS = Pattern.compile("[!-~]++(?: [!-~]++)*+");
    private static final Map<String, Pattern> USUAL_HEADERS = Map.of(
            "host", Pattern.compile("[A-Za-z0-9.-]+(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}))?"),
            "content-length", Pattern.compile("[0-9]{1,5}"),
            "connection", Pattern.compile("[Kk]eep-[Aa]live"),
            "content-type", WORDS,
            "authorization", WORDS,
            "if-match", WORDS,
            "if-none-match", WORDS,
            "accept", WORDS,
            "accept-encoding", WORDS,
            "user-agent", WORDS);

    /** Its headers are shared with other requests, and must not be changed. */
    @SuppressWarnings("ArrayRecordComponent") // Carried, never compared.
    record Request(HttpString method, String path, HeaderMap headers, byte[] body) {}

    /** A client tends to repeat its header lines, so the last are kept, up to the blank line, with what they say. */
    private byte @Nullable [] lines;

    private HeaderMap headers = new HeaderMap();
    private int bodyBytes;

    /** Null unless the bytes are exactly one plain request. */
    @Nullable
    Request parse(byte[] bytes) {
        boolean isGet = hasAt(bytes, 0, GET);
        if (!isGet && !hasAt(bytes, 0, PUT)) {
            return null;
        }
        int pathEnd = endOfPath(bytes);
        int linesStart = pathEnd + VERSION.length;
        if (!hasAt(bytes, pathEnd, VERSION)) {
            return null;
        }
        if (lines == null || !hasAt(bytes, linesStart, lines)) {
            lines = readHeaders(bytes, linesStart);
        }
        if (lines == null || linesStart + lines.length + bodyBytes != bytes.length || (isGet && bodyBytes > 0)) {
            return null;
        }
        return new Request(
                isGet ? Methods.GET : Methods.PUT,
                new String(bytes, PATH_OFFSET, pathEnd - PATH_OFFSET, US_ASCII),
                headers,
                Arrays.copyOfRange(bytes, bytes.length - bodyBytes, bytes.length));
    }

    private static boolean hasAt(byte[] bytes, int offset, byte[] wanted) {
        int end = offset + wanted.length;
        return end <= bytes.length && Arrays.equals(bytes, offset, end, wanted, 0, wanted.length);
    }

    private static int endOfPath(byte[] bytes) {
        int limit = Math.min(bytes.length - 2, MAX_HEAD_BYTES);
        int at = GET.length;
        while (at < limit
                && (isUnescaped(bytes[at]) || (bytes[at] == '%' && isHex(bytes[at + 1]) && isHex(bytes[at + 2])))) {
            at++;
        }
        return at;
    }

    private static boolean isUnescaped(byte each) {
        int letter = each | ('a' - 'A');
        return (each >= '-' && each <= ':') || (letter >= 'a' && letter <= 'z') || each == '_' || each == '~';
    }

    private static boolean isHex(byte each) {
        return Character.digit(each, 16) >= 0;
    }

    /** Returns their lines, or null if they are not plain. */
    private byte @Nullable [] readHeaders(byte[] bytes, int start) {
        String text = new String(bytes, start, Math.min(bytes.length - start, MAX_HEAD_BYTES), US_ASCII);
        headers = new HeaderMap();
        int at = 0;
        for (int end; (end = text.indexOf("\r\n", at)) != at; at = end + 2) {
            int colon = text.indexOf(": ", at);
            String name =
                    colon < 0 || colon > end ? "" : text.substring(at, colon).toLowerCase(Locale.ROOT);
            Pattern usual = USUAL_HEADERS.get(name);
            if (usual == null
                    || headers.contains(name)
                    || !usual.matcher(text).region(colon + 2, end).matches()) {
                return null;
            }
            headers.add(new HttpString(name), text.substring(colon + 2, end));
        }
        String length = headers.getFirst(Headers.CONTENT_LENGTH);
        bodyBytes = length == null ? 0 : Integer.parseInt(length);
        return headers.contains(Headers.HOST) ? Arrays.copyOfRange(bytes, start, start + at + 2) : null;
    }
}
