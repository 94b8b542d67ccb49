package dev.tapekv.internal.remote;

import static dev.tapekv.internal.remote.RespStore.ascii;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Codecs;
import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreMap;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.remote.ScriptedServer.Peer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RespStoreTest {
    private ScriptedServer server;
    private RespStore store;
    private Peer peer;

    @BeforeEach
    void start() throws Exception {
        server = new ScriptedServer();
        store = new RespStore(ServerConnection.open(server.url(), null, null, Duration.ofMinutes(1)));
        peer = server.nextConnection();
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        store.close();
    }

    @Test
    void aDamagedValueAmongSeveralIsNamedAsSuch() throws IOException {
        CompletableFuture<Void> read = runAsync(() -> store.getAll(List.of(ascii("a"), ascii("b"))));
        assertThat(peer.read()).isEqualTo("TAPE.MGET a b");
        peer.send("*2\n$1\nx\n-DAMAGED bad checksum\n");
        assertThatThrownBy(read::join).hasCauseInstanceOf(DamagedDataException.class);
    }

    @Test
    void aServerWithoutCollectionsIsAskedWithMget() throws IOException {
        CompletableFuture<Void> reads = runAsync(() -> {
            assertThat(store.getAll(List.of(ascii("a")))).containsExactly(ascii("x"));
            assertThat(store.getAll(List.of(ascii("b")))).containsExactly(ascii("x"));
        });
        refuseAsUnknown(peer, "TAPE.MGET");
        for (String key : List.of("a", "b")) {
            assertThat(peer.read()).isEqualTo("MGET " + key);
            peer.send("*1\n$1\nx\n");
        }
        reads.join();
    }

    @Test
    void aServerWithoutOrderIsScannedWithAnIntegerCursor() throws IOException {
        StoreMap<String, String> map = store.map("m", Codecs.string(), Codecs.string());
        CompletableFuture<Integer> size = CompletableFuture.supplyAsync(map::size);
        refuseAsUnknown(peer, "TAPE.RANGES");
        refuseAsUnknown(peer, "TAPE.RANGES");
        assertThat(peer.read()).isEqualTo("TAPE.SCAN 0 m: KEYS");
        sendPage(5, "m:b");
        assertThat(peer.read()).isEqualTo("TAPE.SCAN 5 m: KEYS");
        sendPage(0, "m:a");
        assertThat(size.join()).isEqualTo(2);

        CompletableFuture<Void> range = runAsync(() -> store.range(KeyRange.all(), 1));
        refuseAsUnknown(peer, "TAPE.RANGES");
        assertThatThrownBy(range::join).hasMessageContaining("need a newer TapeKV");
    }

    @Test
    void aServerWithoutOrderStillStreamsMatches() throws Exception {
        CompletableFuture<Long> matches =
                CompletableFuture.supplyAsync(() -> store.matches("all").count());
        refuseAsUnknown(peer, "TAPE.RANGES");
        Peer side = server.nextConnection();
        refuseAsUnknown(side, "TAPE.MATCHFROM");
        assertThat(side.read()).isEqualTo("TAPE.MATCH all 0");
        side.send("*2\n:7\n*1\n$1\na\n");
        assertThat(side.read()).isEqualTo("TAPE.MATCH all 7");
        side.send("*2\n:0\n*1\n$1\nb\n");
        assertThat(matches.join()).isEqualTo(2);
    }

    @Test
    void aCommitWhoseReplyIsLostIsNotRepeated() throws IOException {
        StoreMap<String, String> map = store.map("m", Codecs.string(), Codecs.string());
        AtomicInteger attempts = new AtomicInteger();
        CompletableFuture<Void> transaction = runAsync(() -> store.transaction(tx -> {
            tx.of(map).set("k", "v");
            return attempts.incrementAndGet();
        }));
        assertThat(peer.read()).startsWith("TAPE.APPLY");
        peer.hangUp();
        assertThatThrownBy(transaction::join).hasCauseInstanceOf(OutcomeUnknownException.class);
        assertThat(attempts).hasValue(1);
    }

    private static void refuseAsUnknown(Peer peer, String command) throws IOException {
        assertThat(peer.read()).startsWith(command + " ");
        peer.send("-ERR unknown command '" + command + "', with args beginning with: \n");
    }

    private void sendPage(long cursor, String key) throws IOException {
        ScanPage page = new ScanPage(cursor, List.of(ascii(key)), List.of(new Outcome(true, 1, null, 0, "")), 0);
        byte[] bytes = BatchEncoding.writePage(new ByteWriter(), page).toBytes();
        peer.send("$" + bytes.length + "\n" + new String(bytes, ISO_8859_1) + "\n");
    }

    @Test
    void anInterruptedBlockingCallDoesNotHoldUpTheNext() throws Exception {
        FutureTask<byte[]> abandoned = new FutureTask<>(() -> store.call("slow"));
        Thread caller = new Thread(abandoned);
        caller.start();
        assertThat(peer.read()).isEqualTo("TAPE.KIND slow");
        peer.send("+blocking\n");
        assertThat(server.nextConnection().read()).isEqualTo("FCALL slow 0");
        caller.interrupt();
        assertThatThrownBy(abandoned::get).hasCauseInstanceOf(OutcomeUnknownException.class);

        CompletableFuture<byte[]> next = CompletableFuture.supplyAsync(() -> store.call("slow"));
        Peer side = server.nextConnection();
        assertThat(side.read()).isEqualTo("FCALL slow 0");
        side.send("$2\nok\n");
        assertThat(next.join()).isEqualTo(ascii("ok"));
    }

    @Test
    void aBlockingProcedureWaitsForAServerThatRestarts() throws Exception {
        server.refuse(2);
        CompletableFuture<byte[]> result = CompletableFuture.supplyAsync(() -> store.call("slow"));
        assertThat(peer.read()).isEqualTo("TAPE.KIND slow");
        peer.send("+blocking\n");

        Peer side = server.nextConnection();
        assertThat(side.read()).isEqualTo("FCALL slow 0");
        side.send("$2\nok\n");
        assertThat(result.join()).isEqualTo(ascii("ok"));
    }
}
