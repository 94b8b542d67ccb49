package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.Format1Index;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store of each released format, with every kind of record in it, must open for ever. Never remake a fixture. */
class ReleasedFormatTest {
    private static final long WRITTEN_MILLIS = 1_798_000_000_000L;
    private static final long FAR_FUTURE_MILLIS = 32_503_680_000_000L;
    private static final int KEYS = 40;

    @ParameterizedTest(name = "with its saved index: {0}")
    @ValueSource(booleans = {true, false})
    void format1Opens(boolean withIndex, @TempDir Path folder) throws IOException {
        Stores.copyOf(Path.of("src/test/resources/stores/format-1"), folder);
        if (!withIndex) {
            Files.delete(folder.resolve(Format1Index.NAME));
        }
        List<Long> replayed = new ArrayList<>();
        StoreOptions options = new StoreOptions().clock(() -> 0).onProgress((done, total) -> replayed.add(done));
        try (Store store = Store.open(folder, options)) {
            assertThat(replayed.size() == 1).as("only the tail was read").isEqualTo(withIndex);
            for (int i = 0; i < KEYS; i++) {
                assertThat(get(store, "k".repeat(i))).isEqualTo("value " + i);
            }
            Stored typed = Stores.contentsOf(store).get("typed");
            assertThat(typed).isEqualTo(new Stored("{}", typed.version(), FAR_FUTURE_MILLIS, "application/json"));
            assertThat(typed.version() >>> 20).isEqualTo(WRITTEN_MILLIS);
            assertThat(get(store, "committed")).isEqualTo("yes");
            assertThat(get(store, "in the next segment")).isEqualTo("x".repeat(2000));
            assertThat(List.of("cleared", "deleted", "expired", "rolled back", "inner rolled back"))
                    .allMatch(key -> get(store, key) == null);
            assertThatThrownBy(() -> get(store, "lost")).isInstanceOf(DamagedDataException.class);
            try (WriteAccess access = store.write()) {
                assertThat(access.replicaState()).asString().isEqualTo("replica");
            }
            assertThat(put(store, "new", "value")).isGreaterThan(typed.version());
        }
    }

    /** Writes the fixture of the present format into a new folder. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        long[] time = {WRITTEN_MILLIS};
        try (Store store = Store.open(folder, Stores.manual(1024).clock(() -> time[0]))) {
            put(store, "cleared", "x");
            try (WriteAccess access = store.write()) {
                access.clear();
            }
            put(store, "lost", "x");
            Stores.flipBit(folder.resolve(Segment.name(0)), Segment.HEADER_BYTES + 32 + 24 + 24, 0);
            for (int i = 0; i < 100; i++) {
                put(store, "deleted", "x");
            }
            store.runMaintenance();
            Stores.delete(store, "deleted");
            for (int i = 0; i < KEYS; i++) {
                put(store, "k".repeat(i), "value " + i);
            }
            try (WriteAccess access = store.write()) {
                access.put(Slice.of("typed"), Slice.of("{}"), FAR_FUTURE_MILLIS, Slice.of("application/json"));
                access.put(Slice.of("expired"), Slice.of("x"), WRITTEN_MILLIS + 1, null);
                access.begin();
                access.put(Slice.of("rolled back"), Slice.of("x"));
                access.rollback();
                access.begin();
                access.put(Slice.of("committed"), Slice.of("yes"));
                access.put(Slice.of("in the next segment"), Slice.of("x".repeat(2000)));
                access.begin();
                access.put(Slice.of("inner rolled back"), Slice.of("x"));
                access.clear();
                access.rollback();
                access.putReplicaState(Slice.of("replica"));
                access.commit();
            }
            time[0] += 2;
        }
    }
}
