package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.ColdRecordException;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RawHttp;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A store whose log has really been dropped from the page cache. */
@EnabledOnOs(OS.LINUX)
class ColdReadsTest {
    private static final int KEYS = 8000;

    @TempDir
    Path folder;

    private static String valueOf(int key) {
        return Integer.toString(1000 + key).repeat(250);
    }

    @BeforeEach
    void fillAndDropFromTheCache() throws Exception {
        try (Store store = Store.open(folder, new StoreOptions())) {
            for (int key = 0; key < KEYS; key++) {
                Stores.put(store, "k" + key, valueOf(key));
            }
        }
        for (Path file : Stores.filesOf(folder)) {
            if (file.toString().endsWith(".tape")) {
                new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0")
                        .start()
                        .waitFor();
            }
        }
    }

    private static void assumeCold(Store store) {
        store.runMaintenance();
        assumeTrue(store.mayBeCold(), "this file system keeps all in memory");
    }

    private static long bytesReadFromDisk() throws IOException {
        return Long.parseLong(
                Files.readString(Path.of("/proc/self/io")).replaceAll("(?s).*read_bytes: (\\d+).*", "$1"));
    }

    @Test
    void aColdReadTakesAboutItsOwnBlocks() throws IOException {
        try (Store store = Store.open(folder, new StoreOptions().backgroundThreads(false))) {
            assumeCold(store);
            assertThat(Stores.get(store, "k900")).isEqualTo(valueOf(900));
            long before = bytesReadFromDisk();
            for (int key = 1000; key < 7000; key += 100) {
                assertThat(Stores.get(store, "k" + key)).isEqualTo(valueOf(key));
            }
            assertThat((bytesReadFromDisk() - before) / 60).isBetween(1000L, 32L << 10);
        }
    }

    @Test
    void aRequestWaitsOffTheLockUntilItHasWritten() {
        try (Store store = Store.open(folder, new StoreOptions().backgroundThreads(false))) {
            assumeCold(store);
            ColdRecordException cold;
            try (WriteAccess access = store.write()) {
                cold = catchThrowableOfType(
                        ColdRecordException.class,
                        () -> access.waiting(() -> access.put(Slice.of("k2000"), Slice.of("new"))));
            }
            cold.ready().join();
            try (WriteAccess access = store.write()) {
                access.waiting(() -> access.put(Slice.of("k2000"), Slice.of("new"))
                        + access.put(Slice.of("k3000"), Slice.of("new")));
            }
            assertThat(Stores.get(store, "k3000")).isEqualTo("new");
        }
    }

    @Test
    void everyWayInGetsItsAnswersInOrder() {
        try (TestServer server = TestServer.start(
                        folder, new StoreOptions(), new ServerOptions().port(0).httpPort(0));
                RespClient client = server.connect();
                RawHttp http = new RawHttp(server.server().httpPort())) {
            assumeCold(server.store());
            client.sendRaw(
                    "GET k1500\r\nAPPEND k1600 x\r\nPING\r\nMGET k1700 k1800\r\nDEL k1900 k2000\r\nWATCH k2100\r\nMULTI\r\nSTRLEN k2200\r\nEXEC\r\n");
            for (Object reply : List.of(
                    valueOf(1500),
                    1001L,
                    "+PONG",
                    List.of(valueOf(1700), valueOf(1800)),
                    2L,
                    "+OK",
                    "+OK",
                    "+QUEUED",
                    List.of(1000L))) {
                assertThat(client.read()).isEqualTo(reply);
            }
            assertThat(http.get("/kv/k2500").text()).isEqualTo(valueOf(2500));
            assertThat(http.put("/kv/k2600", "new").status()).isEqualTo(204);
            assertThat((List<?>) ((List<?>) client.call("SCAN", 0, "COUNT", 300)).get(1))
                    .hasSizeGreaterThan(299)
                    .doesNotHaveDuplicates();
        }
    }
}
