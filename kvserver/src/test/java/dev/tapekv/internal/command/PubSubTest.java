package dev.tapekv.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.pubsub.Subscriber;
import dev.tapekv.internal.resp.ConnectionLimits;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PubSubTest {
    private TestServer server;
    private RespClient publisher;
    private RespClient subscriber;

    @BeforeEach
    void start(@TempDir Path data) {
        server = TestServer.start(
                data,
                new StoreOptions(),
                TestServer.tcpOnly(),
                table -> table.add("breakdown", 1, Command.Access.WRITE, Command.Keys.NONE, call -> {
                    throw new LimitExceededException("on purpose");
                }));
        publisher = server.connect();
        subscriber = server.connect();
    }

    @AfterEach
    void stop() {
        publisher.close();
        subscriber.close();
        server.close();
    }

    @Test
    void channelsPatternsAndShardChannelsEachGetTheirOwn() {
        Conversation.check(subscriber, """
                SUBSCRIBE news -> [subscribe, news, 1]
                PSUBSCRIBE n*s -> [psubscribe, n*s, 2]
                SSUBSCRIBE news -> [ssubscribe, news, 1]""");
        Conversation.check(publisher, """
                PUBLISH news a\0\377 -> 2
                PUBLISH other b -> 0
                SPUBLISH news c -> 1
                PUBSUB CHANNELS n* -> [news]
                PUBSUB CHANNELS x* -> []
                PUBSUB SHARDCHANNELS -> [news]
                PUBSUB NUMSUB news other -> [news, 1, other, 0]
                PUBSUB NUMPAT -> 1""");
        assertThat(subscriber.read()).isEqualTo(List.of("message", "news", "a\0\377"));
        assertThat(subscriber.read()).isEqualTo(List.of("pmessage", "n*s", "news", "a\0\377"));
        assertThat(subscriber.read()).isEqualTo(List.of("smessage", "news", "c"));
        subscriber.close();
        Eventually.holds(
                "the subscriber is gone",
                () -> publisher.call("PUBLISH", "news", "d").equals(0L));
        assertThat(publisher.call("PUBSUB", "NUMPAT")).isEqualTo(0L);
    }

    @Test
    void inResp2ASubscriberMayOnlySubscribePingAndLeave() {
        Conversation.check(subscriber, """
                UNSUBSCRIBE -> [unsubscribe, null, 0]
                SUBSCRIBE a -> [subscribe, a, 1]
                GET k -> -ERR Can't execute 'get': only (P|S)SUBSCRIBE...
                PING -> [pong, ]
                PING x -> [pong, x]
                UNSUBSCRIBE -> [unsubscribe, a, 0]
                PING -> +PONG
                PSUBSCRIBE * -> [psubscribe, *, 1]
                RESET -> +RESET
                PUBLISH a x -> 0""");
    }

    @Test
    void inResp3MessagesArePushedBetweenRepliesAndNeverAfterTheUnsubscribe() {
        subscriber.call("HELLO", 3);
        subscriber.sendRaw("SUBSCRIBE a\r\nMULTI\r\nPUBLISH a x\r\nPING\r\nEXEC\r\nUNSUBSCRIBE\r\n");
        String expected = ">3 $9 subscribe $1 a :1 +OK +QUEUED +QUEUED *2 :1 +PONG "
                + ">3 $7 message $1 a $1 x >3 $11 unsubscribe $1 a :0 ";
        String wire = expected.replace(" ", "\r\n");
        assertThat(subscriber.readRaw(wire.length())).isEqualTo(wire);
    }

    @Test
    void aTransactionThatIsUndonePublishesNothing() {
        subscriber.call("SUBSCRIBE", "a");
        Conversation.check(publisher, """
                MULTI -> +OK
                PUBLISH a undone -> +QUEUED
                BREAKDOWN -> +QUEUED
                EXEC -> -EXECABORT...
                PUBLISH a kept -> 1""");
        assertThat(subscriber.read()).isEqualTo(List.of("message", "a", "kept"));
    }

    @Test
    void aRefusedSubscribeLeavesNoneOfItsChannels() {
        assertThat(subscriber.text("SUBSCRIBE", "a", "b".repeat(70_000))).startsWith("-LIMIT a channel's name");
        assertThat(subscriber.call("PUBLISH", "a", "x")).isEqualTo(0L);
    }

    @Test
    void aSubscriberThatDoesNotReadIsClosedAndOneThatDoesMissesNothing() {
        byte[] payload = new byte[1 << 20];
        try (RespClient slow = server.connect()) {
            slow.call("SUBSCRIBE", "a");
            subscriber.call("SUBSCRIBE", "a");
            long sentBytes = 0;
            for (long receivers = 2; receivers == 2; sentBytes += payload.length) {
                assertThat(sentBytes).isLessThan(3L * Subscriber.MAX_BACKLOG_BYTES);
                receivers = (Long) publisher.call("PUBLISH", "a", payload);
                assertThat((String) ((List<?>) subscriber.read()).get(2)).hasSize(payload.length);
            }
            assertThat(sentBytes).isGreaterThan(Subscriber.MAX_BACKLOG_BYTES);
            assertThat(slow.readToEnd()).endsWith("\r\n-LIMIT the subscriber has fallen more than 32 MiB behind\r\n");
        }
    }

    @Test
    void aQuietSubscriberOutlastsAStalledClient(@TempDir Path data) {
        ConnectionLimits limits = new ConnectionLimits(10, Duration.ofMillis(50));
        try (TestServer strict = TestServer.start(
                        data, new StoreOptions(), TestServer.tcpOnly().limits(limits));
                RespClient quiet = strict.connect();
                RespClient stalled = strict.connect()) {
            quiet.call("SUBSCRIBE", "a");
            assertThat(stalled.sendRaw("PI").readToEnd()).startsWith("-ERR timeout");
            assertThat(quiet.call("PING")).isEqualTo(List.of("pong", ""));
        }
    }
}
