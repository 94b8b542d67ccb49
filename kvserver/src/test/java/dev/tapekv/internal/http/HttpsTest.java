package dev.tapekv.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.TestCertificate;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpsTest extends HttpFixture {
    @Test
    void thePortSpeaksTlsAndNothingElse(@TempDir Path folder) throws Exception {
        TestCertificate certificate = TestCertificate.create(folder, "EC");
        restart(
                new StoreOptions(),
                new ServerOptions()
                        .tls(PemFiles.serverContext(
                                PemFiles.keyManagers(certificate.certificateFile(), certificate.keyFile()))));
        int port = server.server().httpPort();

        try (RawHttp https = new RawHttp(certificate.clientContext().getSocketFactory(), port)) {
            for (int length : new int[] {0, 100, 40_000, 9_000_000}) {
                byte[] value = randomBytes(length);
                assertThat(https.call("PUT", "/kv/" + length, value).status()).isEqualTo(201);
                assertThat(Arrays.mismatch(https.get("/kv/" + length).body(), value))
                        .isEqualTo(-1);
            }
            https.send(RawHttp.head("GET", "/kv/100").repeat(2) + RawHttp.head("GET", "/kv/%"));
            assertThat(https.read().body()).hasSize(100);
            assertThat(https.read().body()).hasSize(100);
            assertThat(https.read().problem()).startsWith("400");
        }
        try (RawHttp leaving = new RawHttp(certificate.clientContext().getSocketFactory(), port)) {
            leaving.send(RawHttp.head("PUT", "/kv/cut", "Transfer-Encoding: chunked") + "1\r\nx\r\n");
        }
        assertThatThrownBy(() -> http.get("/kv/100")).isInstanceOf(RuntimeException.class);

        Eventually.holds(
                "all were let go", () -> server.server().metrics().http().openConnections() == 0);
        assertThat(server.store().stats().keys()).isEqualTo(4);
    }
}
