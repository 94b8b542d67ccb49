package dev.tapekv.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real server with a small heap serves a good client beside hundreds that together ask for many times that heap. */
class BadClientsTest {
    private static final int CLIENTS_PER_KIND = 50;
    private static final int ROUNDS = 30;

    /** Each is sent as far as the server takes it, and no reply is ever read. */
    private static final List<String> HABITS = List.of(
            "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$67108864\r\n",
            "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$67108864\r\n" + "x".repeat(5_000_000),
            "*1048576\r\n" + "$0\r\n\r\n".repeat(500_000),
            "*2\r\n$3\r\nGET\r\n$5\r\nla",
            "*1\r\n".repeat(100_000),
            "x".repeat(100_000),
            "GET large\r\n".repeat(100_000),
            ("MGET" + " large".repeat(500) + "\r\n").repeat(10),
            "GET medium\r\n".repeat(100_000),
            ("MGET" + " medium".repeat(300) + "\r\n").repeat(10));

    private record BadClient(SocketChannel channel, ByteBuffer unsent) {
        void sendSome() {
            try {
                channel.write(unsent.limit(Math.min(unsent.capacity(), unsent.position() + 200_000)));
            } catch (IOException closedByTheServer) {
                unsent.clear().position(unsent.capacity());
            }
        }
    }

    @Test
    void aGoodClientIsServedThroughout(@TempDir Path data) throws IOException {
        List<BadClient> crowd = new ArrayList<>();
        // A collector that compacts everything, so that only a full heap ends the server.
        List<String> jvmOptions = List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");
        try (ServerProcess server = ServerProcess.serve(jvmOptions, data);
                RespClient good = server.connect()) {
            assertThat(good.call("MSET", "large", new byte[8 << 20], "medium", new byte[60_000]))
                    .isEqualTo("+OK");
            for (String habit : HABITS) {
                byte[] bytes = RespClient.bytes(habit);
                for (int i = 0; i < CLIENTS_PER_KIND; i++) {
                    crowd.add(new BadClient(connect(server.port()), ByteBuffer.wrap(bytes)));
                }
            }
            for (int round = 0; round < ROUNDS; round++) {
                crowd.forEach(BadClient::sendSome);
                String value = Integer.toString(round).repeat(10_000);
                assertThat(good.call("SET", "good", value)).isEqualTo("+OK");
                try (RespClient newcomer = server.connect()) {
                    assertThat(newcomer.call("GET", "good")).isEqualTo(value);
                }
            }
            assertThat(good.bulk("GET", "large").length).isEqualTo(8 << 20);
            assertThat(server.stop()).isZero();
            assertThat(server.err()).doesNotContain("Exception", "Error");
        } finally {
            for (BadClient client : crowd) {
                client.channel().close();
            }
        }
    }

    private static SocketChannel connect(int port) throws IOException {
        SocketChannel channel = SocketChannel.open().setOption(StandardSocketOptions.SO_RCVBUF, 4096);
        channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        channel.configureBlocking(false);
        return channel;
    }
}
