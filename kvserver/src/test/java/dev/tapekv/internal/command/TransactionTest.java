package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.cluster.entry.TransactionCodec;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.session.WatchedKey;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransactionTest {
    private static final String DOOMED = "-EXECABORT Transaction discarded because of previous errors.";

    private final AtomicLong clockMillis = new AtomicLong(1_800_000_000_000L);
    private TestServer server;
    private RespClient client;
    private RespClient other;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data, new StoreOptions().clock(clockMillis::get), TestServer.tcpOnly(), table -> {
            table.add("fill", 1, Access.WRITE, Keys.NONE, call -> {
                throw new DiskFullException("no room");
            });
            table.add("later", 1, Access.READ, Keys.NONE, call -> call.park().finish(Reply::ok));
            table.add(
                    "unlocked", 1, Access.NONE, Keys.NONE, call -> call.reply().ok());
        });
        client = server.connect();
        other = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        other.close();
        server.close();
    }

    @Test
    void queuedCommandsRunTogetherAndTheirOwnErrorsStopNothing() {
        assertThat(client.call("MULTI")).isEqualTo("+OK");
        assertThat(client.call("SET", "a", "x")).isEqualTo("+QUEUED");
        client.call("INCR", "a");
        client.call("LATER");
        client.call("PING");
        client.call("MGET", "a", "b");
        assertThat(other.call("GET", "a")).isNull();
        assertThat(client.call("EXEC"))
                .isEqualTo(List.of(
                        "+OK",
                        "-ERR value is not an integer or out of range",
                        "-ERR Command 'later' not allowed inside a transaction",
                        "+PONG",
                        Arrays.asList("x", null)));
        assertThat(client.call("EXEC")).isEqualTo("-ERR EXEC without MULTI");
    }

    @Test
    void aRefusedCommandDiscardsTheTransaction() {
        for (String refused : List.of("NOSUCH", "GET", "UNLOCKED")) {
            client.call("MULTI");
            client.call("SET", "a", "x");
            assertThat(client.text(refused)).startsWith("-ERR");
            assertThat(client.call("EXEC")).isEqualTo(DOOMED);
            assertThat(client.call("GET", "a")).isNull();
        }
    }

    @Test
    void aFailureOfTheStoreUndoesAllOfIt() {
        client.call("SET", "a", "old");
        client.call("MULTI");
        client.call("FLUSHALL");
        client.call("SET", "b", "new");
        client.call("FILL");
        assertThat(client.call("EXEC")).isEqualTo("-EXECABORT Transaction discarded because of: DISKFULL no room");
        assertThat(client.call("MGET", "a", "b")).isEqualTo(Arrays.asList("old", null));
    }

    @Test
    void aWatchNoticesARewriteWithTheSameValue() {
        client.call("SET", "k", "v");
        assertThat(commitsDespite(() -> other.call("SET", "k", "v"))).isFalse();
    }

    @Test
    void aWatchNoticesExpiryAndFlush() {
        client.call("SET", "k", "v", "PX", 10);
        assertThat(commitsDespite(() -> clockMillis.addAndGet(10))).isFalse();
        client.call("SET", "k", "v");
        assertThat(commitsDespite(() -> other.call("FLUSHALL"))).isFalse();
    }

    @Test
    void aWatchNoticesAnAbsentKeyThatCameAndWentByAnyRoad() {
        assertThat(commitsDespite(() -> {
                    try (WriteAccess access = server.store().write()) {
                        access.put(Slice.of("k"), Slice.of("v"));
                        access.delete(Slice.of("k"));
                    }
                }))
                .isFalse();
        assertThat(commitsDespite(() -> {
                    other.call("SET", "k", "v", "PX", 1);
                    clockMillis.incrementAndGet();
                }))
                .isFalse();
    }

    @Test
    void aWatchOfAnAbsentKeyIgnoresOtherKeys() {
        assertThat(commitsDespite(() -> {
                    try (WriteAccess access = server.store().write()) {
                        for (int i = 0; i < 20_000; i++) {
                            access.put(Slice.of("k" + i), Slice.of("v"));
                            access.delete(Slice.of("k" + i));
                        }
                    }
                    other.call("DEL", "k");
                    other.call("FLUSHALL");
                }))
                .isTrue();
    }

    @Test
    void unwatchAndDiscardForgetTheWatches() {
        assertThat(commitsDespite(() -> {
                    other.call("SET", "k", "v");
                    client.call("UNWATCH");
                }))
                .isTrue();
        assertThat(commitsDespite(() -> {
                    other.call("SET", "k", "v");
                    client.call("MULTI");
                    client.call("DISCARD");
                }))
                .isTrue();
    }

    @Test
    void aWatchThatFailedStopsTheTransaction() {
        assertThat(commitsDespite(() -> client.call("WATCH", "k".repeat(70_000))))
                .isFalse();
    }

    @Test
    void theQueueAndTheWorkOfATransactionAreBounded() {
        String value = "v".repeat(1 << 20);
        client.call("MULTI");
        for (int i = 0; i < 255; i++) {
            assertThat(client.call("ECHO", value)).isEqualTo("+QUEUED");
        }
        assertThat(client.call("ECHO", value)).isEqualTo("-LIMIT a transaction is limited to 256 MiB");
        assertThat(client.call("EXEC")).isEqualTo(DOOMED);

        client.call("MULTI");
        client.call("SET", "k", value);
        client.sendRaw("GET k\r\n".repeat(4097)).readRaw("+QUEUED\r\n".length() * 4097);
        assertThat(client.text("EXEC")).startsWith("-EXECABORT").contains("reading 4 GiB");
        assertThat(client.call("EXISTS", "k")).isEqualTo(0L);
    }

    @Test
    void aTransactionSurvivesPacking() {
        Request set = Request.of(List.of(RespClient.bytes("SET"), new byte[0], RespClient.bytes("\r\n")));
        Request packed =
                TransactionCodec.pack(new Transaction(List.of(new WatchedKey(Slice.of("k"), 7)), List.of(set, set)));
        Transaction copy = TransactionCodec.unpack(packed);
        assertThat(copy.watches())
                .extracting(watch -> watch.key() + "@" + watch.version())
                .containsExactly("k@7");
        assertThat(copy.requests())
                .extracting(request -> request.arg(0) + "|" + request.arg(1) + "|" + request.arg(2))
                .containsExactly("SET||\r\n", "SET||\r\n");
        assertThat(client.text("EXEC", "0", "1", "FLUSHALL")).startsWith("-EXECABORT");
    }

    private boolean commitsDespite(Runnable meanwhile) {
        assertThat(client.call("WATCH", "k")).isEqualTo("+OK");
        meanwhile.run();
        client.call("MULTI");
        client.call("SET", "result", "done");
        return client.call("EXEC") != null;
    }
}
