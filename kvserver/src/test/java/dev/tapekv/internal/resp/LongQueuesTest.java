package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests and replies that wait off the heap, or in the log, come out as they went in. */
class LongQueuesTest {
    private TestServer server;
    private RespClient client;
    private RespClient other;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data);
        client = server.connect();
        other = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        other.close();
        server.close();
    }

    private static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }

    private static String letters(Random random, int count) {
        StringBuilder text = new StringBuilder();
        random.ints(count, 'a', 'z').forEach(text::appendCodePoint);
        return text.toString();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void requestsOfAnyLengthAreWrittenInAnyPiecesBeforeAReplyIsRead(long seed) {
        Random random = new Random(seed);
        other.call("SET", "k", "v");
        StringBuilder requests = new StringBuilder();
        StringBuilder replies = new StringBuilder();
        for (int i = 0; i < 200; i++) {
            String text = letters(random, 1 + random.nextInt(random.nextBoolean() ? 100 : 120_000));
            int keys = text.length() / 2 + 1;
            switch (random.nextInt(4)) {
                case 0 -> {
                    requests.append("*" + (keys + 1) + "\r\n" + bulk("EXISTS")
                            + bulk("k").repeat(keys));
                    replies.append(":" + keys + "\r\n");
                }
                case 1 -> {
                    requests.append("\r\nECHO " + text + "\r\n");
                    replies.append(bulk(text));
                }
                default -> {
                    requests.append("*2\r\n" + bulk("ECHO") + bulk(text.repeat(3)));
                    replies.append(bulk(text.repeat(3)));
                }
            }
        }
        for (int from = 0, to; from < requests.length(); from = to) {
            to = Math.min(requests.length(), from + 1 + random.nextInt(random.nextBoolean() ? 5 : 200_000));
            client.sendRaw(requests.substring(from, to));
            assertThat(other.call("ECHO", "overwrites the shared buffers")).isNotNull();
        }
        assertThat(client.readRaw(replies.length()).contentEquals(replies)).isTrue();
    }

    @Test
    void aLongRequestIsRefusedAsSoonAsItGoesWrong() {
        client.sendRaw("*3\r\n" + bulk("SET") + "$200000\r\n" + "k".repeat(200_002));
        assertThat(client.readToEnd()).contains("does not end where its length says");
    }

    @Test
    void aLongReplyHoldsTheValuesOfItsMoment() {
        Random random = new Random(1);
        List<String> values = List.of(letters(random, 10_000), letters(random, 30_000), letters(random, 100_000));
        List<Object> request = new ArrayList<>(List.of("MGET"));
        for (int i = 0; i < values.size(); i++) {
            other.call("SET", "k" + i, values.get(i));
        }
        Collections.nCopies(200, List.of("k0", "k1", "k2")).forEach(request::addAll);
        client.send(request.toArray());
        Eventually.holds("it has run", () -> ((String) other.call("INFO", "commandstats")).contains("cmdstat_mget"));
        other.call("FLUSHALL");
        server.actor().store().runMaintenance();

        assertThat(client.readRaw(6)).isEqualTo("*600\r\n");
        for (int i = 0; i < 600; i++) {
            String expected = bulk(values.get(i % 3));
            assertThat(client.readRaw(expected.length())).isEqualTo(expected);
        }
    }

    @Test
    void aLongReplyThatFailsIsTakenBack() {
        String value = letters(new Random(1), 10_000);
        other.call("SET", "k", value);
        other.call("LPUSH", "list", "x");
        List<Object> request = new ArrayList<>(List.of("TAPE.MGET"));
        request.addAll(Collections.nCopies(50, "k"));
        String whole = "*50\r\n" + bulk(value).repeat(50);
        String first = new String(RespClient.encode(request.toArray()), ISO_8859_1);
        client.sendRaw(first + first.replaceFirst("\\*51", "*52") + bulk("list") + "PING\r\n");

        assertThat(client.readRaw(whole.length())).isEqualTo(whole);
        assertThat((String) client.read()).startsWith("-WRONGTYPE");
        assertThat(client.read()).isEqualTo("+PONG");
    }
}
