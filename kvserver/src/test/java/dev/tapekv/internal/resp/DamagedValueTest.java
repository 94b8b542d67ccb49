package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A large value is checked only when its turn to be sent comes. Damage is still an error, and never bytes or nil. */
class DamagedValueTest {
    private static final String KEY = "the-damaged-key";
    private static final String VALUE = "v".repeat(900_000);

    @ParameterizedTest(name = "in {0}")
    @CsvSource({"the expiry, -13", "the key, 3", "the length, 16", "the last byte, -70", "a chunk, -500000"})
    void aFlippedBitIsAnErrorAndLaterRepliesFollow(String where, int offsetFromKey, @TempDir Path data)
            throws IOException {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            assertThat(client.call("SET", KEY, VALUE, "EX", 1000)).isEqualTo("+OK");
            assertThat(client.call("SET", "sound", VALUE)).isEqualTo("+OK");
            clearBit(data, offsetFromKey);

            client.sendRaw("PING\r\nGET " + KEY + "\r\nGET sound\r\nGET " + KEY + "\r\nPING\r\n");
            assertThat(client.read()).isEqualTo("+PONG");
            assertThat((String) client.read()).as(where).startsWith("-DAMAGED");
            assertThat(VALUE.equals(client.read())).isTrue();
            assertThat((String) client.read()).startsWith("-DAMAGED");
            assertThat(client.read()).isEqualTo("+PONG");
        }
    }

    /** Clears the lowest set bit of a byte, which in the expiry moves it into the past. The header comes last. */
    private static void clearBit(Path data, int offsetFromKey) throws IOException {
        try (Stream<Path> files = Files.list(data)) {
            for (Path path : files.filter(file -> file.toFile().length() > VALUE.length())
                    .toList()) {
                byte[] bytes = Files.readAllBytes(path);
                int keyOffset = new String(bytes, ISO_8859_1).lastIndexOf(KEY);
                if (keyOffset >= 0) {
                    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
                        int at = keyOffset + offsetFromKey;
                        file.seek(at);
                        file.write(bytes[at] & (bytes[at] - 1));
                    }
                }
            }
        }
    }
}
