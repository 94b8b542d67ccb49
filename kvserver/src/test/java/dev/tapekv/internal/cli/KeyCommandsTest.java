package dev.tapekv.internal.cli;

import static dev.tapekv.internal.cli.Tool.Result.done;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.Item;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.internal.cli.Tool.Result;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestCertificate;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class KeyCommandsTest {
    @TempDir
    Path temp;

    private TestServer server;
    private RespClient client;

    @BeforeEach
    void start() {
        server = TestServer.start(temp.resolve("data"));
        client = server.connect();
    }

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    private Tool tool() {
        return Tool.on(server);
    }

    @Test
    void everyByteSurvivesAPipe() {
        String bytes = IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());

        assertThat(tool().reading(bytes).run("put", "--base64", "AP8K")).isEqualTo(done(""));

        assertThat(client.call("GET", "\0\u00ff\n")).isEqualTo(bytes);
        assertThat(tool().run("get", "--base64", "AP8K")).isEqualTo(done(bytes));
        assertThat(tool().run("scan", "--base64", "AA==")).isEqualTo(done("AP8K\n"));
    }

    @Test
    void aMissingKeyIsStatusOneAndAnEmptyValueIsNot() {
        assertThat(tool().reading("not this").run("put", "", "")).isEqualTo(done(""));
        assertThat(tool().run("get", "")).isEqualTo(done(""));
        assertThat(tool().run("del", "")).isEqualTo(done(""));

        Result missing = new Result(1, "", "tapekv: key not found: \"\"\n");
        assertThat(tool().run("get", "")).isEqualTo(missing);
        assertThat(tool().run("del", "")).isEqualTo(missing);
    }

    @Test
    void putTakesAnExpiryAndAType() {
        tool().run("put", "--ttl", "500", "--content-type", "text/html", "--", "-k", "@v");

        try (RemoteStore store = RemoteStore.connect(Tool.urlOf(server))) {
            Item item = store.getItem("-k".getBytes(UTF_8));
            assertThat(item.value()).asString(UTF_8).isEqualTo("@v");
            assertThat(item.mediaType()).contains("text/html");
            assertThat(item.expiresAt().orElseThrow())
                    .isBetween(Instant.now().plusSeconds(300), Instant.now().plusSeconds(501));
        }
    }

    @Test
    void aKeyNeverPassesForTwoNorDrivesATerminal() {
        client.call("MSET", "a:1\nb", "v", "a:\u001b[2J", "v", "other", "v");

        assertThat(tool().run("scan", "a:").out().lines()).containsExactlyInAnyOrder("\"a:1\\x0ab\"", "a:\u001b[2J");
        assertThat(tool().run("scan", "-0", "a:1")).isEqualTo(done("a:1\nb\0"));
        assertThat(tool().atTerminal().run("scan").out().lines())
                .containsExactlyInAnyOrder("\"a:1\\x0ab\"", "\"a:\\x1b[2J\"", "other");
        assertThat(tool().atTerminal().run("get", "other")).isEqualTo(done("v\n"));
    }

    @Test
    void aScanGoesInOrderBetweenItsBoundsInEitherDirection() {
        List.of("b3", "\u00ff", "a", "b1", "c", "b2", "b").forEach(key -> client.call("SET", key, "v"));

        assertThat(tool().run("scan")).isEqualTo(done("a\nb\nb1\nb2\nb3\nc\n\u00ff\n"));
        assertThat(tool().run("scan", "b", "--reverse")).isEqualTo(done("b3\nb2\nb1\nb\n"));
        assertThat(tool().run("scan", "--from", "b2", "--to", "c")).isEqualTo(done("b2\nb3\n"));
        assertThat(tool().run("scan", "--from", "b2", "--to", "c", "--reverse")).isEqualTo(done("b3\nb2\n"));
        assertThat(tool().run("scan", "b", "--from", "a", "--to", "b2")).isEqualTo(done("b\nb1\n"));
        assertThat(tool().run("scan", "--from", "c", "--to", "a")).isEqualTo(done(""));
        assertThat(tool().run("scan", "--base64", "--from", "gA==", "--to", "")).isEqualTo(done("/w==\n"));
        assertThat(tool().run("scan", "--base64", "--to", "?").status()).isEqualTo(2);
    }

    @Test
    void statsAreLinesOfNameAndValue() {
        client.call("SET", "k", "v");

        assertThat(tool().run("stats").out()).contains("keys=1", "\ntcp_port:" + server.port() + "\n");
    }

    @Test
    void wrongUsageIsStatusTwoAndADeadServerIsOne() {
        assertThat(tool().run("get").status()).isEqualTo(2);
        assertThat(tool().run("get", "--base64", "?").status()).isEqualTo(2);
        assertThat(tool().run("put", "--ttl", "0", "k", "v").status()).isEqualTo(2);
        assertThat(tool().run("stats", "--tls-ca", "ca.pem").status()).isEqualTo(2);
        assertThat(new Tool("--url", "localhost").run("stats").status()).isEqualTo(2);

        TestServer stopped = TestServer.start(temp.resolve("stopped"));
        Tool tool = Tool.on(stopped);
        stopped.close();
        Result refused = tool.run("get", "k");
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("cannot connect").hasLineCount(1);
    }

    @Test
    void aPasswordAndTlsWorkOnBothKindsOfConnection() throws Exception {
        TestCertificate certificate = TestCertificate.create(temp, "EC");
        String password =
                Files.writeString(temp.resolve("password"), "sesame\r\n").toString();
        try (TestServer guarded = TestServer.start(
                temp.resolve("guarded"),
                new StoreOptions(),
                TestServer.tcpOnly()
                        .password(new Password("sesame".getBytes(UTF_8)))
                        .tls(PemFiles.serverContext(
                                PemFiles.keyManagers(certificate.certificateFile(), certificate.keyFile()))))) {
            Tool tool = new Tool(
                    "--url=tapekvs://127.0.0.1:" + guarded.port(), "--tls-ca=" + certificate.certificateFile());

            assertThat(tool.run("put", "k", "v", "--password-file", password)).isEqualTo(done(""));
            assertThat(tool.run("backup", temp.resolve("b"), "--password-file", password)
                            .out())
                    .startsWith("Backed up 1 key");
            assertThat(tool.run("get", "k").err()).contains("needs a password");
            assertThat(tool.run("backup", temp.resolve("c")).err()).contains("needs a password");
            assertThat(temp.resolve("c")).doesNotExist();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aRealShellGetsExactArgumentsAndQuietPipes() throws Exception {
        client.call("SET", "large", "x".repeat(1 << 20));

        Result result = Tool.shell(temp, """
                export TAPEKV_URL=$1
                tapekv put "$(printf 'k\\303\\251')" "$(printf 'k\\377\\376')"
                tapekv get large | head -c 3
                tapekv scan --to="$(printf 'k\\303\\252')" --from "$(printf 'k\\303\\250')" "$(printf 'k\\303\\251')"
                """, Tool.urlOf(server));

        assertThat(result).isEqualTo(done("xxx" + "k\u00c3\u00a9\n"));
        assertThat(client.call("GET", "k\u00c3\u00a9")).isEqualTo("k\u00ff\u00fe");
    }
}
