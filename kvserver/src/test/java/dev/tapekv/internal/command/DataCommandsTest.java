package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main cases, and those that need a clock or the store itself. The comparison with Valkey covers the corners. */
class DataCommandsTest {
    private final AtomicLong clockMillis = new AtomicLong(2_000_000_000_000L);
    private TestServer server;
    private RespClient client;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data, new StoreOptions().clock(clockMillis::get), TestServer.tcpOnly());
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    @Test
    void conditionalWrites() {
        Conversation.check(client, """
                SET k a XX -> null
                SET k a nx GET -> null
                SET k b NX GET -> a
                SET k b IFEQ x -> null
                SET k b IFEQ a -> +OK
                SET k c NX XX -> -ERR syntax error
                SETNX k c -> 0
                MSETNX new 1 k 2 -> 0
                MGET new k -> [null, b]
                GETSET k c -> b
                DELIFEQ k b -> 0
                GETDEL k -> c
                EXISTS k -> 0
                """);
    }

    @Test
    void expiryInEveryForm() {
        Conversation.check(client, """
                SET k 1 PX 1500 -> +OK
                TTL k -> 2
                SET k 2 KEEPTTL -> +OK
                INCR k -> 3
                APPEND k 0 -> 2
                RENAME k r -> +OK
                COPY r k -> 1
                PEXPIRETIME k -> 2000000001500
                EXPIRE k 1 GT -> 0
                EXPIREAT k 2000000001 LT -> 1
                GETEX r PERSIST -> 30
                TTL r -> -1
                SETEX k 0 v -> -ERR invalid expire time in 'setex' command
                EXPIRE k 9223372036854775807 -> -ERR invalid expire time in 'expire' command
                PEXPIREAT r 9223372036854775807 -> 1
                EXPIRETIME r -> 9223372036854776
                """);
        clockMillis.addAndGet(999);
        assertThat(client.call("PTTL", "k")).isEqualTo(1L);
        clockMillis.incrementAndGet();
        Conversation.check(client, """
                TTL k -> -2
                KEYS * -> [r]
                RANDOMKEY -> r
                PEXPIREAT r 0 -> 1
                TYPE r -> +none
                """);
    }

    @Test
    void numbers() {
        Conversation.check(client, """
                DECRBY n 9223372036854775807 -> -9223372036854775807
                DECR n -> -9223372036854775808
                DECR n -> -ERR increment or decrement would overflow
                INCRBYFLOAT f 10.5 -> 10.5
                INCRBYFLOAT f 0.1 -> 10.6
                INCRBYFLOAT f 5.0e3 -> 5010.60000000000000009
                INCRBYFLOAT f inf -> -ERR increment would produce NaN or Infinity
                INCRBYFLOAT f 1e999999999999 -> -ERR value is not a valid float
                INCR f -> -ERR value is not an integer or out of range
                INCRBYFLOAT tiny -1e-30 -> 0
                """);
    }

    @Test
    void partsOfALargeValue() {
        String value = "0123456789".repeat(20_000);
        client.call("SET", "k", value);
        assertThat(client.call("GETRANGE", "k", 1, -2)).isEqualTo(value.substring(1, value.length() - 1));
        Conversation.check(client, """
                SETRANGE k 200001 x -> 200002
                APPEND k y -> 200003
                RENAME k r -> +OK
                GETRANGE r -5 -1 -> 89\0xy
                SETRANGE r 67108864 x -> -ERR string exceeds maximum allowed size...
                """);
        assertThat(client.call("SET", "r", "new", "GET")).isEqualTo(value + "\0xy");
    }

    @Test
    void aMediaTypeStaysUntilTheValueIsReplaced() {
        try (WriteAccess store = server.store().write()) {
            store.put(Slice.of("k"), Slice.of("1"), 0, Slice.of("text/plain"));
        }
        Conversation.check(client, """
                INCR k -> 2
                APPEND k 0 -> 2
                EXPIRE k 10 -> 1
                COPY k copy -> 1
                SET k new -> +OK
                """);
        assertThat(mediaTypeOf("copy")).isEqualTo("text/plain");
        assertThat(mediaTypeOf("k")).isEmpty();
    }

    @Test
    void keysTakesManySlicesAndKeepsItsPlaceAmongTheReplies() {
        List<Object> keys = fill(50_000);
        client.send("KEYS", "key:*").send("KEYS", "*:4999?").send("PING");
        List<?> all = (List<?>) client.read();
        assertThat(all).hasSameSizeAs(keys);
        assertThat(new HashSet<Object>(all).containsAll(keys)).isTrue();
        assertThat((List<?>) client.read()).hasSize(10);
        assertThat(client.read()).isEqualTo("+PONG");
    }

    @Test
    void scanBoundsAPageAndStillShowsEveryKey() {
        Set<Object> unseen = new HashSet<>(fill(20_000));
        Object cursor = "0";
        do {
            List<?> reply = (List<?>) client.call("SCAN", cursor, "COUNT", 1_000_000, "TYPE", "string");
            assertThat((List<?>) reply.get(1)).hasSizeLessThan(10_000).allMatch(unseen::remove);
            cursor = reply.get(0);
        } while (!cursor.equals("0"));
        assertThat(unseen).isEmpty();
    }

    @Test
    void aTransactionMaySearchOnlySoMuchAndItsWritesStay() {
        fill(20_000);
        client.call("MULTI");
        for (int i = 0; i < 60; i++) {
            client.call("KEYS", "?ey:7");
        }
        client.call("SET", "k", "v");
        List<?> replies = (List<?>) client.call("EXEC");
        assertThat(replies.get(0)).isEqualTo(List.of("key:7"));
        assertThat((String) replies.get(59)).startsWith("-LIMIT a transaction may search");
        assertThat(client.call("GET", "k")).isEqualTo("v");
    }

    private List<Object> fill(int count) {
        List<Object> keys = new ArrayList<>();
        try (WriteAccess store = server.store().write()) {
            for (int i = 0; i < count; i++) {
                keys.add("key:" + i);
                store.put(Slice.of("key:" + i), Slice.of("v"));
            }
        }
        return keys;
    }

    private String mediaTypeOf(String key) {
        Entry entry = new Entry();
        try (ReadAccess store = server.store().read()) {
            assertThat(store.get(Slice.of(key), entry)).isTrue();
            return entry.mediaType().toString();
        }
    }
}
