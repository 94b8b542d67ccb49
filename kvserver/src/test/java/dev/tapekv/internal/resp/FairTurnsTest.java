package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Procedure;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections with heavy commands take turns, and light ones pass them. A counter shows the order. */
@Timeout(120)
class FairTurnsTest {
    private static final int ROUNDS = 6;
    private static final Procedures SLOW = Procedures.NONE.with("slow", Procedure.atomic((store, arguments) -> {
        Thread.sleep(5);
        return null;
    }));

    @ParameterizedTest
    @ValueSource(strings = {"BITCOUNT big", "COPY big copy REPLACE", "FCALL slow 0"})
    void aHeavyCommandEndsItsConnectionsTurn(String heavy, @TempDir Path data) {
        try (TestServer server = TestServer.start(
                        data, new StoreOptions(), TestServer.tcpOnly().procedures(SLOW));
                RespClient first = server.connect();
                RespClient second = server.connect()) {
            assertThat(first.call("SET", "big", new byte[1 << 20])).isEqualTo("+OK");
            ByteArrayOutputStream pipeline = new ByteArrayOutputStream();
            for (int i = 0; i < ROUNDS; i++) {
                pipeline.writeBytes(RespClient.encode("INCR", "turns"));
                pipeline.writeBytes(RespClient.encode((Object[]) heavy.split(" ")));
            }

            CompletableFuture<Void> bothSent = holdActor(server);
            first.sendRaw(pipeline.toByteArray());
            second.sendRaw(pipeline.toByteArray());
            bothSent.complete(null);

            for (RespClient client : List.of(first, second)) {
                for (int round = 1; round <= ROUNDS; round++) {
                    // Strict turns would give 2 * round or one less. A pause of the JVM can cost a connection one.
                    assertThat((Long) client.read()).isBetween(2L * round - 3, 2L * round + 2);
                    assertThat(String.valueOf(client.read())).doesNotStartWith("-");
                }
            }
        }
    }

    @Test
    void aNewcomerWithASmallRequestPassesThoseWithLargeOnes(@TempDir Path data) {
        int crowdSize = 20;
        List<RespClient> clients = new ArrayList<>();
        try (TestServer server =
                TestServer.start(data, new StoreOptions(), TestServer.tcpOnly().procedures(SLOW))) {
            CompletableFuture<Void> allSent = holdActor(server);
            for (int i = 0; i <= crowdSize; i++) {
                clients.add(server.connect());
                clients.get(i).sendRaw(RespClient.encode("INCR", "turns"));
                if (i < crowdSize) {
                    clients.get(i).sendRaw(RespClient.encode("FCALL", "slow", "0", new byte[8 << 10]));
                }
            }
            allSent.complete(null);

            assertThat((Long) clients.get(crowdSize).read()).isLessThan(5);
        } finally {
            clients.forEach(RespClient::close);
        }
    }

    /** The actor does nothing more until the result is completed. */
    private static CompletableFuture<Void> holdActor(TestServer server) {
        CompletableFuture<Void> held = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        server.actor().execute(() -> {
            held.complete(null);
            released.join();
        });
        held.join();
        return released;
    }
}
