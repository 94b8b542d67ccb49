package dev.tapekv.internal.http.exchange;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.tapekv.internal.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the fields of a JSON object that is a response's body. */
public interface JsonBody {
    String MEDIA_TYPE = "application/json";

    /** The most heap that a byte takes on its way into a body: six characters of escape, in two copies, and itself. */
    int HEAP_BYTES_PER_BYTE = 13;

    void writeFields(JsonGenerator json) throws IOException;

    static byte[] object(JsonBody body) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        body.print(bytes);
        return bytes.toByteArray();
    }

    /** Prints it without keeping the bytes, so that the memory for them can be had first, and is no more than they need. */
    default int length() {
        return printInto(null);
    }

    default byte[] toBytes(int length) {
        byte[] bytes = new byte[length];
        printInto(bytes);
        return bytes;
    }

    private int printInto(byte @Nullable [] target) {
        var out = new OutputStream() {
            int length;

            @Override
            public void write(int single) {
                write(new byte[] {(byte) single}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int count) {
                if (target != null) {
                    System.arraycopy(bytes, offset, target, length, count);
                }
                length += count;
            }
        };
        print(out);
        return out.length;
    }

    private void print(OutputStream out) {
        try (JsonGenerator json = Json.FACTORY.createGenerator(out)) {
            json.writeStartObject();
            writeFields(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The values are texts and numbers. */
    static void writeFields(JsonGenerator json, Map<String, Object> fields) throws IOException {
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            json.writePOJOField(field.getKey(), field.getValue());
        }
    }
}
