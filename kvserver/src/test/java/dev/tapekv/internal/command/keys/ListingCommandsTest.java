package dev.tapekv.internal.command.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListingCommandsTest {
    private static final int MANY = 50_000;

    private final AtomicLong clockMillis = new AtomicLong(2_000_000_000_000L);

    @TempDir
    Path data;

    private TestServer server;
    private RespClient client;

    private void start(boolean backgroundThreads) {
        StoreOptions options = new StoreOptions().clock(clockMillis::get).backgroundThreads(backgroundThreads);
        server = TestServer.start(data, options, TestServer.tcpOnly());
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    private List<Object> fill(String prefix, int count, long expiresAtMillis) {
        List<Object> keys = new ArrayList<>();
        try (WriteAccess store = server.store().write()) {
            for (int i = 0; i < count; i++) {
                keys.add(prefix + i);
                store.put(Slice.of(prefix + i), Slice.of("v"), expiresAtMillis, null);
            }
        }
        return keys;
    }

    /** The pages of a whole scan; an error is the last. */
    private List<Object> scan(String pattern) {
        List<Object> pages = new ArrayList<>();
        for (Object cursor = "0"; pages.isEmpty() || !cursor.equals("0"); ) {
            Object reply = client.call("SCAN", cursor, "MATCH", pattern);
            pages.add(reply instanceof List<?> page ? page.get(1) : reply);
            cursor = reply instanceof List<?> page ? page.get(0) : "0";
        }
        return pages;
    }

    private static List<Object> keysOf(List<Object> pages) {
        return pages.stream().<Object>flatMap(page -> ((List<?>) page).stream()).toList();
    }

    @Test
    void aScanForAPrefixWithFewMatchesTakesFewCalls() {
        start(true);
        fill("other:", MANY, 0);
        List<Object> few = fill("few:", 20, 0);
        List<Object> more = fill("more:", 5000, 0);
        List<Object> whileTheTreeIsBuilt = scan("few:*");
        assertThat(whileTheTreeIsBuilt).hasSizeLessThan(30);
        assertThat(new HashSet<>(keysOf(whileTheTreeIsBuilt))).isEqualTo(new HashSet<>(few));
        assertThat(scan("few:1?"))
                .singleElement()
                .satisfies(page -> assertThat((List<?>) page).hasSize(10));
        List<Object> pages = scan("more:*");
        assertThat(pages).hasSizeBetween(2, 6);
        assertThat(keysOf(pages)).hasSameSizeAs(more);
        assertThat(new HashSet<>(keysOf(pages))).isEqualTo(new HashSet<>(more));
    }

    @Test
    void aRequestThatWaitsForTheTreeRunsOnceAndInItsPlace() {
        start(true);
        fill("other:", MANY, 0);
        client.send("INCR", "n")
                .send("MULTI")
                .send("INCR", "n")
                .send("KEYS", "other:4999?")
                .send("EXEC")
                .send("INCR", "n");
        assertThat(List.of(client.read(), client.read(), client.read(), client.read()))
                .containsExactly(1L, "+OK", "+QUEUED", "+QUEUED");
        List<?> replies = (List<?>) client.read();
        assertThat(replies.get(0)).isEqualTo(2L);
        assertThat((List<?>) replies.get(1)).hasSize(10);
        assertThat(client.read()).isEqualTo(3L);
    }

    @Test
    void randomKeyLetsOthersInWhileItLooksAmongExpiredKeys() throws IOException {
        start(false);
        fill("brief:", 4 * MANY, clockMillis.get() + 1);
        client.call("SET", "stays", "v");
        clockMillis.addAndGet(1);
        assertThat(client.call("RANDOMKEY")).isEqualTo("stays");
        client.call("DEL", "stays");
        try (RespClient other = server.connect()) {
            boolean seenWaiting = false;
            for (int i = 0; i < 50 && !seenWaiting; i++) {
                client.sendRaw("PING\r\nRANDOMKEY\r\n");
                // They came in one packet, so RANDOMKEY has begun by the time that PING is answered.
                assertThat(client.readRaw(7)).isEqualTo("+PONG\r\n");
                seenWaiting = other.call("PING").equals("+PONG") && !client.hasUnreadReply();
                assertThat(client.read()).isNull();
            }
            assertThat(seenWaiting).isTrue();
        }
    }

    @Test
    void aDamagedKeyIsListedOrElseReported() throws IOException {
        start(false);
        client.call("SET", "victim", "value");
        List<Object> others = fill("v", 100, 0);
        overwriteVictimAt("victim".length());
        assertThat(keysOf(scan("*"))).hasSize(101).contains("victim");
        assertThat(client.call("KEYS", "*m")).isEqualTo(List.of("victim"));
        overwriteVictimAt(1);
        for (String pattern : List.of("*", "v*")) {
            List<Object> pages = scan(pattern);
            assertThat((String) pages.remove(pages.size() - 1)).contains("too damaged to name their keys");
            assertThat(keysOf(pages)).containsExactlyInAnyOrderElementsOf(others);
            assertThat(client.text("KEYS", pattern)).contains("too damaged to name their keys");
        }
        client.call("DEL", "victim");
        assertThat((List<?>) client.call("KEYS", "v*")).hasSize(100);
    }

    private void overwriteVictimAt(int offsetFromKey) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(data.resolve(Segment.name(0)).toFile(), "rw")) {
            file.seek(Segment.HEADER_BYTES + RecordLayout.HEADER_BYTES + offsetFromKey);
            file.write('#');
        }
    }
}
