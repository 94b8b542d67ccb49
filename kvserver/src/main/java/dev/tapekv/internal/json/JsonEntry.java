package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/** What an entry has besides its key and value, as an export and HTTP write it. */
public final class JsonEntry {
    private JsonEntry() {}

    /** Writes {@code expires_at} and {@code content_type}, each only if it is set. */
    public static void writeAttributes(JsonGenerator json, long expiresAtMillis, String mediaType) throws IOException {
        if (expiresAtMillis != 0) {
            json.writeNumberField("expires_at", expiresAtMillis);
        }
        if (!mediaType.isEmpty()) {
            json.writeStringField("content_type", mediaType);
        }
    }
}
