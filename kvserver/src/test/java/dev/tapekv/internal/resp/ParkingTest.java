package dev.tapekv.internal.resp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Replies that are made later, from other threads. */
@Timeout(120)
class ParkingTest {
    private final BlockingQueue<DeferredReply> parked = new LinkedBlockingQueue<>();
    private TestServer server;
    private RespClient client;
    private RespClient other;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(data, new StoreOptions(), TestServer.tcpOnly(), this::addCommands);
        client = server.connect();
        other = server.connect();
    }

    private void addCommands(CommandTable table) {
        table.add("later", 1, Access.NONE, Keys.NONE, call -> parked.add(call.park()));
        table.add("regret", 1, Access.NONE, Keys.NONE, call -> {
            call.reply().bulk(new byte[100_000]);
            parked.add(call.park());
            throw new CommandException("ERR never mind");
        });
    }

    @AfterEach
    void stop() {
        client.close();
        other.close();
        server.close();
    }

    @Test
    void laterCommandsWaitWhileOtherClientsAreServed() throws InterruptedException {
        client.sendRaw("PING\r\nLATER\r\nSET key 1\r\nLATER\r\nGET key\r\n");
        DeferredReply first = parked.take();
        assertThat(client.read()).isEqualTo("+PONG");
        assertThat(other.call("GET", "key")).isNull();

        first.finish(reply -> reply.integer(7));
        parked.take().fail(new DiskFullException("no room"));
        assertThat(client.readRaw(35)).isEqualTo(":7\r\n+OK\r\n-DISKFULL no room\r\n$1\r\n1\r\n");
    }

    @Test
    void aHandlerThatThrowsLeavesOnlyItsError() throws InterruptedException {
        assertThat(client.sendRaw("PING\r\nREGRET\r\nPING\r\n").readRaw(31))
                .isEqualTo("+PONG\r\n-ERR never mind\r\n+PONG\r\n");
        assertThat(parked.take().abandoned()).isDone();
    }

    @Test
    void partsAreAskedForOnlyAsFastAsTheClientReads() throws Exception {
        client.send("LATER");
        DeferredReply place = parked.take();
        int sentParts = 0;
        CompletableFuture<Void> taken;
        do {
            taken = place.send(reply -> reply.bulk(new byte[1 << 20]));
            assertThat(++sentParts).as("parts that nobody has read").isLessThan(200);
            for (int i = 0; i < 20; i++) {
                assertThat(other.call("PING")).isEqualTo("+PONG");
            }
        } while (taken.isDone());

        for (int i = 0; i < sentParts; i++) {
            assertThat(((String) client.read()).length()).isEqualTo(1 << 20);
        }
        taken.get(60, SECONDS);
        place.finish(reply -> reply.simple("END"));
        assertThat(client.read()).isEqualTo("+END");
    }

    @Test
    void theProducerLearnsThatTheClientHasGone() throws InterruptedException, IOException {
        client.send("LATER");
        DeferredReply place = parked.take();
        client.socket().setSoLinger(true, 0);
        client.close();
        Eventually.holds("the reply is abandoned", place.abandoned()::isDone);
        assertThat(place.send(reply -> reply.integer(1))).isCompletedExceptionally();
    }
}
