package dev.tapekv.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestCertificate;
import dev.tapekv.internal.testing.TestServer;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS on the TCP port, and the PEM files that set it up. */
class TlsTest {
    private static final MemoryBudget BUDGET = new MemoryBudget(64 << 20);

    @TempDir
    static Path folder;

    private static TestCertificate identity;
    private static TestServer server;

    @BeforeAll
    static void start() throws Exception {
        identity = TestCertificate.create(folder, "EC");
        ServerOptions options = TestServer.tcpOnly()
                .budget(BUDGET)
                .tls(PemFiles.serverContext(PemFiles.keyManagers(identity.certificateFile(), identity.keyFile())));
        server = TestServer.start(folder.resolve("data"), new StoreOptions(), options);
    }

    @AfterAll
    static void stop() {
        server.close();
        assertThat(BUDGET.usedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void carriesPipelinesAndLargeValues(String protocol) throws IOException {
        byte[] value = new byte[6_000_000];
        new Random(1).nextBytes(value);
        try (RespClient client = secure(new Socket(InetAddress.getLoopbackAddress(), server.port()), protocol)) {
            client.send("SET", "large", value).send("GET", "large").sendRaw("PING\r\n".repeat(20_000));
            assertThat(client.read()).isEqualTo("+OK");
            assertThat(Arrays.equals(RespClient.bytes((String) client.read()), value))
                    .isTrue();
            assertThat(client.send("QUIT").readToEnd()).isEqualTo("+PONG\r\n".repeat(20_000) + "+OK\r\n");
        }
        assertThat(server.server().urls()).containsExactly("tapekvs://127.0.0.1:" + server.port());
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void recordsMayArriveByteByByteAndKeysMayBeRenewed(String protocol) throws IOException {
        Socket trickling = new Socket(InetAddress.getLoopbackAddress(), server.port()) {
            @Override
            public OutputStream getOutputStream() throws IOException {
                return new FilterOutputStream(super.getOutputStream()); // It writes an array byte by byte.
            }
        };
        try (RespClient client = secure(trickling, protocol)) {
            assertThat(client.call("ECHO", "before")).isEqualTo("before");
            ((SSLSocket) client.socket()).startHandshake();
            assertThat(client.call("ECHO", "after")).isEqualTo("after");
        }
    }

    @Test
    void aClientWithoutTlsIsToldSoAndNothingRuns() {
        try (RespClient plain = server.connect()) {
            assertThat(plain.send("SET", "plain", "1").readToEnd())
                    .isEqualTo("-ERR this port speaks only TLS: use tapekvs:// or --tls\r\n");
        }
    }

    @Test
    void readsOlderKeyFormatsAndFilesSavedOnWindows() throws Exception {
        for (TestCertificate pair : Arrays.asList(identity, TestCertificate.create(folder, "RSA"))) {
            String label = pair.equals(identity) ? "EC PRIVATE KEY" : "RSA PRIVATE KEY";
            String both = "\ufeffBag Attributes\n" + TestCertificate.pem(label, withoutEnvelope(pair.keyFile())) + "\n"
                    + Files.readString(pair.certificateFile());
            Path file = Files.writeString(folder.resolve("both.pem"), both.replace("\n", "\r\n"));
            assertThat(PemFiles.keyManagers(file, file)).hasSize(1);
        }
    }

    @Test
    void namesWhatIsWrongWithTheFiles() throws IOException, GeneralSecurityException {
        Path certificate = identity.certificateFile();
        byte[] otherKey = KeyPairGenerator.getInstance("EC")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Path stranger = Files.writeString(folder.resolve("other.pem"), TestCertificate.pem("PRIVATE KEY", otherKey));
        Path locked =
                Files.writeString(folder.resolve("locked.pem"), TestCertificate.pem("ENCRYPTED PRIVATE KEY", otherKey));
        Path damaged = Files.writeString(folder.resolve("damaged.pem"), TestCertificate.pem("CERTIFICATE", otherKey));

        assertRefused(certificate, stranger, "does not go with the certificate");
        assertRefused(certificate, locked, "is encrypted");
        assertRefused(certificate, certificate, "has no '-----BEGIN PRIVATE KEY-----'");
        assertRefused(identity.keyFile(), certificate, "has no '-----BEGIN CERTIFICATE-----'");
        assertRefused(damaged, identity.keyFile(), "is damaged");
    }

    @Test
    void namesWhatIsWrongWithAChain() throws Exception {
        Path keyStore = folder.resolve("chain.p12");
        TestCertificate.keytool(
                keyStore, "-genkeypair", "-keyalg", "EC", "-alias", "ca", "-dname", "CN=Authority", "-ext", "bc:c");
        TestCertificate.keytool(
                keyStore, "-genkeypair", "-keyalg", "EC", "-alias", "own", "-dname", "CN=Own", "-signer", "ca");
        KeyStore keys = KeyStore.getInstance(keyStore.toFile(), TestCertificate.STORE_PASSWORD.toCharArray());
        String own =
                TestCertificate.pem("CERTIFICATE", keys.getCertificate("own").getEncoded());
        String authority =
                TestCertificate.pem("CERTIFICATE", keys.getCertificate("ca").getEncoded());
        byte[] key =
                keys.getKey("own", TestCertificate.STORE_PASSWORD.toCharArray()).getEncoded();
        Path keyFile = write(TestCertificate.pem("PRIVATE KEY", key));

        assertRefused(write(own + own + authority), keyFile, "\"CN=Own\" is in");
        assertRefused(write(own + authority + own), keyFile, "twice");
        assertRefused(
                write(authority + own),
                keyFile,
                "out of order, or not one chain: \"CN=Authority\" is followed by \"CN=Own\"");
        assertRefused(write(own + authority), identity.keyFile(), "they are not a pair");
        assertRefused(write(own), write(TestCertificate.pem("PRIVATE KEY", new byte[9])), "damaged, or is no EC key");

        KeyManager[] chain = PemFiles.keyManagers(write(own + authority), keyFile);
        TrustManager other = PemFiles.trustManager(identity.certificateFile());
        assertThat(PemFiles.dateWarnings(chain, other, Instant.now())).isEmpty();
        assertThat(PemFiles.dateWarnings(chain, other, Instant.now().plus(Duration.ofDays(400))))
                .hasSize(3)
                .first()
                .asString()
                .startsWith("the TLS certificate \"CN=Own\" expired at ");
        assertThat(PemFiles.dateWarnings(chain, null, Instant.EPOCH))
                .hasSize(2)
                .allMatch(line -> line.contains("not valid before"));
    }

    private static Path write(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "", ".pem"), text);
    }

    private static void assertRefused(Path certificate, Path key, String cause) {
        assertThatThrownBy(() -> PemFiles.serverContext(PemFiles.keyManagers(certificate, key)))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(cause);
    }

    private static RespClient secure(Socket plain, String protocol) throws IOException {
        SSLSocket socket = (SSLSocket)
                identity.clientContext().getSocketFactory().createSocket(plain, "localhost", server.port(), true);
        socket.setEnabledProtocols(new String[] {protocol});
        return new RespClient(socket);
    }

    /** PKCS #8 is a sequence of a version, an algorithm, and a string that holds the key in its older format. */
    private static byte[] withoutEnvelope(Path keyFile) throws IOException {
        byte[] der = Base64.getMimeDecoder().decode(Files.readString(keyFile).replaceAll("-----.*-----", ""));
        int algorithm = contentOffset(der, 0) + 3;
        return Arrays.copyOfRange(der, contentOffset(der, algorithm + 2 + der[algorithm + 1]), der.length);
    }

    private static int contentOffset(byte[] der, int element) {
        return element + 2 + (der[element + 1] < 0 ? der[element + 1] & 0x7f : 0);
    }
}
