package dev.tapekv.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;

/** An import either names a bad line, or gives entries that survive an export and a second import. */
public final class ImportFuzzer {
    private ImportFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        JsonLines lines = new JsonLines(new ByteArrayInputStream(input));
        for (Piece entry; (entry = nextUnlessBad(lines)) != null; ) {
            ByteArrayOutputStream exported = new ByteArrayOutputStream();
            try (JsonGenerator json = Json.FACTORY.createGenerator(exported)) {
                entry.write(json);
            }
            Piece again = new JsonLines(new ByteArrayInputStream(exported.toByteArray())).next();
            if (!Arrays.equals(again.key(), entry.key())
                    || !Arrays.equals(again.value(), entry.value())
                    || again.expiresAtMillis() != entry.expiresAtMillis()
                    || !again.mediaType().equals(entry.mediaType())) {
                throw new AssertionError("an entry changed on its way through an export");
            }
        }
    }

    private static Piece nextUnlessBad(JsonLines lines) throws IOException {
        try {
            return lines.next();
        } catch (InvalidEntryException e) {
            if (!e.getMessage().matches("(?s)line [1-9][0-9]*: .+")) {
                throw e;
            }
            return null;
        }
    }
}
