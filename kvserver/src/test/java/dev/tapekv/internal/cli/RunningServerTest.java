package dev.tapekv.internal.cli;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.ServerProcess;
import dev.tapekv.internal.testing.TestCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of {@code serve} while it runs. */
class RunningServerTest {
    @TempDir
    Path root;

    @Test
    void withoutHttpItLogsRepeatedErrorsButNoPassword() {
        try (ServerProcess server = ServerProcess.serve(root.resolve("data"), "--http-port", "off");
                RespClient client = server.connect()) {
            assertThat(server.out()).doesNotContain("http:");
            for (int i = 0; i < 100; i++) {
                client.call("AUHT", "sesame");
            }
            Eventually.holds("the errors are logged", () -> server.err().endsWith("\n"));
            assertThat(server.stop()).isZero();
            assertThat(server.err())
                    .hasLineCount(1)
                    .containsPattern("^[-0-9]{10}T[:.0-9]{12}Z warning: .*unknown command 'AUHT'.*127.0.0.1:")
                    .doesNotContain("sesame");
        }
    }

    @Test
    @Tag("waits")
    void bothPortsTakeUpARenewedCertificateButNotHalfOfOne() throws Exception {
        TestCertificate old = TestCertificate.create(root, "EC");
        TestCertificate renewed = TestCertificate.create(root, "RSA");
        try (ServerProcess server = ServerProcess.serve(
                        root.resolve("data"), "--tls-cert=" + old.certificateFile(), "--tls-key=" + old.keyFile());
                RespClient early = connect(server, old)) {
            assertThat(early.call("SET", "k", "v")).isEqualTo("+OK");
            Files.copy(renewed.certificateFile(), old.certificateFile(), REPLACE_EXISTING);
            Eventually.holds("the mismatch is logged", () -> server.err().contains("warning: the old TLS certificate"));
            try (RespClient client = connect(server, old)) {
                assertThat(client.call("PING")).isEqualTo("+PONG");
            }

            Files.copy(renewed.keyFile(), old.keyFile(), REPLACE_EXISTING);
            Eventually.holds("the renewal is logged", () -> server.err().contains("info: now using the TLS"));
            try (RespClient client = connect(server, renewed);
                    RawHttp http = new RawHttp(renewed.clientContext().getSocketFactory(), server.httpPort())) {
                assertThat(client.call("PING")).isEqualTo("+PONG");
                assertThat(http.get("/kv/k").text()).isEqualTo("v");
            }
            assertThat(early.call("PING")).isEqualTo("+PONG");
        }
    }

    private static RespClient connect(ServerProcess server, TestCertificate trusted) throws IOException {
        return new RespClient(trusted.clientContext().getSocketFactory().createSocket("127.0.0.1", server.port()));
    }
}
