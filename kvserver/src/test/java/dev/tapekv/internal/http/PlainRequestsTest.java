package dev.tapekv.internal.http;

import static dev.tapekv.internal.testing.RawHttp.head;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RawHttp.Response;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A connection's first, plain requests pass Undertow by. No client may be able to tell. */
@Timeout(60)
class PlainRequestsTest extends HttpFixture {
    private static final String PUT = head("PUT", "/kv/k", "Content-Type: text/plain", "Content-Length: 5") + "value";

    private record Answer(int status, Map<String, String> headers, String body) {}

    @Test
    void theAnswersAreUndertows() {
        String tag = http.put("/kv/fixed", "text", "Content-Type: text/plain").header("ETag");
        http.put("/kv/expiring?ttl=100", "");
        for (int size : List.of(12 << 10, (12 << 10) + 1, 20_000, 200_000)) {
            http.call("PUT", "/kv/" + size, randomBytes(size));
            assertSameAnswer(head("GET", "/kv/" + size));
        }
        http.send(PUT).read();
        for (String request : List.of(
                PUT,
                head("PUT", "/kv/k"),
                head("PUT", "/kv/k", "If-None-Match: *"),
                head("GET", "/kv/fixed", "User-Agent: curl/8 (a b)", "Accept: */*", "Connection: keep-alive"),
                head("GET", "/kv/f%69xed", "Host: 127.0.0.1:8088"),
                head("GET", "/kv/fixed", "If-None-Match: " + tag),
                head("GET", "/kv/fixed", "If-Match: \"1\""),
                head("GET", "/kv/fixed", "Host: evil.example"),
                head("GET", "/kv/fixed", "Host: localhost:0"),
                head("GET", "/kv/fixed", "Host: localhost:65536"),
                head("GET", "/kv/fixed", "Host: localhost", "Host: localhost"),
                head("GET", "/kv/fixed", "Origin: http://evil.example"),
                head("GET", "/kv/expiring"),
                head("GET", "/kv/none"),
                head("GET", "/kv/"),
                head("GET", "/kv/../health"),
                head("GET", "/kv/100%"),
                "GET /kv/fixed HTTP/1.1\r\n\r\n")) {
            assertSameAnswer(request);
        }
    }

    @Test
    void soAreThoseToRequestsWithOneByteChanged() {
        long seed = 19;
        System.out.println("PlainRequestsTest seed " + seed);
        Random random = new Random(seed);
        http.put("/kv/some-key", "text");
        String get = head("GET", "/kv/some-key", "Host: localhost:8088", "Accept: text/plain, */*");
        for (int i = 0; i < 400; i++) {
            char[] changed = get.toCharArray();
            changed[random.nextInt(changed.length - 4)] = (char) random.nextInt(i % 4 == 0 ? 256 : 128);
            assertSameAnswer(new String(changed));
        }
    }

    private void assertSameAnswer(String request) {
        try (RawHttp fresh = connect();
                RawHttp undertows = connect()) {
            undertows.get("/health");
            assertThat(answer(fresh, request)).as(request).isEqualTo(answer(undertows, request));
        }
    }

    private static Answer answer(RawHttp client, String request) {
        Response response = client.send(request).read();
        Map<String, String> headers = new TreeMap<>(response.headers());
        headers.replace("Date", "any");
        if (request.startsWith("PUT")) {
            headers.replace("ETag", "any");
        }
        return new Answer(response.status(), headers, new String(response.body(), ISO_8859_1));
    }

    @Test
    void noByteIsLostWhenUndertowTakesOver() throws InterruptedException {
        String get = head("GET", "/kv/k");
        String both = PUT + get;
        for (int cut = 0; cut < both.length(); cut++) {
            try (RawHttp client = connect()) {
                assertThat(client.send(PUT.replace("value", "older")).read().status())
                        .isIn(201, 204);
                client.send(both.substring(0, cut));
                Thread.sleep(1);
                assertThat(client.send(both.substring(cut)).read().status()).isEqualTo(204);
                assertThat(client.read().text()).isEqualTo("value");
            }
        }
    }

    @Test
    void aClientThatReadsLateGetsEveryAnswerWhole() throws IOException, InterruptedException {
        byte[] value = randomBytes(12 << 10);
        http.call("PUT", "/kv/k", value);
        int requests = 0;
        try (RawHttp client = connect()) {
            client.socket().setReceiveBufferSize(64 << 10);
            // One at a time, so that each is plain, until an answer no longer fits the socket.
            while (requests == hits() && requests < 5000) {
                client.send(head("GET", "/kv/k"));
                requests++;
                for (int waited = 0; waited < 500 && hits() < requests; waited++) {
                    Thread.sleep(1);
                }
            }
            assertThat(requests).isLessThan(5000);
            for (int i = 0; i < requests; i++) {
                assertThat(client.read().body()).isEqualTo(value);
            }
        }
    }

    private long hits() {
        return server.server().metrics().http().lookups().hits();
    }
}
