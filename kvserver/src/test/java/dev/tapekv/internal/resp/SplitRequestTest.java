package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However TCP cuts the stream, the requests are the same. */
class SplitRequestTest {
    @SuppressWarnings("StringConcatToTextBlock") // Every line ending matters.
    private static final String REQUESTS = "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$12\r\n\r\n*1\r\n$4\r\n\0\377\r\n"
            + "*0\r\n\r\nECHO \"in line\"\r\n*-1\r\n"
            + "*3\r\n$4\r\nmget\r\n$0\r\n\r\n$4\r\nnone\r\n"
            + "PING\n";

    private static final String REPLIES =
            "+OK\r\n$7\r\nin line\r\n*2\r\n$12\r\n\r\n*1\r\n$4\r\n\0\377\r\n$-1\r\n+PONG\r\n";

    @Test
    void aServerAnswersAlikeWhereverTheStreamIsSplit(@TempDir Path data) {
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect();
                RespClient other = server.connect()) {
            for (int split = 1; split < REQUESTS.length(); split++) {
                sendAlone(REQUESTS.substring(0, split), client, other);
                client.sendRaw(REQUESTS.substring(split));
                assertThat(client.readRaw(REPLIES.length()))
                        .as("split at %d", split)
                        .isEqualTo(REPLIES);
            }
            REQUESTS.chars().forEach(single -> sendAlone(Character.toString(single), client, other));
            assertThat(client.readRaw(REPLIES.length())).isEqualTo(REPLIES);
        }
    }

    /** Two round trips on another connection span a whole turn of the loop, and overwrite the shared buffers. */
    private static void sendAlone(String part, RespClient client, RespClient other) {
        client.sendRaw(part);
        for (int i = 0; i < 2; i++) {
            assertThat(other.call("ECHO", "x".repeat(200))).isEqualTo("x".repeat(200));
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void theParserFindsRandomRequestsInRandomPieces(long seed) throws ProtocolException {
        Random random = new Random(seed);
        List<List<String>> sent = new ArrayList<>();
        StringBuilder stream = new StringBuilder();
        for (int i = 0; i < 500; i++) {
            List<String> arguments = IntStream.rangeClosed(0, random.nextInt(12))
                    .mapToObj(unused -> "*$\r\n1".substring(random.nextInt(5)).repeat(random.nextInt(30)))
                    .toList();
            sent.add(arguments);
            stream.append('*').append(arguments.size()).append("\r\n");
            arguments.forEach(argument -> stream.append("$" + argument.length() + "\r\n" + argument + "\r\n"));
        }

        byte[] bytes = RespClient.bytes(stream.toString());
        RequestParser parser = new RequestParser();
        Request request = new Request();
        List<List<String>> parsed = new ArrayList<>();
        int end = 0;
        for (int start = 0; start < bytes.length; ) {
            int next = parser.parse(bytes, start, end, request);
            if (next == RequestParser.INCOMPLETE) {
                assertThat(end).isLessThan(bytes.length);
                end = Math.min(bytes.length, end + 1 + random.nextInt(40));
            } else {
                parsed.add(IntStream.range(0, request.count())
                        .mapToObj(i -> request.arg(i).toString())
                        .toList());
                start = next;
            }
        }
        assertThat(parsed).isEqualTo(sent);
    }
}
