package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.resp.ConnectionLimits;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.ManualForces;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.list.ListValue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class BlockingTest {
    @TempDir
    Path data;

    private final List<RespClient> clients = new ArrayList<>();
    private TestServer server;
    private RespClient client;

    @AfterEach
    void stop() {
        clients.forEach(RespClient::close);
        server.close();
    }

    @Test
    void clientsAreServedInOrderOfArrivalAndBeforeLaterCommands() {
        start();
        RespClient first = blocked("BLPOP other queue queue 0");
        RespClient second = blocked("BLMPOP 0 1 queue RIGHT COUNT 2");
        RespClient third = blocked("BRPOP queue 0");
        RespClient fourth = blocked("BLPOP queue 0");

        client.sendRaw("RPUSH queue a b c d\r\nLPOP queue\r\n");

        assertThat(client.read()).isEqualTo(4L);
        assertThat(client.read()).isNull();
        assertThat(List.of(first.read(), second.read(), third.read()))
                .hasToString("[[queue, a], [queue, [d, c]], [queue, b]]");
        assertThat(blockedCount()).isEqualTo(1);
        Conversation.check(client, "RPUSH other x -> 1\nRPUSH queue e -> 1\nLLEN other -> 1");
        assertThat(fourth.read()).hasToString("[queue, e]");
    }

    @Test
    void aMovedElementServesThoseWhoWaitAtItsDestination() {
        start();
        RespClient last = blocked("BLPOP c 0");
        RespClient refused = blocked("BLMOVE a text LEFT LEFT 0");
        RespClient middle = blocked("BRPOPLPUSH b c 0");
        RespClient first = blocked("BLMOVE a b LEFT RIGHT 0");

        Conversation.check(client, "SET text v -> +OK\nRPUSH a job -> 1\nEXISTS a b c -> 0");

        assertThat((String) refused.read()).startsWith("-WRONGTYPE");
        assertThat(List.of(first.read(), middle.read(), last.read())).hasToString("[job, job, [c, job]]");
    }

    @Test
    void onlyWhatATransactionLeavesIsServedAndNothingWaitsInsideOne() {
        start();
        RespClient waiter = blocked("BLPOP queue 0");

        Conversation.check(client, """
                MULTI -> +OK
                BLPOP queue 0 -> +QUEUED
                XREAD BLOCK 0 STREAMS log $ -> +QUEUED
                RPUSH queue gone -> +QUEUED
                DEL queue -> +QUEUED
                EXEC -> [null, null, 1, 1]
                SET queue text -> +OK
                DEL queue -> 1""");
        pushFromAnotherThread("undone", false);
        assertThat(blockedCount()).isEqualTo(1);
        pushFromAnotherThread("kept", true);

        assertThat(waiter.read()).hasToString("[queue, kept]");
    }

    @Test
    void aListThatArrivesByRenameCopyOrMoveIsServedInItsOwnDatabase() {
        start();
        RespClient renamed = blocked("BLPOP renamed 0");
        RespClient copied = blocked("BLPOP copied 0");
        RespClient moved = blocked("SELECT 3\r\nBLPOP renamed 0");

        Conversation.check(client, """
                RPUSH list a b -> 2
                COPY list copied -> 1
                RENAME list renamed -> +OK
                MOVE renamed 3 -> 1""");

        assertThat(List.of(copied.read(), renamed.read(), moved.read(), moved.read()))
                .hasToString("[[copied, a], [renamed, a], +OK, [renamed, b]]");
    }

    @Test
    void commandsBehindABlockedOneWaitForItsElementItsTimeoutOrClientUnblock() {
        start();
        RespClient waiter =
                blocked("CLIENT ID\r\nBLPOP a 0\r\nSET seen 1\r\nBLMOVE b c LEFT LEFT 0.01\r\nBLPOP d 0\r\nBLPOP e 0");
        Object id = waiter.read();
        waiter.send("PING");

        Conversation.check(client, "GET seen -> null\nRPUSH a x -> 1");
        assertThat(List.of(waiter.read(), waiter.read())).hasToString("[[a, x], +OK]");
        assertThat(waiter.readRaw(5)).isEqualTo("*-1\r\n");
        assertThat(client.text("CLIENT", "LIST", "ID", id)).contains("flags=b");
        assertThat(client.call("CLIENT", "UNBLOCK", id)).isEqualTo(1L);
        assertThat(waiter.read()).isNull();
        assertThat(client.call("CLIENT", "UNBLOCK", id, "ERROR")).isEqualTo(1L);
        assertThat((String) waiter.read()).startsWith("-UNBLOCKED");
        assertThat(waiter.read()).isEqualTo("+PONG");
        assertThat(client.call("CLIENT", "UNBLOCK", id)).isEqualTo(0L);
    }

    @Test
    void aClientThatHasHungUpTakesNothingEvenIfThePushIsReadFirst() {
        MemoryBudget budget = new MemoryBudget(64 << 20);
        start(new StoreOptions(), TestServer.tcpOnly().budget(budget));
        RespClient early = blocked("BLPOP queue 0\r\nSET behind 1");
        RespClient late = blocked("BLPOP queue 0");
        early.close();
        Eventually.holds("the hang-up is noticed", () -> blockedCount() == 1);

        server.actor().executeAndWait(() -> {
            client.sendRaw("RPUSH queue a\r\nLLEN queue\r\n");
            late.send("PING").close();
        });

        assertThat(List.of(client.read(), client.read())).containsExactly(1L, 1L);
        Conversation.check(client, "GET behind -> null");
        Eventually.holds("their memory is given back", () -> budget.usedBytes() == 0);
    }

    @Test
    void aClientThatSendsTooMuchBehindABlockedCommandIsToldSo() {
        start(new StoreOptions(), TestServer.tcpOnly().budget(new MemoryBudget(1 << 20)));
        RespClient waiter = blocked("BLPOP queue 0");

        waiter.sendRaw(("SET k " + "v".repeat(1000) + "\r\n").repeat(300));

        assertThat((String) waiter.read()).startsWith("-LIMIT");
        assertThat(waiter.readRaw(5 * 300)).isEqualTo("+OK\r\n".repeat(300));
    }

    @Test
    void aServedClientIsAnsweredOnlyOnceItsPopIsForced() throws IOException {
        start(ManualForces.options(), TestServer.tcpOnly());
        RespClient waiter = blocked("BLPOP queue 0");

        pushFromAnotherThread("a", true);
        Eventually.holds("it is served", () -> {
            try (ReadAccess access = server.store().read()) {
                return access.size() == 0;
            }
        });
        for (int turn = 0; turn < 5; turn++) {
            server.actor().executeAndWait(() -> {});
        }
        assertThat(waiter.socket().getInputStream().available()).isZero();
        server.store().force();

        assertThat(waiter.read()).hasToString("[queue, a]");
    }

    @Test
    void everyReaderOfAStreamGetsANewEntryButOnlyOneOfAGroup() {
        start();
        Conversation.check(client, "XADD log 1 f old -> 1-0\nXGROUP CREATE log g $ -> +OK");
        RespClient reader = blocked("XREAD BLOCK 0 STREAMS absent log $ $");
        RespClient ahead = blocked("XREAD BLOCK 0 STREAMS log 2");
        RespClient first = blocked("XREADGROUP GROUP g ann BLOCK 0 STREAMS log >");
        RespClient second = blocked("XREADGROUP GROUP g bob BLOCK 0 STREAMS log >");

        Conversation.check(client, "XADD log 2 f v -> 2-0");
        assertThat(List.of(reader.read(), first.read()))
                .allMatch(reply -> reply.toString().equals("[[log, [[2-0, [f, v]]]]]"));
        assertThat(blockedCount()).isEqualTo(2);
        Conversation.check(client, "XADD log 3 f w -> 3-0\nXPENDING log g -> [2, 2-0, 3-0, [[ann, 1], [bob, 1]]]");
        assertThat(List.of(ahead.read(), second.read()))
                .allMatch(reply -> reply.toString().equals("[[log, [[3-0, [f, w]]]]]"));
    }

    @Test
    void aConsumerIsToldWhenItsGroupGoesButAPlainReaderWaitsOn() {
        start();
        RespClient reader = blocked("XREAD BLOCK 0 STREAMS log $");
        for (String end : List.of("XGROUP DESTROY log g -> 1", "DEL log -> 1", "FLUSHALL -> +OK", "SET log v -> +OK")) {
            Conversation.check(client, "XGROUP CREATE log g $ MKSTREAM -> +OK");
            RespClient consumer = blocked("XREADGROUP GROUP g ann BLOCK 0 STREAMS log >");
            Conversation.check(client, end);
            assertThat((String) consumer.read()).startsWith(end.startsWith("SET") ? "-WRONGTYPE" : "-NOGROUP");
        }
        Conversation.check(client, "DEL log -> 1\nXADD log 1 f v -> 1-0");
        assertThat(reader.read()).hasToString("[[log, [[1-0, [f, v]]]]]");
    }

    @Test
    @Tag("waits")
    void aBlockedClientOutlastsOneThatHasStalled() {
        start(new StoreOptions(), TestServer.tcpOnly().limits(new ConnectionLimits(10, Duration.ofMillis(200))));
        RespClient waiter = blocked("BLPOP queue 0").sendRaw("PI");
        RespClient stalled = connect().sendRaw("PI");

        assertThat(stalled.readToEnd()).contains("timeout");
        waiter.sendRaw("NG\r\n");
        Conversation.check(client, "RPUSH queue a -> 1");

        assertThat(List.of(waiter.read(), waiter.read())).hasToString("[[queue, a], +PONG]");
    }

    private void start() {
        start(new StoreOptions(), TestServer.tcpOnly());
    }

    private void start(StoreOptions store, ServerOptions options) {
        server = TestServer.start(data, store, options);
        client = connect();
    }

    private RespClient connect() {
        clients.add(server.connect());
        return clients.get(clients.size() - 1);
    }

    private RespClient blocked(String commands) {
        int before = blockedCount();
        RespClient waiter = connect().sendRaw(commands + "\r\n");
        Eventually.holds("it is blocked: " + commands, () -> blockedCount() == before + 1);
        return waiter;
    }

    private int blockedCount() {
        return Integer.parseInt(client.text("INFO", "clients").replaceAll("(?s).*\nblocked_clients:(\\d+).*", "$1"));
    }

    private void pushFromAnotherThread(String element, boolean commits) {
        try (WriteAccess access = server.store().write()) {
            ListValue list = new ListValue(new Keys().use(access));
            access.begin();
            list.open(Slice.of("queue"));
            list.push(ListValue.End.LEFT, Slice.of(element));
            list.save();
            if (commits) {
                access.commit();
            }
        }
    }
}
