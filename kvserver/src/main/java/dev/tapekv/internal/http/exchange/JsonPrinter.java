package dev.tapekv.internal.http.exchange;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tapekv.internal.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Writes text that is made of JSON, the same each time. */
public interface JsonPrinter {
    void write(JsonGenerator json) throws IOException;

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

    default void print(OutputStream out) {
        try (JsonGenerator json = Json.FACTORY.createGenerator(out)) {
            write(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
