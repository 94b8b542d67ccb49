package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store of format 2, with every type small and large, and all that cleaning leaves. Once released, never remake it. */
class Format2Test {
    private static final Path FIXTURE = Path.of("src/test/resources/stores/format-2");
    private static final long WRITTEN_MILLIS = 1_798_000_000_000L;
    private static final String PADDING = "p".repeat(300);
    private static final int LARGE = 40;

    @Test
    void itHasWhatCleaningLeaves() throws IOException {
        List<Row> rows = ManifestFile.read(new LocalDisk(FIXTURE)).table().rows();
        assertThat(rows)
                .anyMatch(row -> Segment.isSurvivorAt(row.start()))
                .anyMatch(row -> row.clearedSpaces() != 0)
                .anyMatch(row -> row.groupEnd() != null && row.groupEnd().committed());
    }

    @ParameterizedTest
    @ValueSource(strings = {"as it is", "replayed", "repaired"})
    void itOpens(String how, @TempDir Path temp) throws IOException {
        Path folder = Stores.copyOf(FIXTURE, temp.resolve("store"));
        for (Path file : Stores.filesOf(folder)) {
            String name = file.getFileName().toString();
            if (how.equals("replayed") && !name.equals(ManifestFile.NAME) && !Segment.isSegmentName(name)) {
                Files.delete(file);
            }
        }
        if (how.equals("repaired")) {
            Path repaired = temp.resolve("repaired");
            assertThat(StoreChecker.repair(folder, repaired, DamageListener.IGNORED)
                            .isSound())
                    .isTrue();
            folder = repaired;
        }
        try (TestServer server = TestServer.start(folder, new StoreOptions().clock(() -> 0), TestServer.tcpOnly());
                RespClient client = server.connect()) {
            for (int size : new int[] {1, LARGE}) {
                String last = PADDING + (size - 1);
                assertThat(client.text("HGET", "hash" + size, size - 1)).isEqualTo(last);
                assertThat(client.text("LINDEX", "list" + size, -1)).isEqualTo(last);
                assertThat(client.call("SISMEMBER", "set" + size, last)).isEqualTo(1L);
                assertThat(client.call("ZRANK", "zset" + size, last)).isEqualTo(size - 1L);
                assertThat(client.call("XACK", "stream" + size, "group", size + "-0"))
                        .isEqualTo(1L);
                assertThat(client.call("XLEN", "stream" + size)).isEqualTo((long) size);
            }
            assertThat(client.text("GET", "chunked")).isEqualTo("\0".repeat(5000) + "end");
            assertThat(client.text("GET", "committed0")).isEqualTo(PADDING);
            assertThat(client.call("EXISTS", "deleted", "expired")).isEqualTo(0L);
            client.call("SELECT", 3);
            assertThat(client.text("GET", "elsewhere")).isEqualTo("3");
            client.call("SELECT", 5);
            assertThat(client.call("DBSIZE")).isEqualTo(0L);
        }
    }

    /** Writes the fixture into a new folder. */
    public static void main(String[] arguments) {
        long[] time = {WRITTEN_MILLIS};
        StoreOptions options = Stores.manual(8192).clock(() -> time[0]);
        try (TestServer server = TestServer.start(Path.of(arguments[0]), options, TestServer.tcpOnly());
                RespClient client = server.connect()) {
            client.call("MSET", "deleted", "old", "expired", "old", "cleared", "x", "elsewhere", "3");
            client.call("MOVE", "cleared", 5);
            client.call("MOVE", "elsewhere", 3);
            client.call("SETRANGE", "chunked", 5000, "end");
            for (int size : new int[] {1, LARGE}) {
                for (int i = 0; i < size; i++) {
                    client.call("HSET", "hash" + size, i, PADDING + i);
                    client.call("RPUSH", "list" + size, PADDING + i);
                    client.call("SADD", "set" + size, PADDING + i);
                    client.call("ZADD", "zset" + size, i, PADDING + i);
                    client.call("XADD", "stream" + size, (i + 1) + "-0", "field", i);
                }
                client.call("XGROUP", "CREATE", "stream" + size, "group", size - 1);
                client.call("XREADGROUP", "GROUP", "group", "consumer", "STREAMS", "stream" + size, ">");
            }
            server.store().runMaintenance();
            client.call("MULTI");
            for (int i = 0; i < 120; i++) {
                client.call("SET", i < 50 ? "committed" + i : "churn", PADDING);
            }
            client.call("EXEC");
            client.call("DEL", "deleted");
            client.call("SET", "expired", "new", "PX", 1);
            client.call("SELECT", 5);
            client.call("FLUSHDB");
            client.call("SELECT", 0);
            time[0] += 2;
            for (int i = 0; i < 50; i++) {
                client.call("SET", "churn", PADDING);
            }
            server.store().runMaintenance();
        }
    }
}
