package dev.tapekv.internal.resp;

import static dev.tapekv.internal.testing.RespClient.encode;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Framing, pipelining and the errors for bad input, over a real socket. */
class ProtocolTest {
    private static TestServer server;
    private final RespClient client = server.connect();

    @BeforeAll
    static void start(@TempDir Path data) {
        server = TestServer.start(data);
    }

    @AfterEach
    void disconnect() {
        client.close();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void helloSwitchesTheProtocol() {
        assertThat(client.send("GET", "absent").readRaw(5)).isEqualTo("$-1\r\n");
        assertThat(((Map<?, ?>) client.call("HELLO", 3)).get("proto")).isEqualTo(3L);
        assertThat(client.send("GET", "absent").readRaw(3)).isEqualTo("_\r\n");
        assertThat(client.text("HELLO", 4)).startsWith("-NOPROTO");
    }

    @Test
    void inlineCommandsKnowQuotes() {
        client.sendRaw("\r\n  set \"a b\" 'it\\'s'\nget \"a\\x20b\"\r\nECHO \"\\n\\\"\"\r\n");
        assertThat(List.of(client.read(), client.read(), client.read())).containsExactly("+OK", "it's", "\n\"");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 16_370, 16_384, 65_536, 65_537, 81_920, 3_000_000})
    void valuesOfAnySizeComeBackExactly(int length) {
        byte[] value = new byte[length];
        new Random(length).nextBytes(value);
        String text = new String(value, ISO_8859_1);
        client.send("SET", "sized", value)
                .send("MGET", "sized", "absent", "sized")
                .send("PING");
        assertThat(client.read()).isEqualTo("+OK");
        assertThat(Arrays.asList(text, null, text).equals(client.read())).isTrue();
        assertThat(client.read()).isEqualTo("+PONG");
    }

    @Test
    void aLargeReplyKeepsItsValueWhileTheKeyIsOverwritten() {
        byte[] value = new byte[Limits.MAX_VALUE_BYTES];
        new Random(1).nextBytes(value);
        assertThat(client.call("SET", "pinned", value)).isEqualTo("+OK");
        assertThat(client.send("GET", "pinned").readRaw(11)).isEqualTo("$67108864\r\n");
        try (RespClient other = server.connect()) {
            assertThat(other.call("SET", "pinned", "small")).isEqualTo("+OK");
        }
        server.store().runMaintenance();
        assertThat(Arrays.equals(RespClient.bytes(client.readRaw(value.length)), value))
                .isTrue();
    }

    @RepeatedTest(8) // It takes luck for a turn to end just as the socket stops reporting room.
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPipelineMayBeWrittenWholeBeforeAnyReplyIsRead() {
        int count = 30_000;
        ByteArrayOutputStream pipeline = new ByteArrayOutputStream();
        for (int i = 0; i < count; i++) {
            pipeline.writeBytes(encode("ECHO", i + "x".repeat(1000)));
        }
        client.sendRaw(pipeline.toByteArray());
        for (int i = 0; i < count; i++) {
            assertThat(client.read()).isEqualTo(i + "x".repeat(1000));
        }
    }

    @Test
    void aRequestMayHaveVeryManyArguments() {
        List<Object> request = new ArrayList<>(List.of("MSET"));
        for (int i = 0; i < 50_000; i++) {
            request.addAll(List.of("many" + i, i));
        }
        assertThat(client.call(request.toArray())).isEqualTo("+OK");
        assertThat(client.call("MGET", "many0", "many49999")).isEqualTo(List.of("0", "49999"));
    }

    @Test
    void repliesAreSentAfterTheClientHasClosedItsHalf() throws IOException {
        client.sendRaw("PING\r\nECHO a\r\nECHO unfinished").socket().shutdownOutput();
        assertThat(client.readToEnd()).isEqualTo("+PONG\r\n$1\r\na\r\n");
    }

    @Test
    void nothingRunsAfterQuit() {
        assertThat(client.sendRaw("QUIT\r\nSET afterquit 1\r\n").readToEnd()).isEqualTo("+OK\r\n");
        assertAbsent("afterquit");
    }

    @Test
    void aBadCommandGetsAnErrorAndTheConnectionCarriesOn() {
        assertThat(client.text("NO\r\n+OK", "x"))
                .isEqualTo("-ERR unknown command 'NO  +OK', with args beginning with: 'x' ");
        assertThat(client.text("GET")).isEqualTo("-ERR wrong number of arguments for 'get' command");
        assertThat(client.text("MSET", "partial", "1", new byte[Limits.MAX_KEY_BYTES + 1], "2"))
                .isEqualTo("-LIMIT key of 65537 bytes is past the limit of 64 KiB");
        assertThat(client.call("SET", new byte[Limits.MAX_KEY_BYTES], "fits")).isEqualTo("+OK");
        assertAbsent("partial");
    }

    static Stream<Arguments> brokenFrames() {
        return Stream.of(
                Arguments.of("*x\r\n", "-ERR Protocol error: invalid multibulk length"),
                Arguments.of("*99999999999999999999\r\n", "-ERR Protocol error: invalid multibulk length"),
                Arguments.of("*1\r\n*1\r\n*1\r\n", "-ERR Protocol error: expected '$', got '*'"),
                Arguments.of("*1\r\n$-1\r\n", "-ERR Protocol error: invalid bulk length"),
                Arguments.of("*1\r\n$\r\n", "-ERR Protocol error: invalid bulk length"),
                Arguments.of("*1\r\n$2\r\nPING\r\n", "-ERR Protocol error: a bulk string does not end where"),
                Arguments.of("GET \"open\r\n", "-ERR Protocol error: unbalanced quotes"),
                Arguments.of("x".repeat(200_000), "-ERR Protocol error: too big inline request"),
                Arguments.of("\026\003\001", "-ERR Protocol error: this port does not speak TLS"),
                Arguments.of("*1048577\r\n", "-LIMIT request of 1048577 arguments is past the limit"),
                Arguments.of(
                        "*2\r\n$4\r\nECHO\r\n$67108865\r\n" + "x".repeat(20_000_000),
                        "-LIMIT value of 67108865 bytes is past the limit of 64 MiB"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("brokenFrames")
    void aBrokenFrameEndsTheConnectionAfterEarlierReplies(String frame, String error) {
        assertThat(client.sendRaw("PING\r\n" + frame).readToEnd()).startsWith("+PONG\r\n" + error);
    }

    @ParameterizedTest
    @ValueSource(strings = {"POST / HTTP/1.1", "GET /kv/a HTTP/1.1", "OPTIONS * HTTP/1.0", "Host: localhost"})
    void httpIsDroppedUnanswered(String firstLine) {
        assertThat(client.sendRaw(firstLine + "\r\nAccept: */*\r\n\r\nSET frombrowser 1\r\n")
                        .readToEnd())
                .isEmpty();
        assertAbsent("frombrowser");
    }

    private static void assertAbsent(String key) {
        try (RespClient other = server.connect()) {
            assertThat(other.call("GET", key)).isNull();
        }
    }
}
