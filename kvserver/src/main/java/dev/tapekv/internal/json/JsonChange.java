package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.Change.Kind;
import dev.tapekv.internal.watch.RawChange;
import java.io.IOException;

/** A change as HTTP and the command line show it. The fields of a put of a string are those of its line in an export. */
public final class JsonChange {
    private JsonChange() {}

    public static String event(RawChange change) {
        return switch (change.kind()) {
            case PUT -> "put";
            case DELETE, EVICT -> "delete";
            case EXPIRE -> "expire";
            case CLEAR -> "clear";
        };
    }

    public static void writeFields(JsonGenerator json, RawChange change) throws IOException {
        if (change.kind() != Kind.CLEAR) {
            Json.writeBytesField(json, "key", change.key());
        }
        byte[] value = change.value();
        if (value != null) {
            Json.writeBytesField(json, "value", value);
        } else if (change.kind() == Kind.PUT) {
            json.writeStringField("type", change.type());
        } else if (change.kind() == Kind.EVICT) {
            json.writeBooleanField("evicted", true);
        }
        Json.writeAttributes(json, change.expiresAtMillis(), change.mediaType());
    }
}
