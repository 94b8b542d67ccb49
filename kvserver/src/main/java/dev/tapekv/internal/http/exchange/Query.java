package dev.tapekv.internal.http.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A URL's parameters, as bytes. An unknown one is refused: a misspelt {@code ttl} must not pass for none. */
public final class Query {
    /** The one parameter that may be given more than once. */
    public static final String REPEATABLE = "arg";

    private static final Query EMPTY = new Query(Map.of(), List.of());

    private final Map<String, byte[]> values;
    private final List<byte[]> repeated;

    private Query(Map<String, byte[]> values, List<byte[]> repeated) {
        this.repeated = repeated;
        this.values = values;
    }

    public static Query of(HttpExchange exchange, List<String> knownNames) {
        String raw = exchange.queryString();
        if (raw.isEmpty()) {
            return EMPTY;
        }
        Map<String, byte[]> values = new HashMap<>();
        List<byte[]> repeated = new ArrayList<>();
        for (String pair : raw.split("&", -1)) {
            if (pair.isEmpty()) {
                continue;
            }
            String[] parts = pair.replace('+', ' ').split("=", 2); // As forms and most libraries encode a space.
            String name = new String(percentDecode(parts[0], 0), UTF_8);
            if (!knownNames.contains(name)) {
                String known = knownNames.isEmpty() ? "none" : String.join(", ", knownNames);
                throw new Problem(
                        400,
                        "unknown parameter " + Json.quote(name) + " (this request takes " + known
                                + "); in a key, write ? as %3F and & as %26");
            }
            byte[] value = percentDecode(parts.length == 2 ? parts[1] : "", 0);
            if (name.equals(REPEATABLE)) {
                repeated.add(value);
            } else if (values.put(name, value) != null) {
                throw new Problem(400, "the parameter " + name + " is given twice");
            }
        }
        return new Query(values, repeated);
    }

    /** Decodes once, from {@code start} on. Each character stands for a byte. */
    public static byte[] percentDecode(String encoded, int start) {
        byte[] bytes = encoded.getBytes(ISO_8859_1);
        int length = 0;
        for (int i = start; i < bytes.length; i += encoded.charAt(i) == '%' ? 3 : 1) {
            bytes[length++] = encoded.charAt(i) == '%' ? escapedByte(encoded, i) : bytes[i];
        }
        return Arrays.copyOf(bytes, length);
    }

    private static byte escapedByte(String encoded, int percentIndex) {
        try {
            return (byte) HexFormat.fromHexDigits(encoded, percentIndex + 1, percentIndex + 3);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new Problem(400, "in a URL, write a percent sign as %25");
        }
    }

    public List<byte[]> repeated() {
        return repeated;
    }

    public byte @Nullable [] bytes(String name) {
        return values.get(name);
    }

    public @Nullable String text(String name) {
        byte[] value = values.get(name);
        return value == null ? null : new String(value, UTF_8);
    }

    /** A whole number from 1 to {@code max}, or {@code absent}. */
    public long positive(String name, long max, long absent) {
        String text = text(name);
        if (text == null) {
            return absent;
        }
        long number = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : 0;
        if (number < 1 || number > max) {
            throw new Problem(400, name + " must be a whole number from 1 to " + max + ", not " + Json.quote(text));
        }
        return number;
    }

    public boolean flag(String name) {
        String text = text(name);
        if (text != null && !text.equals("true") && !text.equals("false")) {
            throw new Problem(400, name + " must be true or false, not " + Json.quote(text));
        }
        return "true".equals(text);
    }
}
