package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tapekv.internal.Limits;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers and checks the fields of one entry, for readers whose objects have other fields too. */
public final class EntryFields {
    private static final Set<String> NAMES =
            Set.of("key", "key_base64", "value", "value_base64", "expires_at", "content_type");

    private byte @Nullable [] key;
    private byte @Nullable [] value;
    private long expiresAtMillis;
    private String mediaType = "";

    /** Takes the field whose value is the parser's current token. An unknown name is an error: it may be a typo. */
    public void read(String name, JsonParser json) throws IOException {
        if (NAMES.contains(name) && isUnset(json)) {
            return;
        }
        switch (name) {
            case "key", "key_base64" -> {
                key = readOnce(key, "key", name, json);
                Limits.checkKey(key.length);
            }
            case "value", "value_base64" -> {
                value = readOnce(value, "value", name, json);
                Limits.checkValue(value.length);
            }
            case "expires_at" -> expiresAtMillis = readExpiry(name, json);
            case "content_type" -> mediaType = checkMediaType(Json.readText(name, json));
            default -> throw new InvalidEntryException("unknown field " + Json.quote(name));
        }
    }

    /** Tables have every field in every row, with null for none, or NaN if they come from Python. */
    static boolean isUnset(JsonParser json) throws IOException {
        return json.hasToken(JsonToken.VALUE_NULL) || (json.isNaN() && Double.isNaN(json.getDoubleValue()));
    }

    public byte[] key() throws InvalidEntryException {
        return required(key, "key");
    }

    public byte[] value() throws InvalidEntryException {
        return required(value, "value");
    }

    /** Whether there is a value or a media type. */
    public boolean hasContent() {
        return value != null || !mediaType.isEmpty();
    }

    /** 0 for never. */
    public long expiresAtMillis() {
        return expiresAtMillis;
    }

    /** Empty for none. */
    public String mediaType() {
        return mediaType;
    }

    /** Whether the text can be stored as a media type, and is safe to send back as a header. */
    public static boolean isMediaType(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return text.length() <= Limits.MAX_MEDIA_TYPE_BYTES;
    }

    /** Tools that fear for a 64-bit number, or that began with CSV, put it in a string, which is empty for none. */
    private static long readExpiry(String name, JsonParser json) throws IOException {
        return json.hasToken(JsonToken.VALUE_STRING) && json.getText().matches("|[1-9][0-9]{0,17}")
                ? Long.parseLong("0" + json.getText())
                : Json.readPositive(name, json, Long.MAX_VALUE);
    }

    private static String checkMediaType(String mediaType) throws InvalidEntryException {
        if (!isMediaType(mediaType)) {
            throw new InvalidEntryException("\"content_type\" must be at most 255 characters of printable ASCII");
        }
        return mediaType;
    }

    private static byte[] readOnce(byte @Nullable [] earlier, String part, String name, JsonParser json)
            throws IOException {
        if (earlier != null) {
            throw new InvalidEntryException("give \"" + part + "\" or \"" + part + "_base64\", not both");
        }
        return name.equals(part) ? Json.readUtf8(name, json) : Json.readBase64(name, json);
    }

    private static byte[] required(byte @Nullable [] bytes, String part) throws InvalidEntryException {
        if (bytes == null) {
            throw new InvalidEntryException("\"" + part + "\" or \"" + part + "_base64\" is missing");
        }
        return bytes;
    }
}
