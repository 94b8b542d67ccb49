package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each limit on connections, made small enough to reach. */
class ConnectionLimitsTest {
    private final MemoryBudget budget = new MemoryBudget(8 << 20);
    private final ServerOptions options = TestServer.tcpOnly().budget(budget);

    @TempDir
    Path data;

    @AfterEach
    void allMemoryHasBeenGivenBack() {
        assertThat(budget.usedBytes()).isZero();
    }

    private TestServer start() {
        return TestServer.start(data, new StoreOptions(), options);
    }

    @Test
    void aConnectionPastTheLimitIsToldSo() {
        options.limits(new ConnectionLimits(1, Duration.ofMinutes(1)));
        try (TestServer server = start();
                RespClient first = server.connect();
                RespClient second = server.connect()) {
            assertThat(second.readToEnd()).startsWith("-ERR max number of clients reached: the limit is 1");
            assertThat(first.call("PING")).isEqualTo("+PONG");
        }
    }

    @Test
    void stalledAndAnonymousClientsTimeOutAndIdleOnesDoNot() {
        options.limits(new ConnectionLimits(10, Duration.ofSeconds(1))).password(new Password(new byte[] {'p'}));
        try (TestServer server = start()) {
            RespClient idle = server.connect().send("AUTH", "p");
            RespClient stalled = server.connect().sendRaw("AUTH p\r\n*2\r\n$3\r\nGET");
            RespClient anonymous = server.connect();
            try (idle;
                    stalled;
                    anonymous) {
                assertThat(stalled.readToEnd()).startsWith("+OK\r\n-ERR timeout");
                assertThat(anonymous.readToEnd()).startsWith("-ERR timeout");
                assertThat(List.of(idle.read(), idle.call("PING"))).containsExactly("+OK", "+PONG");
            }
        }
    }

    @Test
    void memoryIsTakenAsBytesArriveAndNotOnADeclaredLength() {
        try (TestServer server = start();
                RespClient client = server.connect()) {
            client.sendRaw("*2\r\n$4\r\nECHO\r\n$60000000\r\n" + "x".repeat(100_000));
            Eventually.holds("the bytes have arrived", () -> budget.usedBytes() >= 100_000);
            assertThat(budget.usedBytes()).isLessThan(500_000);
        }
    }

    @Test
    void aRequestOrReplyPastTheBudgetGetsAnErrorThatNamesIt() {
        try (TestServer server = start();
                RespClient client = server.connect()) {
            assertThat(client.call("SET", "k", new byte[60_000])).isEqualTo("+OK");
            List<Object> mget = new ArrayList<>(List.of("MGET"));
            mget.addAll(Collections.nCopies(200, "k"));
            assertThat(client.text(mget.toArray())).startsWith("-LIMIT").contains("8 MiB");
            assertThat(client.text("SET", "k", new byte[9 << 20]))
                    .startsWith("-LIMIT")
                    .contains("8 MiB");
        }
    }

    @Test
    void aStalledClientLosesItsMemoryToALiveOne() {
        try (TestServer server = start();
                RespClient stalled = server.connect()) {
            stalled.sendRaw("*2\r\n$4\r\nECHO\r\n$5000000\r\n" + "x".repeat(4_000_000));
            Eventually.holds("it holds its memory", () -> budget.usedBytes() > 4_000_000);
            Eventually.holds("a live client is served", () -> {
                try (RespClient live = server.connect()) {
                    return "+OK".equals(live.call("SET", "k", new byte[5_000_000]));
                }
            });
            assertThat(stalled.readToEnd()).startsWith("-LIMIT closed to free memory");
        }
    }

    @Test
    void smallRequestsAreServedWhenOthersHaveSpentTheBudget() {
        budget.overdraw(budget.capacityBytes());
        try (TestServer server = start();
                RespClient client = server.connect()) {
            assertThat(client.call("ECHO", "x".repeat(30_000))).isEqualTo("x".repeat(30_000));
        }
        budget.release(budget.capacityBytes());
    }
}
