package dev.tapekv.internal.http;

import static dev.tapekv.internal.testing.RawHttp.head;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.feed.Feed;
import dev.tapekv.internal.http.exchange.HttpConnection;
import dev.tapekv.internal.http.exchange.HttpSettings;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.metrics.Metrics;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each limit on its own, on a second listener that has them small. */
class ConnectionLimitsTest extends HttpFixture {
    private static final int MIB = 1 << 20;
    private static final Duration PATIENT = Duration.ofHours(1);

    private final MemoryBudget budget = new MemoryBudget(8 * MIB);
    private final Metrics metrics = new Metrics();
    private HttpListener listener;

    @AfterEach
    void everythingIsGivenBack() {
        try {
            Eventually.holds("all connections closed", () -> metrics.http().openConnections() == 0);
            assertThat(budget.usedBytes()).isZero();
        } finally {
            listener.close();
        }
    }

    @Test
    void aDeclaredLengthTakesNoMemory() throws IOException {
        listen(10, PATIENT);
        try (RawHttp modest = open();
                RawHttp greedy = open()) {
            modest.send(head("PUT", "/kv/k", "Expect: 100-continue", "Content-Length: " + 4 * MIB));
            assertThat(modest.read().status()).isEqualTo(100);
            assertThat(budget.usedBytes()).isZero();
            assertThat(greedy.call("PUT", "/kv/k", new byte[6 * MIB]).problem())
                    .startsWith("413 this request needs more than the 8 MiB");
        }
    }

    @Test
    void anEndlessBodyOrHeadIsRefusedByName() throws IOException {
        listen(10, PATIENT);
        try (RawHttp body = open();
                RawHttp head = open()) {
            body.send(head("PUT", "/kv/k", "Transfer-Encoding: chunked") + "fffffff\r\n")
                    .send(new byte[5 * MIB]);
            assertThat(body.read().problem()).startsWith("413");
            assertThat(budget.usedBytes()).isZero();
            head.send("GET /kv/" + "k".repeat(HttpConnection.MAX_HEAD_BYTES));
            assertThat(head.read().problem()).startsWith("431").contains("208 KiB");
        }
    }

    @Test
    void aBatchThatWouldReadTooMuchIsNotApplied() throws IOException {
        listen(10, PATIENT);
        try (RawHttp client = open()) {
            String put = "{'op':'put','key':'k','value':'" + "v".repeat(10_000) + "'}";
            String batch = "{'operations':[" + put + ",{'op':'get','key':'k'}".repeat(1000) + "]}";
            assertThat(client.post("/batch", batch).problem()).startsWith("413");
            assertThat(client.get("/kv/k").status()).isEqualTo(404);
        }
    }

    @Test
    void aListingTakesTheMemoryOfItsValuesAndNoMore() throws IOException {
        listen(10, PATIENT);
        http.put("/kv/fits", "v".repeat(3 * MIB));
        http.put("/kv/too-large", "v".repeat(9 * MIB));
        try (RawHttp client = open()) {
            assertThat(client.get("/kv?values=true")
                            .json()
                            .at("/entries/0/value")
                            .asText())
                    .hasSize(3 * MIB);
            assertThat(client.get("/kv?values=true&from=t").problem())
                    .startsWith("413")
                    .contains("-Xmx");
            assertThat(client.get("/kv?details=true").json().get("entries")).hasSize(2);
        }
    }

    @Test
    void smallRequestsAndLargeReadsNeedNoBudget() throws IOException {
        listen(10, PATIENT);
        http.call("PUT", "/kv/large", new byte[MIB]);
        budget.overdraw(8 * MIB);
        try (RawHttp client = open()) {
            assertThat(client.call("PUT", "/kv/k", new byte[MIB]).problem()).startsWith("503 other requests");
            assertThat(client.put("/kv/k", "small").status()).isEqualTo(201);
            assertThat(client.get("/kv/large").body()).hasSize(MIB);
        } finally {
            budget.release(8 * MIB);
        }
    }

    @Test
    void aStalledClientGivesUpItsMemoryToOneThatMoves() throws IOException {
        listen(10, PATIENT);
        try (RawHttp stalled = open();
                RawHttp good = open()) {
            stalled.send(head("PUT", "/kv/a", "Content-Length: " + 4 * MIB)).send(new byte[3 * MIB]);
            Eventually.holds("its bytes were read", () -> budget.usedBytes() > 3 * MIB);
            Eventually.holds(
                    "there was room",
                    () -> good.call("PUT", "/kv/b", new byte[3 * MIB]).status() == 201);
            assertThat(stalled.awaitClose()).isZero();
        }
    }

    @Test
    void aStalledClientGivesUpItsMemoryWhenTcpRunsShort() throws IOException {
        listen(10, PATIENT);
        budget.overdraw(6 * MIB);
        try (RawHttp stalled = open()) {
            stalled.send(head("PUT", "/kv/a", "Content-Length: " + MIB)).send(new byte[MIB / 4]);
            assertThat(stalled.awaitClose()).isZero();
        } finally {
            budget.release(6 * MIB);
        }
    }

    @Test
    void pastTheLimitAConnectionIsRefusedUnlessAnotherIsIdle() throws IOException {
        listen(1, PATIENT);
        CompletableFuture<Void> actorFreed = new CompletableFuture<>();
        server.actor().execute(actorFreed::join);
        try (RawHttp first = open()) {
            first.send(head("GET", "/health"));
            Eventually.holds(
                    "the first waits for the actor", () -> server.actor().backlog() == 1);
            try (RawHttp second = open()) {
                assertThat(second.read().problem()).isEqualTo("503 the limit of 1 HTTP connections is reached");
            } finally {
                actorFreed.complete(null);
            }
            assertThat(first.read().status()).isEqualTo(200);
            Eventually.holds("the first gave way", () -> {
                open().close();
                return metrics.http().acceptedConnections() > 1;
            });
            assertThat(first.awaitClose()).isZero();
        }
    }

    @Test
    void aClientThatStopsAtAnyPointIsDropped() throws IOException {
        http.call("PUT", "/kv/large", new byte[30 * MIB]);
        listen(10, Duration.ofMillis(50));
        List<RawHttp> clients = List.of(
                open(),
                open().send("GET /k"),
                open().send(head("GET", "/health")),
                open().send(head("PUT", "/kv/k", "Content-Length: 2") + "v"),
                open().send(head("PUT", "/kv/k?ttl=bad", "Content-Length: 2") + "v"),
                open().send(head("GET", "/kv/large")));
        Eventually.holds("all were accepted", () -> metrics.http().acceptedConnections() == clients.size());
        Eventually.holds("all were dropped", () -> metrics.http().openConnections() == 0);
        for (RawHttp client : clients) {
            assertThat(client.awaitClose()).isLessThan(30 * MIB);
            client.close();
        }
    }

    private void listen(int maxConnections, Duration stallPeriod) throws IOException {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        listener = HttpListener.start(
                new HttpSettings(address, null, null, maxConnections, stallPeriod),
                server.actor(),
                new Feed(server.actor(), server.actor()),
                new ProcedureRunner(Procedures.NONE, server.actor()),
                budget,
                metrics,
                () -> false);
    }

    private RawHttp open() {
        return new RawHttp(listener.port());
    }
}
