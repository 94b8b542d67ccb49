package dev.tapekv.internal.cluster.propose;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Procedure;
import dev.tapekv.internal.actor.StoreActor;
import dev.tapekv.internal.cluster.entry.BatchFragment;
import dev.tapekv.internal.cluster.entry.ReplicaState;
import dev.tapekv.internal.cluster.execute.Broadcasts;
import dev.tapekv.internal.cluster.execute.PendingRequest;
import dev.tapekv.internal.command.CommandForwarder;
import dev.tapekv.internal.command.ServerContext;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.Replication;
import dev.tapekv.internal.server.Server;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real server, whose cluster takes entries and never commits them. */
class PipelineTest implements Proposer.Log, Replication {
    private final List<BatchFragment> sent = new CopyOnWriteArrayList<>();
    private final AtomicReference<String> nextRefusal = new AtomicReference<>("");
    private StoreActor actor;
    private Proposer proposer;
    private ReplicatedBackend backend;
    private Server server;
    private RespClient client;

    @BeforeEach
    void start(@TempDir Path folder) {
        actor = StoreActor.start(Store.open(folder, new StoreOptions().replica()));
        proposer = new Proposer("a", actor, this);
        backend = new ReplicatedBackend(actor, proposer, null, () -> FeatureLevel.LATEST, new Broadcasts(), null);
        server = Server.bind(TestServer.tcpOnly()
                .procedures(Procedures.NONE.with("slow", Procedure.blocking((store, writes, arguments) -> {
                    writes.put(new byte[1], new byte[1]);
                    return null;
                }))));
        server.serve(actor, this);
        client = RespClient.connect(server.port());
    }

    @AfterEach
    void stop() {
        actor.executeAndWait(() -> proposer.failAll("the test is over"));
        client.close();
        server.close();
        actor.close();
        actor.store().close();
    }

    @Test
    void whileAWriteIsInDoubtNoReplySaysToTryAgain() {
        pipeline("GET n", "INCR n", "PING", "INCR n");
        Eventually.holds("the batch is sent", () -> !sent.isEmpty());
        actor.execute(() -> proposer.failAll("no leader"));

        assertThat((String) client.read()).startsWith("-UNKNOWN");
        assertThat((String) client.read()).startsWith("-UNKNOWN");
        assertThat(client.read()).isEqualTo("+PONG");
        assertThat((String) client.read()).startsWith("-UNKNOWN");
        assertThat(sent).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET n", "WATCH n", "FCALL slow 0"})
    void afterTryAgainNothingOfThePipelineIsSent(String first) {
        nextRefusal.set("no leader, for a moment");

        pipeline(first, "INCR n", "FCALL slow 0", "INCR n");
        for (int i = 0; i < 4; i++) {
            assertThat(client.read()).isEqualTo("-TRYAGAIN no leader, for a moment");
        }
        assertThat(sent).isEmpty();

        pipeline("INCR n");
        Eventually.holds("the next pipeline is sent", () -> !sent.isEmpty());
    }

    @Test
    void aPipelineThatFillsARoundLetsOtherClientsPass() {
        pipeline("INCR first", "INCR second", "INCR third");
        Eventually.holds("the batch is sent", () -> !sent.isEmpty());
        actor.executeAndWait(() -> {
            proposer.add(new PendingRequest.ProcedureCall("other", List.of()));
            proposer.onApplied(sent.get(0).id(), 1);
        });

        assertThat(new String(sent.get(1).encode(), ISO_8859_1))
                .containsSubsequence("other", "second", "third")
                .doesNotContain("first");
    }

    private void pipeline(String... commands) {
        client.sendRaw(String.join("\r\n", commands) + "\r\n");
    }

    @Override
    public CompletableFuture<Integer> append(BatchFragment fragment) {
        sent.add(fragment);
        return new CompletableFuture<>();
    }

    @Override
    public boolean takesWholeBatches() {
        return false;
    }

    @Override
    public CompletableFuture<Proposer.ReadPoint> confirmRead() {
        return new CompletableFuture<>();
    }

    @Override
    public int read(List<PendingRequest> reads, long timeMillis) {
        return 0;
    }

    @Override
    public String leader() {
        return "b";
    }

    @Override
    public String refusal() {
        return nextRefusal.getAndSet("");
    }

    @Override
    public ReplicaState state() {
        return ReplicaState.first(FeatureLevel.LATEST, 0, 0);
    }

    @Override
    public Backend backend() {
        return backend;
    }

    @Override
    public CommandForwarder attach(ServerContext context) {
        return backend;
    }
}
