package dev.tapekv.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.cli.serve.Converters;
import dev.tapekv.internal.cli.serve.RecoveryProgress;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting and stopping {@code serve}. A start that should fail, and does not, runs into the timeout. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ServeCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path root;

    private Path data;

    @BeforeEach
    void nameTheFolder() {
        data = root.resolve("data");
    }

    @Test
    void takesItsOptionsFromTheEnvironmentOwnsItsFolderAndStopsCleanly() throws IOException {
        Path passwordFile = Files.writeString(root.resolve("password"), "open sesame\r\n");
        Map<String, String> environment = Map.of(
                "TAPEKV_DATA", data.toString(),
                "TAPEKV_PASSWORD_FILE", passwordFile.toString(),
                "TAPEKV_HTTP_PORT", "0",
                "TAPEKV_MAX_DISK", "tcp://as-kubernetes-sets-it",
                "TAPEKV_INSECURE", "0",
                "TAPEKV_SYNC", "always");
        try (ServerProcess server = ServerProcess.launch(List.of(), environment, List.of("serve", "--port=0"))
                        .awaitReady();
                RespClient client = server.connect()) {
            assertThat(server.out()).contains("tapekv://127.0.0.1:" + server.port());
            assertThat(client.text("SET", "key", "value")).startsWith("-NOAUTH");
            assertThat(client.call("AUTH", "open sesame")).isEqualTo("+OK");
            assertThat(client.call("SET", "key", "value")).isEqualTo("+OK");

            assertThat(serve()).isEqualTo(1);
            assertThat(err.toString()).hasLineCount(1).contains(data.toString(), "is locked");

            assertThat(server.stop()).isZero();
            assertThat(server.out()).contains("has stopped").doesNotContain("sesame");
            assertThat(server.err()).isEmpty();
        }
        try (TestServer server = TestServer.start(data);
                RespClient client = server.connect()) {
            assertThat(client.call("GET", "key")).isEqualTo("value");
        }
    }

    @Test
    void aBadVariableIsNamed() {
        try (ServerProcess server = ServerProcess.launch(List.of(), Map.of("TAPEKV_PORT", "http"), List.of("serve"))) {
            assertThat(server.awaitExit()).isEqualTo(2);
            assertThat(server.err()).contains("'http' is not a port", "TAPEKV_PORT");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--port", "--http-port"})
    void aPortInUse(String option) throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertRefused("127.0.0.1:" + taken.getLocalPort(), option, Integer.toString(taken.getLocalPort()));
        }
    }

    @Test
    void somebodyElsesFolder() throws IOException {
        Files.writeString(Files.createDirectory(data).resolve("thesis.tex"), "precious");
        assertRefused("is not a TapeKV store");
    }

    @Test
    void aFolderThatCannotBeCreated() throws IOException {
        data = Files.createFile(root.resolve("file")).resolve("data");
        assertRefused("cannot open " + data);
    }

    @Test
    void aNewerFormat() throws IOException {
        Store.open(data, new StoreOptions()).close();
        Path manifest = data.resolve("manifest");
        String slots = Files.readString(manifest, ISO_8859_1);
        Files.write(manifest, RespClient.bytes(slots.replace("TAPEKVM\0\2", "TAPEKVM\0\3")));
        assertRefused("format version 3");
    }

    @Test
    void aMissingPasswordFile() throws IOException {
        assertRefused("no such file", "--password-file", root.resolve("absent").toString());
    }

    @ParameterizedTest
    @CsvSource({
        "--port=65536, is not a port",
        "--sync=never, --sync",
        "--max-disk=lots, is not a size",
        "--max-disk=200, at least 1M",
        "--tls-cert=cert.pem, must be given together",
        "--prot=1, Unknown option"
    })
    void wrongUsage(String option, String complaint) {
        assertThat(serve(option)).isEqualTo(2);
        assertThat(err.toString()).contains(complaint, "tapekv serve --help").doesNotContain("\tat ");
        assertThat(data).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"1048576, 1048576", "200M, 209715200", "1.5gib, 1610612736", "2 TB, 2199023255552"})
    void sizes(String text, long bytes) {
        assertThat(new Converters.Size().convert(text)).isEqualTo(bytes);
    }

    @Test
    void helpAndVersion() {
        assertThat(run("--version")).isZero();
        assertThat(out.toString()).matches("TapeKV \\d+\\.\\d+\\.\\d+\\S*\\R");
        assertThat(run("serve", "--help")).isZero();
        assertThat(out.toString()).contains("--http-port", "TAPEKV_HTTP_PORT");
        assertThat(run()).isEqualTo(2);
    }

    @Test
    void onlyALongRecoveryShowsProgress() {
        AtomicLong nanos = new AtomicLong();
        RecoveryProgress progress = new RecoveryProgress(new PrintWriter(err), nanos::get);
        for (long done = 1; done <= 10; done++) {
            nanos.addAndGet(250_000_000);
            progress.replayed(done << 20, 10 << 20);
        }
        assertThat(err.toString().lines()).containsExactly("Recovering: 40% of 10 MiB", "Recovering: 80% of 10 MiB");
    }

    private void assertRefused(String cause, String... options) throws IOException {
        Map<Path, String> before = files();
        assertThat(serve(options)).isEqualTo(1);
        assertThat(err.toString()).hasLineCount(1).startsWith("tapekv: ").contains(cause);
        assertThat(out.toString()).isEmpty();
        assertThat(files()).isEqualTo(before);
    }

    private int serve(String... options) {
        List<String> arguments = new ArrayList<>(List.of("serve", "--data", data.toString()));
        arguments.addAll(List.of(options));
        for (String port : List.of("--port", "--http-port")) {
            if (arguments.stream().noneMatch(argument -> argument.startsWith(port))) {
                arguments.add(port + "=0");
            }
        }
        return run(arguments.toArray(String[]::new));
    }

    private int run(String... arguments) {
        return Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                contents.put(path, Files.isDirectory(path) ? "folder" : "" + Arrays.hashCode(Files.readAllBytes(path)));
            }
        }
        return contents;
    }
}
