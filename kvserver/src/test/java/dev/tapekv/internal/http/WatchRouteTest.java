package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.ManualForces;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.DeleteCause;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class WatchRouteTest extends HttpFixture {
    @Test
    void changesComeAsEventsAndResumeFromTheLastId() throws IOException {
        String firstId;
        try (Events events = new Events("/watch?prefix=u", null)) {
            firstId = http.put("/kv/u1?ttl=60", "two\nlines", "Content-Type: text/plain")
                    .header("ETag")
                    .replace("\"", "");
            http.put("/kv/other", "unseen");
            http.put("/kv/u%FF", "x");
            http.call("DELETE", "/kv/u1");
            try (WriteAccess access = server.store().write()) {
                access.drop(Slice.of(new byte[] {'u', -1}), DeleteCause.EVICTED);
            }

            assertThat(events.next())
                    .isEqualTo("put {\"key\":\"u1\",\"value\":\"two\\nlines\",\"expires_at\":" + (START_MILLIS + 60_000)
                            + ",\"content_type\":\"text/plain\"}");
            assertThat(events.id).isEqualTo(firstId);
            assertThat(events.next()).isEqualTo("put {\"key_base64\":\"df8=\",\"value\":\"x\"}");
            assertThat(events.next()).isEqualTo("delete {\"key\":\"u1\"}");
            assertThat(events.next()).isEqualTo("delete {\"key_base64\":\"df8=\",\"evicted\":true}");
        }
        try (Events events = new Events("/watch?after=0&values=false", firstId)) {
            assertThat(events.next()).isEqualTo("put {\"key\":\"other\",\"type\":\"string\"}");
        }
    }

    @Test
    void aWatchIsTimedUntilItBeginsAndNotUntilItEnds() throws IOException {
        try (Events events = new Events("/watch?contents=true", null)) {
            assertThat(events.next()).isEqualTo("clear {}");
            assertThat(http.get("/metrics").text()).contains("request_duration_seconds_count{protocol=\"http\"} 1\n");
        }
    }

    @Test
    void theContentsFollowAClearAndHaveNoIds() throws IOException {
        String large = "é".repeat(200_000);
        http.put("/kv/b", large);
        http.put("/kv/a", "1");
        try (Events events = new Events("/watch?contents=true", null);
                RespClient client = server.connect()) {
            assertThat(events.next()).isEqualTo("clear {}");
            assertThat(events.next()).isEqualTo("put {\"key\":\"a\",\"value\":\"1\"}");
            assertThat(events.next()).startsWith("put {\"key\":\"b\"").hasSizeGreaterThan(large.length());
            assertThat(events.id).isNull();
            client.call("FLUSHDB");
            assertThat(events.next()).isEqualTo("clear {}"); // It may have come while the contents were listed.
            http.put("/kv/c", "3");
            assertThat(events.next()).startsWith("put {\"key\":\"c\"");
            assertThat(events.id).isNotNull();
        }
    }

    @Test
    void underSyncAlwaysAnEventWaitsForTheForce() throws IOException {
        restart(ManualForces.options(), new ServerOptions());
        try (Events events = new Events("/watch", null)) {
            long version = server.store().put(Slice.of("k"), Slice.of("v"));
            assertThat(events.lines.readLine()).isEqualTo("id: 0");
            assertThat(events.lines.readLine()).isEmpty();
            assertThat(events.lines.readLine()).as("a heartbeat").isEqualTo(":");
            server.store().force();
            assertThat(events.next()).isEqualTo("put {\"key\":\"k\",\"value\":\"v\"}");
            assertThat(events.id).isEqualTo(Long.toString(version));
        }
    }

    @Test
    void aWatchEndsWithItsClientOrItsServer() throws IOException {
        new Events("/watch", null).close();
        Eventually.holds("the watch is gone", () -> {
            http.put("/kv/k", "v");
            return http.get("/metrics").text().contains("\ntapekv_watches 0\n");
        });
        try (Events events = new Events("/watch", null)) {
            server.server().close();
            assertThat(events.next()).startsWith("error {").contains("\"status\":503");
        }
    }

    @Test
    void badRequestsAreToldWhy() {
        assertThat(http.get("/watch?after=soon").problem()).startsWith("400").contains("after must be a version");
        assertThat(http.get("/watch", "Last-Event-ID: -1").problem()).startsWith("400");
        assertThat(http.get("/watch?after=0&contents=true").problem()).contains("not both");
        assertThat(http.get("/watch?after=12345").problem()).startsWith("410");
        assertThat(http.call("HEAD", "/watch").header("Content-Type")).isEqualTo("text/event-stream");
        assertThat(http.get("/health").status()).isEqualTo(200);
    }

    private final class Events implements AutoCloseable {
        private final HttpURLConnection connection;
        final BufferedReader lines;
        String id;

        Events(String target, String lastEventId) throws IOException {
            connection = (HttpURLConnection)
                    URI.create("http://127.0.0.1:" + server.server().httpPort() + target)
                            .toURL()
                            .openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout(60_000);
            if (lastEventId != null) {
                connection.setRequestProperty("Last-Event-ID", lastEventId);
            }
            assertThat(connection.getContentType()).isEqualTo("text/event-stream");
            lines = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
        }

        /** The next event's name and data. */
        String next() throws IOException {
            String event = "";
            while (true) {
                String line = lines.readLine();
                if (line.startsWith("id: ")) {
                    id = line.substring(4);
                } else if (line.startsWith("event: ")) {
                    event = line.substring(7);
                } else if (line.startsWith("data: ")) {
                    assertThat(lines.readLine()).isEmpty();
                    return event + " " + line.substring(6);
                }
            }
        }

        @Override
        public void close() {
            connection.disconnect();
        }
    }
}
