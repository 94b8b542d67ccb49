package dev.tapekv.internal.http;

import static dev.tapekv.internal.testing.RawHttp.head;
import static dev.tapekv.internal.testing.RawHttp.percentEncode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RawHttp.Response;
import dev.tapekv.internal.testing.RespClient;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyRoutesTest extends HttpFixture {
    @Test
    void aKeyIsCreatedReadReplacedAndDeleted() {
        assertThat(http.get("/kv/k").problem()).isEqualTo("404 there is no such key");
        Response created = http.put("/kv/k", "<b>one", "Content-Type: text/html; charset=\"x\"");
        assertThat(created.status()).isEqualTo(201);

        for (String method : List.of("HEAD", "GET")) {
            Response found = http.call(method, "/kv/k");
            assertThat(found.status()).isEqualTo(200);
            assertThat(found.text()).isEqualTo(method.equals("GET") ? "<b>one" : "");
            assertThat(found.headers())
                    .containsEntry("ETag", created.header("ETag"))
                    .containsEntry("Content-Length", "6")
                    .containsEntry("Content-Type", "text/html; charset=\"x\"")
                    .containsEntry("X-Content-Type-Options", "nosniff")
                    .containsEntry("Content-Security-Policy", "sandbox; default-src 'none'");
        }

        assertThat(http.put("/kv/k", "").status()).isEqualTo(204);
        assertThat(http.get("/kv/k").headers())
                .containsEntry("Content-Type", "application/octet-stream")
                .containsEntry("Content-Length", "0");
        assertThat(http.call("DELETE", "/kv/k").status()).isEqualTo(204);
        assertThat(http.call("HEAD", "/kv/k").status()).isEqualTo(404);
        assertThat(http.call("DELETE", "/kv/k").problem()).startsWith("404");
    }

    @ParameterizedTest(name = "of {0} bytes")
    @ValueSource(ints = {100, 300_000})
    void aRangeIsServed(int length) {
        byte[] value = new byte[length];
        new Random(length).nextBytes(value);
        String tag = http.call("PUT", "/kv/k", value).header("ETag");
        int last = length - 1;
        Map<String, List<Integer>> spans = Map.of(
                "0-0",
                List.of(0, 0),
                "7-",
                List.of(7, last),
                "-10",
                List.of(length - 10, last),
                "-999999",
                List.of(0, last),
                "50-" + "9".repeat(30),
                List.of(50, last));
        spans.forEach((range, span) -> {
            Response part = http.get("/kv/k", "Range: bytes=" + range, "If-Range: " + tag);
            assertThat(part.status()).isEqualTo(206);
            assertThat(part.header("Content-Range"))
                    .isEqualTo("bytes " + span.get(0) + "-" + span.get(1) + "/" + length);
            assertThat(part.body()).isEqualTo(Arrays.copyOfRange(value, span.get(0), span.get(1) + 1));
        });
        for (String range : List.of(length + "-", "-0")) {
            Response refused = http.get("/kv/k", "Range: bytes=" + range);
            assertThat(refused.problem()).startsWith("416");
            assertThat(refused.header("Content-Range")).isEqualTo("bytes */" + length);
        }
        for (String ignored : List.of("bytes=5-1", "bytes=-", "bytes=0-1,5-6", "lines=1-2")) {
            assertThat(http.get("/kv/k", "Range: " + ignored).body()).isEqualTo(value);
        }
        assertThat(http.get("/kv/k", "Range: bytes=0-0", "If-Range: \"1\"").body())
                .isEqualTo(value);
        assertThat(http.call("HEAD", "/kv/k").header("Accept-Ranges")).isEqualTo("bytes");
    }

    @Test
    void aUrlNamesExactlyTheBytesThatTcpSees() {
        Map<String, String> keysByTarget = Map.ofEntries(
                Map.entry("/kv/a/b//c/", "a/b//c/"),
                Map.entry("/kv/a+b;c=d,e;f/g", "a+b;c=d,e;f/g"),
                Map.entry("/kv/../.;/..;x", "../.;/..;x"),
                Map.entry("/kv/%2525%2f%00%Ff", "%25/\0\u00ff"),
                Map.entry("/kv/\u00c3\u00a9{|}[]\"\\", "\u00c3\u00a9{|}[]\"\\"),
                Map.entry("/kv?key=a+b%2B=%26;/?", "a b+=&;/?"),
                Map.entry("http://localhost/kv/absolute", "absolute"),
                Map.entry("/kv?key=", ""));
        try (RespClient tcp = server.connect()) {
            keysByTarget.forEach((target, key) -> {
                assertThat(http.put(target, "v").status()).as(target).isEqualTo(201);
                assertThat(tcp.text("GET", key.getBytes(ISO_8859_1))).as(target).isEqualTo("v");
                assertThat(http.get(target).text()).isEqualTo("v");
                assertThat(http.call("DELETE", target).status()).isEqualTo(204);
            });
        }
    }

    @Test
    void theLongestKeyFitsEvenWithEveryByteEscaped() {
        String key = percentEncode(randomBytes(Limits.MAX_KEY_BYTES));
        assertThat(http.put("/kv/" + key, "v").status()).isEqualTo(201);
        try (RawHttp reader = connect();
                RawHttp tooLong = connect()) {
            assertThat(reader.get("/kv?key=" + key).text()).isEqualTo("v");
            assertThat(tooLong.get("/kv/x" + key).problem()).startsWith("413 key of 65537 bytes");
        }
    }

    @Test
    void bodiesOfEverySizeSurviveWithALengthOrInChunks() {
        for (int length : new int[] {1, 16_383, 16_385, 65_536, 65_537, 5_000_001}) {
            byte[] value = randomBytes(length);
            http.call("PUT", "/kv/plain", value, "Content-Type: multipart/form-data; boundary=x");
            assertThat(http.get("/kv/plain").body()).isEqualTo(value);

            http.send(head("PUT", "/kv/chunked", "Transfer-Encoding: chunked"));
            for (int start = 0; start < length; start += 30_000) {
                byte[] chunk = Arrays.copyOfRange(value, start, Math.min(length, start + 30_000));
                http.send(Integer.toHexString(chunk.length) + "\r\n")
                        .send(chunk)
                        .send("\r\n");
            }
            assertThat(http.send("0\r\n\r\n").read().status()).isIn(201, 204);
            assertThat(http.get("/kv/chunked").body()).isEqualTo(value);
        }
    }

    @Test
    void aValueBeingSentStaysAsItWas() {
        byte[] value = randomBytes(20 << 20);
        http.call("PUT", "/kv/k", value);
        try (RawHttp slow = connect()) {
            slow.send(head("GET", "/kv/k"));
            Eventually.holds("the answer began", () -> hasBytes(slow));
            http.call("DELETE", "/kv/k");
            Eventually.holds(
                    "its segment was compacted", () -> server.store().stats().compactedSegments() > 0);
            assertThat(Arrays.mismatch(slow.read().body(), value)).isEqualTo(-1);
        }
    }

    @Test
    void pipelinedRequestsAreAnsweredInOrderHoweverTheyAreSplit() {
        String requests = head("PUT", "/kv/%6b", "Content-Length: 3") + "one" + head("GET", "/kv/k")
                + head("PUT", "/kv/k", "Transfer-Encoding: chunked") + "3\r\ntwo\r\n0\r\n\r\n" + head("GET", "/kv/k");
        for (int split = 0; split < requests.length(); split++) {
            http.send(requests.substring(0, split));
            try (RawHttp other = connect()) {
                other.get("/health"); // Time for the server to read the first part alone.
            }
            http.send(requests.substring(split));
            List<String> bodies = List.of(http.read(), http.read(), http.read(), http.read()).stream()
                    .map(Response::text)
                    .toList();
            assertThat(bodies).as("split at %d", split).containsExactly("", "one", "", "two");
        }
    }

    @Test
    void aBodyThatIsCutShortOrMalformedIsNotStored() throws IOException {
        for (String request : List.of(
                head("PUT", "/kv/k", "Content-Length: 9") + "half",
                head("PUT", "/kv/k", "Transfer-Encoding: chunked") + "4\r\nhalf\r\n",
                head("PUT", "/kv/k", "Transfer-Encoding: chunked") + "9\r\nhalf",
                head("PUT", "/kv/k", "Transfer-Encoding: chunked") + "zz\r\nhalf\r\n0\r\n\r\n",
                head("PUT", "/kv/k", "Transfer-Encoding: gzip") + "1\r\nx\r\n0\r\n\r\n",
                head("PUT", "/kv/k", "Content-Length: 18446744073709551617") + "x")) {
            try (RawHttp broken = connect()) {
                broken.send(request).socket().shutdownOutput();
                broken.awaitClose();
            }
            assertThat(http.get("/kv/k").status()).as(request).isEqualTo(404);
        }
    }

    @Test
    void continueIsSentOnlyForABodyThatIsWanted() {
        http.send(head("PUT", "/kv/k", "Expect: 100-continue", "Content-Length: 1"));
        assertThat(http.read().status()).isEqualTo(100);
        assertThat(http.send("v").read().status()).isEqualTo(201);

        http.send(head("PUT", "/kv/k", "Expect: 100-continue", "Content-Length: 67108865"));
        assertThat(http.read().problem()).isEqualTo("413 value of 67108865 bytes is past the limit of 64 MiB");
    }

    @Test
    void conditionsGuardReadsAndWrites() {
        assertThat(http.put("/kv/k", "0", "If-Match: *").problem()).startsWith("412");
        String old = http.put("/kv/k", "1", "If-None-Match: *").header("ETag");
        assertThat(http.put("/kv/k", "2", "If-None-Match: *").problem()).endsWith("If-None-Match");
        String tag = http.put("/kv/k", "1", "If-Match: \"x\", " + old).header("ETag");
        assertThat(tag).isNotEqualTo(old);

        assertThat(http.put("/kv/k", "3", "If-Match: " + old).problem()).endsWith("If-Match");
        assertThat(http.put("/kv/k", "3", "If-Match: W/" + tag).status()).isEqualTo(412);
        assertThat(http.put("/kv/k", "3", "If-Match: ").status()).isEqualTo(412);
        assertThat(http.put("/kv/k", "3", "If-Match: *", "If-None-Match: " + tag)
                        .problem())
                .endsWith("If-None-Match");
        assertThat(http.call("DELETE", "/kv/k", "If-Match: " + old).status()).isEqualTo(412);
        assertThat(http.get("/kv/k", "If-Match: " + old).status()).isEqualTo(412);

        Response unchanged = http.get("/kv/k", "If-None-Match: " + old, "If-None-Match: W/" + tag);
        assertThat(unchanged.status()).isEqualTo(304);
        assertThat(unchanged.header("ETag")).isEqualTo(tag);
        assertThat(http.get("/kv/k", "If-None-Match: " + old).text()).isEqualTo("1");
        assertThat(http.call("DELETE", "/kv/k", "If-Match: " + tag, "If-None-Match: " + old)
                        .status())
                .isEqualTo(204);
    }

    @Test
    void keysExpire() {
        http.put("/kv/ttl?ttl=10", "v", "Expires-At: 5");
        http.put("/kv/at", "v", "Expires-At: " + (START_MILLIS + 10_001));
        http.put("/kv/kept?ttl=1", "v");
        http.put("/kv/kept", "v");
        assertThat(http.get("/kv/ttl").header("Expires-At")).isEqualTo(String.valueOf(START_MILLIS + 10_000));

        clockMillis.addAndGet(10_000);
        assertThat(http.get("/kv/ttl").status()).isEqualTo(404);
        assertThat(http.get("/kv/at").status()).isEqualTo(200);
        clockMillis.incrementAndGet();
        assertThat(http.get("/kv/at").status()).isEqualTo(404);
        assertThat(http.get("/kv/kept").headers()).containsKey("ETag").doesNotContainKey("Expires-At");
    }

    @Test
    void aPutThatHasExpiredDeletesAndGetsATagThatMatchesNothing() {
        http.put("/kv/k", "v");
        Response expired = http.put("/kv/k", "w", "Expires-At: 5");
        assertThat(expired.status()).isEqualTo(204);
        assertThat(http.put("/kv/k", "x", "If-None-Match: *").status()).isEqualTo(201);
        assertThat(http.get("/kv/k", "If-Match: " + expired.header("ETag")).status())
                .isEqualTo(412);
        String batch = "{'operations':[{'op':'put','key':'k','value':'y','expires_at':5}]}";
        assertThat(http.post("/batch", batch).json().at("/results/0/etag").asText())
                .isEqualTo(expired.header("ETag"));
    }

    @Test
    void aStoredMediaTypeCannotAddAHeader() {
        Operation put = Operation.put(new byte[] {'k'}, new byte[1]).withMediaType("a/b\r\nSet-Cookie: x");
        server.actor().apply(List.of(put)).join();
        assertThat(http.get("/kv/k").headers())
                .containsEntry("Content-Type", "application/octet-stream")
                .doesNotContainKey("Set-Cookie");
    }

    @Test
    void aBadRequestIsRefusedByNameAndTheConnectionCarriesOn() {
        for (String ttl : List.of("", "0", "-1", "1.5", "1000000000001", "9999999999999999999")) {
            assertThat(http.put("/kv/k?ttl=" + ttl, "v").problem()).startsWith("400 ttl must be a whole number");
        }
        assertThat(http.put("/kv/k", "v", "Expires-At: 0").problem()).startsWith("400 Expires-At");
        assertThat(http.put("/kv/k?tll=5", "v").problem()).startsWith("400 unknown parameter \"tll\"");
        assertThat(http.put("/kv/k?ttl=5&ttl=6", "v").problem()).endsWith("given twice");
        assertThat(http.put("/kv", "v").problem()).startsWith("400 name the key");
        assertThat(http.put("/kv/k", "v", "Content-Range: bytes 0-0/9").problem())
                .startsWith("400 Content-Range");
        assertThat(http.put("/kv/k", "v", "Content-Type: " + "x".repeat(256)).problem())
                .startsWith("400 Content-Type must be at most 255");
        assertThat(http.get("/kvs").problem()).startsWith("404 nothing is at \"/kvs\"");
        assertThat(http.get("/console/../openapi.json").status()).isEqualTo(404);
        assertThat(http.post("/kv/k", "v").header("Allow")).isEqualTo("GET, HEAD, PUT, DELETE");
        assertThat(http.get("/kv/k").status()).isEqualTo(404);
    }

    @Test
    void anHttp10ClientIsToldThatItsConnectionIsKept() {
        String request = "GET /kv/k HTTP/1.0\r\nConnection: keep-alive\r\n\r\n";
        assertThat(http.send(request).read().header("Connection")).isEqualTo("keep-alive");
        assertThat(http.send(request).read().status()).isEqualTo(404);
    }

    @Test
    void requestsThatShareAMessageToTheActorGetTheirOwnAnswers() {
        List<RawHttp> clients = Stream.generate(this::connect).limit(150).toList();
        for (int n = 0; n < clients.size(); n += 2) {
            http.put("/kv/" + n, "old");
        }
        for (int n = 0; n < clients.size(); n++) {
            clients.get(n)
                    .send(head("PUT", "/kv/" + n, "Content-Length: 3") + "%03d".formatted(n) + head("GET", "/kv/" + n));
        }
        for (int n = 0; n < clients.size(); n++) {
            try (RawHttp client = clients.get(n)) {
                Response put = client.read();
                Response get = client.read();
                assertThat(put.status()).isEqualTo(n % 2 == 0 ? 204 : 201);
                assertThat(get.text()).isEqualTo("%03d".formatted(n));
                assertThat(get.header("ETag")).isEqualTo(put.header("ETag"));
            }
        }
    }

    @Test
    void whatIsNotHttpIsExplainedToo() {
        for (String request : List.of(head("GET", "/kv/100%"), head("GET", "/kv/a b"), "*1\r\n$4\r\nPING\r\n")) {
            try (RawHttp confused = connect()) {
                assertThat(confused.send(request).read().problem()).startsWith("400 this is not a well-formed");
            }
        }
    }

    private static boolean hasBytes(RawHttp connection) {
        try {
            return connection.socket().getInputStream().available() > 0;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
