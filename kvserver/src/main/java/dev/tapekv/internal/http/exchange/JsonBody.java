package dev.tapekv.internal.http.exchange;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import java.io.IOException;
import java.util.Map;

/** Writes the fields of a JSON object that is a response's body. */
public interface JsonBody extends JsonPrinter {
    String MEDIA_TYPE = "application/json";

    /** The most heap that a byte takes on its way into a body: six characters of escape, in two copies, and itself. */
    int HEAP_BYTES_PER_BYTE = 13;

    void writeFields(JsonGenerator json) throws IOException;

    static byte[] object(JsonBody body) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        body.print(bytes);
        return bytes.toByteArray();
    }

    @Override
    default void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        writeFields(json);
        json.writeEndObject();
        json.writeRaw('\n');
    }

    /** The values are texts and numbers. */
    static void writeFields(JsonGenerator json, Map<String, Object> fields) throws IOException {
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            json.writePOJOField(field.getKey(), field.getValue());
        }
    }
}
