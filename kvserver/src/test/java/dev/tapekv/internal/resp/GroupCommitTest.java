package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.store.ManualForces;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With {@code --sync always}, answers wait for the force, and the actor does not. */
@Timeout(120)
class GroupCommitTest {
    @Test
    void oneForceReleasesEveryAnswerThatWaitedForIt(@TempDir Path data) throws IOException {
        try (TestServer server = TestServer.start(data, ManualForces.options(), TestServer.tcpOnly());
                RespClient writer = server.connect();
                RespClient reader = server.connect()) {
            writer.send("SET", "a", "1");
            awaitRequests(server, 1);
            reader.send("GET", "a");
            writer.send("SET", "b", "2");
            awaitRequests(server, 3);
            CompletableFuture<BatchOutcome> put =
                    server.actor().apply(List.of(Operation.put(new byte[1], new byte[1])));
            CompletableFuture<Long> size = server.actor().read(ReadAccess::size);
            CompletableFuture<Long> failed = server.actor().read(access -> {
                throw new IllegalStateException("there are " + access.size());
            });
            server.actor().executeAndWait(() -> {});
            int earlyBytes = writer.socket().getInputStream().available()
                    + reader.socket().getInputStream().available();
            boolean answeredEarly = put.isDone() || size.isDone() || failed.isDone();

            server.store().force();

            assertThat(earlyBytes).isZero();
            assertThat(answeredEarly).isFalse();
            assertThat(List.of(writer.read(), writer.read(), reader.read())).containsExactly("+OK", "+OK", "1");
            assertThat(put.join().isApplied()).isTrue();
            assertThat(size.join()).isEqualTo(3);
            assertThatThrownBy(failed::join).hasRootCauseMessage("there are 3");
        }
    }

    @Test
    void aMessageWaitsForTheWritesOfItsTransaction(@TempDir Path data) throws IOException {
        try (TestServer server = TestServer.start(data, ManualForces.options(), TestServer.tcpOnly());
                RespClient writer = server.connect();
                RespClient subscriber = server.connect()) {
            subscriber.call("SUBSCRIBE", "news");
            writer.sendRaw("MULTI\r\nPUBLISH news written\r\nSET a 1\r\nEXEC\r\n");
            awaitRequests(server, 5);
            server.actor()
                    .executeAndWait(() -> {}); // The subscriber is woken in one task, and has its turn in another.
            server.actor().executeAndWait(() -> {});
            int earlyBytes = subscriber.socket().getInputStream().available();

            server.store().force();

            assertThat(earlyBytes).isZero();
            assertThat(subscriber.read()).isEqualTo(List.of("message", "news", "written"));
        }
    }

    @Test
    void afterAFailedForceRequestsGetTheStoresError() {
        Store store = ManualForces.afterFailedForce();
        try (StoreActor actor = StoreActor.start(store);
                Server server = Server.bind(TestServer.tcpOnly())) {
            server.serve(actor);
            try (RespClient client = RespClient.connect(server.port())) {
                client.send("GET", "unforced").send("SET", "a", "1");
                assertThat(List.of(client.read(), client.read(), client.call("PING")))
                        .allSatisfy(reply -> assertThat((String) reply).startsWith("-ERR the store refuses writes"));
                assertThat(client.call("QUIT")).isEqualTo("+OK");
            }
        }
    }

    @Test
    void aFailedForceLeavesInDoubtTheWritesThatWaitedForItAndNothingElse() {
        List<Operation> put = List.of(Operation.put(new byte[1], new byte[1]));
        List<CompletableFuture<?>> waiting = new ArrayList<>();
        AtomicReference<StoreActor> started = new AtomicReference<>();
        ManualForces.afterFailedForce(store -> {
            StoreActor actor = StoreActor.start(store);
            started.set(actor);
            waiting.add(actor.apply(put));
            waiting.add(actor.read(ReadAccess::size));
            actor.executeAndWait(() -> {});
        });
        try (StoreActor actor = started.get()) {
            assertThatThrownBy(waiting.get(0)::join).hasCauseInstanceOf(OutcomeUnknownException.class);
            assertThatThrownBy(waiting.get(1)::join).hasCauseExactlyInstanceOf(TapeKvException.class);
            assertThatThrownBy(actor.apply(put)::join).hasCauseExactlyInstanceOf(TapeKvException.class);
        }
    }

    private static void awaitRequests(TestServer server, long count) {
        Eventually.holds(
                "the requests have run", () -> server.server().metrics().tcp().requests() == count);
    }
}
