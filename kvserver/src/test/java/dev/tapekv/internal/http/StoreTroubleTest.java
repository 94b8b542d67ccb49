package dev.tapekv.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RawHttp.Response;
import dev.tapekv.internal.testing.StoreFailures;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What HTTP makes of a store that is full, damaged or closing. */
class StoreTroubleTest extends HttpFixture {
    @Test
    void aFullDiskIs507UntilKeysAreDeleted() {
        restart(new StoreOptions().maxDiskBytes(8 << 20).syncAlways(true), new ServerOptions());
        byte[] value = randomBytes(50_000);
        int stored = 0;
        Response last = http.call("PUT", "/kv/0", value);
        while (last.status() == 201) {
            stored++;
            last = http.call("PUT", "/kv/" + stored, value);
        }
        assertThat(last.problem()).startsWith("507");
        assertThat(http.get("/kv/0").body()).isEqualTo(value);
        assertThat(http.get("/health").status())
                .as("deletes must still reach it")
                .isEqualTo(200);
        try (RawHttp insistent = connect()) {
            for (int key = 0; key < stored; key++) {
                // The two may share a batch, and the refused PUT must not take the DELETE with it.
                insistent.send(RawHttp.head("PUT", "/kv/more", "Content-Length: 16000") + "x".repeat(16_000));
                assertThat(http.call("DELETE", "/kv/" + key).status()).isEqualTo(204);
                assertThat(insistent.read().status()).isIn(201, 204, 507);
            }
        }
        Eventually.holds(
                "writes resumed", () -> http.call("PUT", "/kv/k", value).status() == 201);
    }

    @Test
    void aDamagedKeyIs500AndTheOthersAreServed() throws IOException {
        http.put("/kv/small", "decays-1");
        http.put("/kv/large", "x".repeat(200_000) + "decays-2");
        http.put("/kv/sound", "v");
        flipBitOf("decays-1");
        flipBitOf("decays-2");

        assertThat(http.get("/kv/small").problem()).startsWith("500").contains("damaged");
        assertThat(http.get("/kv/large").problem()).startsWith("500").contains("damaged");
        assertThat(http.call("HEAD", "/kv/large").status()).isEqualTo(200);
        assertThat(http.get("/kv/large", "If-None-Match: *").status()).isEqualTo(500);
        assertThat(http.get("/kv/large", "Range: bytes=0-2").text()).isEqualTo("xxx");
        assertThat(http.get("/kv/large", "Range: bytes=-3").status()).isEqualTo(500);
        assertThat(http.get("/kv/sound").text()).isEqualTo("v");
        assertThat(http.get("/kv").text())
                .isEqualTo("{\"entries\":[{\"key\":\"large\"},{\"key\":\"sound\"}],\"damaged\":1}\n");
        JsonNode page = http.get("/kv?contains=l&values=true&count=true").json();
        assertThat(page).hasToString("{\"entries\":[],\"count\":2,\"damaged\":2}");
        assertThat(http.call("DELETE", "/kv?prefix=la").text()).isEqualTo("{\"deleted\":1}\n");
        assertThat(http.put("/kv/small", "anew").status()).isEqualTo(204);
    }

    @Test
    void aClosingStoreIs503AndNotReady() {
        server.store().close();
        assertThat(http.get("/health").problem()).isEqualTo("503 the store is closed");
        assertThat(http.get("/kv/k").header("Retry-After")).isEqualTo("1");
        assertThat(http.put("/kv/k", "v").status()).isEqualTo(503);
    }

    @Test
    void aFailedStoreIsNotHealthyThoughItStillReads() throws Exception {
        http.put("/kv/k", "v");
        StoreFailures.fail(server.store());
        assertThat(http.get("/health").problem()).startsWith("503 the store has failed");
        assertThat(http.put("/kv/k", "w").problem()).startsWith("500").contains("Input/output error");
        assertThat(http.get("/kv/k").text()).isEqualTo("v");
        assertThatThrownBy(server.store()::close).hasMessageContaining("Input/output error");
    }

    private void flipBitOf(String text) throws IOException {
        try (Stream<Path> files = Files.list(data)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".tape")).toList()) {
                int offset = Files.readString(file, ISO_8859_1).indexOf(text);
                if (offset >= 0) {
                    try (RandomAccessFile segment = new RandomAccessFile(file.toFile(), "rw")) {
                        segment.seek(offset);
                        segment.write(text.charAt(0) ^ 1);
                    }
                }
            }
        }
    }
}
