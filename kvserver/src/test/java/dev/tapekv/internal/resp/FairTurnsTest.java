package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Procedure;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two pipelines of heavy commands take turns, although each fits in one batch. A counter shows the order. */
@Timeout(120)
class FairTurnsTest {
    private static final int ROUNDS = 6;

    @ParameterizedTest
    @ValueSource(strings = {"BITCOUNT big", "COPY big copy REPLACE", "FCALL slow 0"})
    void aHeavyCommandEndsItsConnectionsTurn(String heavy, @TempDir Path data) {
        Procedures slow = Procedures.NONE.with("slow", Procedure.atomic((store, arguments) -> {
            Thread.sleep(5);
            return null;
        }));
        try (TestServer server = TestServer.start(
                        data, new StoreOptions(), TestServer.tcpOnly().procedures(slow));
                RespClient first = server.connect();
                RespClient second = server.connect()) {
            assertThat(first.call("SET", "big", new byte[1 << 20])).isEqualTo("+OK");
            ByteArrayOutputStream pipeline = new ByteArrayOutputStream();
            for (int i = 0; i < ROUNDS; i++) {
                pipeline.writeBytes(RespClient.encode("INCR", "turns"));
                pipeline.writeBytes(RespClient.encode((Object[]) heavy.split(" ")));
            }

            CompletableFuture<Void> held = new CompletableFuture<>();
            CompletableFuture<Void> bothSent = new CompletableFuture<>();
            server.actor().execute(() -> {
                held.complete(null);
                bothSent.join();
            });
            held.join();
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
}
