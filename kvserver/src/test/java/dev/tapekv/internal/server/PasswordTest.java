package dev.tapekv.internal.server;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordTest {
    private static final Password PASSWORD = new Password(RespClient.bytes("sesame"));
    private static final Set<String> OPEN_COMMANDS = Set.of("auth", "hello", "quit", "reset");

    private static TestServer server;
    private final RespClient client = server.connect();

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = TestServer.start(data, new StoreOptions(), TestServer.tcpOnly().password(PASSWORD));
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
    void withoutItNoCommandGivesOrChangesData() {
        client.call("AUTH", "sesame");
        assertThat(client.call("SET", "0", "classified")).isEqualTo("+OK");
        long versionBefore = lastVersion();
        for (Command command : server.server().commands().all()) {
            List<Object> request = new ArrayList<>(List.of(command.name()));
            while (!command.accepts(request.size())) {
                request.add("0");
            }
            try (RespClient stranger = server.connect()) {
                String replies = stranger.send(request.toArray())
                        .send("GET", "0")
                        .send("QUIT")
                        .readToEnd();
                assertThat(replies).as(command.name()).doesNotContain("classified");
                if (!OPEN_COMMANDS.contains(command.name())) {
                    assertThat(replies).as(command.name()).matches("(-[^\r]*NOAUTH [^\r]*\r\n){2}\\+OK\r\n");
                }
            }
        }
        assertThat(lastVersion()).isEqualTo(versionBefore);
    }

    @Test
    void onlyTheWholePasswordOfTheDefaultUserPasses() {
        for (String attempt : List.of("", "sesam", "sesame\n", "sesame\0", "SESAME")) {
            assertThat(client.text("AUTH", attempt)).startsWith("-WRONGPASS");
            assertThat(client.text("HELLO", 3, "AUTH", "default", attempt)).startsWith("-WRONGPASS");
        }
        assertThat(client.text("AUTH", "admin", "sesame")).startsWith("-WRONGPASS");
        assertThat(client.text("HELLO", 3)).startsWith("-NOAUTH");
        assertThat(client.text("PING")).startsWith("-NOAUTH");

        assertThat(client.call("HELLO", 3, "AUTH", "default", "sesame")).isInstanceOf(Map.class);
        assertThat(client.call("PING")).isEqualTo("+PONG");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*11\r\n", "*2\r\n$4\r\nAUTH\r\n$5000\r\n"})
    void requestsAreSmallUntilThen(String start) {
        assertThat(client.sendRaw(start).readToEnd()).startsWith("-NOAUTH").contains("limited to");
    }

    @Test
    void aLargeRequestMayFollowAuthInOnePacket() {
        client.sendRaw("AUTH sesame\r\nECHO " + "x".repeat(10_000) + "\r\n");
        assertThat(List.of(client.read(), client.read())).containsExactly("+OK", "x".repeat(10_000));
    }

    @Test
    void itsFileReadsAlikeHoweverItWasSaved() throws IOException {
        String password = " p\u00e4ss word";
        for (String text : List.of(password, password + "\n", password + "\r\n", "\ufeff" + password + "\r\n\r\n")) {
            assertThat(readFileOf(text.getBytes(UTF_8))).isEqualTo(password.getBytes(UTF_8));
        }
        assertThat(readFileOf(("\ufeff" + password + "\r\n").getBytes(UTF_16LE)))
                .isEqualTo(password.getBytes(UTF_8));
    }

    @Test
    void anUnusableFileIsRefusedWithoutBeingQuoted() {
        assertThatThrownBy(() -> readFileOf("\n".getBytes(UTF_8))).hasMessageEndingWith("is empty");
        assertThatThrownBy(() -> readFileOf(new byte[2000])).hasMessageContaining("1024 bytes");
        assertThatThrownBy(() -> readFileOf("sesame\nsesame".getBytes(UTF_8)))
                .hasMessageContaining("more than one line")
                .hasMessageNotContaining("sesame");
    }

    @Test
    void beyondLoopbackItIsRequiredUnlessWaived() throws IOException {
        assertThatThrownBy(
                        () -> Server.bind(new ServerOptions().bind("0.0.0.0")).close())
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("--password-file", "--insecure");
        InetAddress everywhere = InetAddress.getByAddress(new byte[4]);
        assertThatCode(() -> {
                    new ServerOptions().password(PASSWORD).checkExposure(everywhere);
                    new ServerOptions().insecure(true).checkExposure(everywhere);
                })
                .doesNotThrowAnyException();
    }

    private byte[] readFileOf(byte[] content) throws IOException {
        return PasswordFile.read(Files.write(folder.resolve("password"), content));
    }

    private static long lastVersion() {
        try (WriteAccess access = server.store().write()) {
            return access.lastVersion();
        }
    }
}
