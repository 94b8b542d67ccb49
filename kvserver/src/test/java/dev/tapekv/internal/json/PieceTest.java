package dev.tapekv.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PieceTest {
    @Test
    void textStaysReadableAndOtherBytesBecomeBase64() throws IOException {
        assertThat(write(Piece.ofString(0, "é\n😀".getBytes(UTF_8), new byte[] {-1, 0}, 17, "a/b")))
                .isEqualTo("{\"key\":\"é\\n😀\",\"value_base64\":\"/wA=\",\"expires_at\":17,\"content_type\":\"a/b\"}");
        assertThat(write(Piece.ofString(0, new byte[0], new byte[0], 0, "")))
                .isEqualTo("{\"key\":\"\",\"value\":\"\"}");
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void anyBytesSurvive(long seed) throws IOException {
        Random random = new Random(seed);
        for (int i = 0; i < 2000; i++) {
            byte[] key = new byte[random.nextInt(5)];
            random.nextBytes(key);
            byte[] value = new String(key, UTF_8).repeat(random.nextInt(3000)).getBytes(UTF_8);
            Piece entry = Piece.ofString(0, key, value, random.nextLong() >>> 1, "text/plain; x=\"y\"");
            Piece copy = read(write(entry));
            assertThat(copy.key()).isEqualTo(key);
            assertThat(copy.value()).isEqualTo(value);
            assertThat(copy.expiresAtMillis()).isEqualTo(entry.expiresAtMillis());
            assertThat(copy.mediaType()).isEqualTo(entry.mediaType());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            []                                             | expected an object
            {"key":"k"}                                    | "value" or "value_base64" is missing
            {"key":"k","key_base64":"aw==","value":""}     | not both
            {"key":"k","key":"l","value":""}               | Duplicate
            {"key":1,"value":""}                           | "key" must be a string
            {"key":"k","value":{"a":1}}                    | "value" must be a string
            {"key":"\\ud800","value":""}                   | surrogate
            {"key":"k","value_base64":"a"}                 | not base64
            {"key":"k","value_base64":"a!=="}              | not base64
            {"key":"k","value":"","expires_at":0}          | whole number from 1
            {"key":"k","value":"","expires_at":1.5}        | whole number from 1
            {"key":"k","value":"","expires_at":1e99999999} | whole number from 1
            {"key":"k","value":"","content_type":"a\\r\\n"} | printable ASCII
            {"key":"k","value":"","expire_at":5}           | unknown field "expire_at"
            """)
    void aBadEntryIsRefusedByName(String text, String cause) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(IOException.class).hasMessageContaining(cause);
    }

    private static String write(Piece entry) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.FACTORY.createGenerator(out)) {
            entry.write(json);
        }
        return out.toString(UTF_8);
    }

    private static Piece read(String text) throws IOException {
        try (JsonParser json = Json.FACTORY.createParser(text.getBytes(UTF_8))) {
            json.nextToken();
            return PieceFields.read(json);
        }
    }
}
