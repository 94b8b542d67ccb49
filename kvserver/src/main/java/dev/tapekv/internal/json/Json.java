package dev.tapekv.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tapekv.CodecException;
import dev.tapekv.Codecs;
import dev.tapekv.internal.Limits;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Bytes and numbers in JSON, written exactly and read strictly. Readers take the parser's current token. */
public final class Json {
    /** Its parsers refuse a repeated field, and take a string as long as the largest value in base64. */
    public static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Limits.MAX_VALUE_BYTES / 2 * 3)
                    .build())
            .build();

    private static final int MAX_QUOTED_CHARS = 60;

    private Json() {}

    /** Writes {@code name} if the bytes are UTF-8, and {@code name_base64} if not, to a generator of bytes. */
    public static void writeBytesField(JsonGenerator json, String name, byte[] bytes) throws IOException {
        if (isUtf8(bytes)) {
            json.writeFieldName(name);
            json.writeUTF8String(bytes, 0, bytes.length);
        } else {
            json.writeBinaryField(name + "_base64", bytes);
        }
    }

    /** Writes an entry's {@code expires_at} and {@code content_type}, each only if it is set. */
    public static void writeAttributes(JsonGenerator json, long expiresAtMillis, String mediaType) throws IOException {
        if (expiresAtMillis != 0) {
            json.writeNumberField("expires_at", expiresAtMillis);
        }
        if (!mediaType.isEmpty()) {
            json.writeStringField("content_type", mediaType);
        }
    }

    public static String readText(String name, JsonParser json) throws IOException {
        requireString(name, json);
        return json.getText();
    }

    /** Reads a whole number from 1 to {@code max}. */
    public static long readPositive(String name, JsonParser json, long max) throws IOException {
        // Doubles first: an exponent such as 1e999999999 would be slow to work out exactly.
        if (json.currentToken().isNumeric() && json.getDoubleValue() >= 1 && json.getDoubleValue() <= (double) max) {
            BigDecimal number = new BigDecimal(json.getText());
            if (number.stripTrailingZeros().scale() <= 0 && number.compareTo(BigDecimal.valueOf(max)) <= 0) {
                return number.longValue();
            }
        }
        throw new InvalidEntryException(quote(name) + " must be a whole number from 1 to " + max);
    }

    /** A user's text for an error message: in quotes, on one line, and short. */
    public static String quote(String text) {
        String shown = text.codePointCount(0, text.length()) <= MAX_QUOTED_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_QUOTED_CHARS)) + "…";
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(shown)) + '"';
    }

    static byte[] readUtf8(String name, JsonParser json) throws IOException {
        try {
            return Codecs.string().encode(readText(name, json));
        } catch (CodecException e) {
            throw new InvalidEntryException(
                    quote(name) + " has half a surrogate pair; give bytes that are not text as " + name + "_base64");
        }
    }

    static byte[] readBase64(String name, JsonParser json) throws IOException {
        requireString(name, json);
        try {
            return json.getBinaryValue();
        } catch (JsonParseException | IllegalArgumentException e) {
            throw new InvalidEntryException(quote(name) + " is not base64 (the standard alphabet, with padding)");
        }
    }

    private static void requireString(String name, JsonParser json) throws InvalidEntryException {
        if (json.currentToken() != JsonToken.VALUE_STRING) {
            throw new InvalidEntryException(quote(name) + " must be a string");
        }
    }

    public static boolean isUtf8(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer discarded = CharBuffer.allocate(Math.min(bytes.length, 4096));
        CoderResult result;
        do {
            result = decoder.decode(in, discarded.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }
}
