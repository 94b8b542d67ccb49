package dev.tapekv.api;

import static dev.tapekv.api.Stores.GENEROUS;
import static dev.tapekv.api.Stores.bytes;
import static dev.tapekv.api.Stores.url;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Codecs;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreMap;
import dev.tapekv.client.RemoteStore;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.embedded.Publication;
import dev.tapekv.internal.server.PemFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestCertificate;
import dev.tapekv.internal.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The client against a real server. Its conduct towards a misbehaving one is tested in its own module. */
@Timeout(120)
class RemoteStoreTest {
    private static final byte[] KEY = bytes("key");

    @TempDir
    Path folder;

    @Test
    void needsThePassword() {
        try (EmbeddedStore backing = EmbeddedStore.open(folder)) {
            String url = url(backing.publish("127.0.0.1", 0, EmbeddedStore.NO_HTTP, "sésame")
                    .port());
            assertThatThrownBy(() -> RemoteStore.connect(url)).hasMessage(url + " needs a password");
            assertThatThrownBy(RemoteStore.builder(url).password("other")::connect)
                    .hasMessage(url + " refused the password");
            try (RemoteStore store = RemoteStore.builder(url).password("sésame").connect()) {
                store.put(KEY, KEY);
            }
            assertThat(backing.get(KEY)).isEqualTo(KEY);
        }
    }

    @Test
    void verifiesTheCertificateAndTheHost() throws Exception {
        TestCertificate certificate = TestCertificate.create(folder, "EC");
        Path ca = Files.writeString(
                folder.resolve("ca.pem"),
                "\uFEFF" + Files.readString(certificate.certificateFile()).replace("\n", "\r\n"));
        var tls = PemFiles.serverContext(PemFiles.keyManagers(certificate.certificateFile(), certificate.keyFile()));
        try (TestServer server = TestServer.start(
                        folder.resolve("a"),
                        new StoreOptions(),
                        TestServer.tcpOnly().tls(tls));
                TestServer otherHost = TestServer.start(
                        folder.resolve("b"),
                        new StoreOptions(),
                        TestServer.tcpOnly().tls(tls).bind("127.0.0.2"))) {
            String url = "tapekvs://127.0.0.1:" + server.port();
            try (RemoteStore store = RemoteStore.builder(url).tlsCa(ca).connect()) {
                store.put(KEY, new byte[300_000]);
                assertThat(store.async().get(KEY).join()).hasSize(300_000);
            }
            assertThatThrownBy(() -> RemoteStore.connect(url)).hasMessageContaining("is not trusted");
            assertThatThrownBy(RemoteStore.builder("tapekvs://127.0.0.2:" + otherHost.port())
                            .tlsCa(ca)::connect)
                    .hasMessageContainingAll("is not trusted", "127.0.0.2 found");
            assertThatThrownBy(() -> RemoteStore.connect(url(server.port()))).hasMessageContaining("tapekvs://");
            assertThatIllegalArgumentException()
                    .isThrownBy(RemoteStore.builder(url(server.port())).tlsCa(ca)::connect);
            assertThatThrownBy(RemoteStore.builder(url).tlsCa(certificate.keyFile())::connect)
                    .hasMessageContaining("holds no PEM certificate");
        }
    }

    @Test
    void everyWriteIsAppliedOnceOrSaidToBeUnknownWhileServersComeAndGo() {
        try (EmbeddedStore backing = EmbeddedStore.open(folder)) {
            Publication[] servers = {publish(backing, 0), publish(backing, 0)};
            String both = url(servers[0].port()) + ",127.0.0.1:" + servers[1].port();
            AtomicLong acknowledged = new AtomicLong();
            AtomicLong unknown = new AtomicLong();
            AtomicBoolean done = new AtomicBoolean();
            try (RemoteStore store = RemoteStore.builder(both).timeout(GENEROUS).connect()) {
                StoreMap<String, Long> counts = store.map(Codecs.string(), Codecs.longs());
                List<CompletableFuture<Void>> threads = IntStream.range(0, 4)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> {
                                    while (!done.get()) {
                                        try {
                                            counts.merge("key" + thread, 1L, Long::sum);
                                            acknowledged.incrementAndGet();
                                        } catch (OutcomeUnknownException e) {
                                            unknown.incrementAndGet();
                                        }
                                    }
                                },
                                task -> new Thread(task).start()))
                        .toList();
                for (int restart = 0; restart < 20; restart++) {
                    Publication victim = servers[restart % 2];
                    victim.close();
                    long wanted = acknowledged.get() + 50;
                    Eventually.holds("the other server serves", () -> acknowledged.get() >= wanted);
                    servers[restart % 2] = publish(backing, victim.port());
                }
                done.set(true);
                threads.forEach(CompletableFuture::join);
                assertThat(counts.values().stream().mapToLong(Long::longValue).sum())
                        .isBetween(acknowledged.get(), acknowledged.get() + unknown.get());
            }
        }
    }

    @Test
    void theServerRefusesMalformedBatchesAndCarriesOn() {
        byte[] deleteKey = {1, 3, 0, 1, 'k'};
        try (TestServer server = TestServer.start(folder);
                RespClient client = server.connect()) {
            client.call("SET", "k", "v");
            assertThat(client.text("TAPE.APPLY", "")).contains("malformed batch");
            assertThat(client.text("TAPE.APPLY", deleteKey, "more")).contains("4 bytes follow its end");
            assertThat(client.text("TAPE.READ", deleteKey)).contains("takes no writes");
            assertThat(client.text("TAPE.SCAN", "0", "", "ALL")).contains("syntax error");
            assertThat(client.text("GET", "k")).isEqualTo("v");
        }
    }

    private static Publication publish(EmbeddedStore store, int port) {
        return store.publish(port, EmbeddedStore.NO_HTTP);
    }
}
