package dev.tapekv.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.Codecs;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.embedded.EmbeddedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers, and what else an embedded store offers its operator. */
class ReadOnlyStoreTest {
    private static final byte[] KEY = "key".getBytes(UTF_8);
    private static final byte[] VALUE = "value".getBytes(UTF_8);

    @TempDir
    Path root;

    private Path folder() {
        return root.resolve("store");
    }

    private static EmbeddedStore reader(Path folder) {
        return EmbeddedStore.builder(folder).readOnly(true).open();
    }

    private static SortedStoreMap<Long, String> ticks(EmbeddedStore store) {
        return store.sortedMap("ticks", OrderedCodecs.longs(), Codecs.string());
    }

    @Test
    void readsInEveryWayWhatTheOwnerHasJustWritten() {
        byte[] large = new byte[9 << 20];
        new Random(1).nextBytes(large);
        try (EmbeddedStore owner = EmbeddedStore.open(folder());
                EmbeddedStore reader = reader(folder())) {
            assertThat(reader.get(KEY)).isNull();
            owner.put(KEY, large);
            assertThat(reader.get(KEY)).isEqualTo(large);
            assertThat(reader.stats().liveBytes()).isEqualTo(owner.stats().liveBytes());
            owner.put(KEY, VALUE);
            assertThat(reader.read(KEY, new byte[8])).isEqualTo(VALUE.length);
            assertThat(reader.async().get(KEY).join()).isEqualTo(VALUE);
            ticks(owner).putAll(Map.of(-5L, "a", 7L, "b"));
            assertThat(ticks(reader).descendingMap().values()).containsExactly("b", "a");
            String first = reader.transaction(tx -> tx.of(ticks(reader)).get(-5L));
            assertThat(first).isEqualTo("a");
            assertThat(reader.stats().keys()).isEqualTo(owner.stats().keys());
        }
    }

    @Test
    void refusesWritesAndChangesNoFile() throws IOException {
        try (EmbeddedStore owner = EmbeddedStore.open(folder())) {
            owner.put(KEY, VALUE);
        }
        List<String> before = describe(folder());
        EmbeddedStore reader = reader(folder());
        try (reader) {
            assertThatThrownBy(() -> reader.put(KEY, KEY))
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContaining("reading only");
            assertThatThrownBy(() -> ticks(reader).put(1L, "a")).isInstanceOf(UnsupportedOperationException.class);
            assertThat(reader.async().put(KEY, KEY)).isCompletedExceptionally();
            assertThat(reader.get(KEY)).isEqualTo(VALUE);
        }
        assertThatThrownBy(() -> reader.get(KEY)).isInstanceOf(StoreClosedException.class);
        assertThat(describe(folder())).isEqualTo(before);
        assertThatThrownBy(() -> reader(root.resolve("missing")))
                .isInstanceOf(TapeKvException.class)
                .hasMessageContaining("holds no store");
        assertThat(root.resolve("missing")).doesNotExist();
        assertThatThrownBy(() -> reader(root)).hasMessageContaining("holds no store");
    }

    private static List<String> describe(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(Path::toFile)
                    .map(file -> file.getName() + " " + file.length() + " " + file.lastModified())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void aBackupIsAStoreOfThatMoment() {
        Path backup = root.resolve("backup");
        try (EmbeddedStore owner = EmbeddedStore.open(folder())) {
            owner.put(KEY, VALUE);
            owner.backup(backup);
            owner.put(KEY, KEY);
            assertThatThrownBy(() -> owner.backup(backup)).hasMessageContaining("is not empty");
            assertThatThrownBy(() -> owner.backup(folder().resolve("inside"))).hasMessageContaining("outside");
        }
        try (EmbeddedStore reader = reader(backup)) {
            assertThat(reader.get(KEY)).isEqualTo(VALUE);
            try (EmbeddedStore restored = EmbeddedStore.open(backup)) {
                assertThat(restored.get(KEY)).isEqualTo(VALUE);
                restored.put(VALUE, KEY);
                assertThat(reader.get(VALUE)).isEqualTo(KEY);
            }
        }
    }

    @Test
    void syncForcesTheLog() {
        EmbeddedStore owner = EmbeddedStore.open(folder());
        try (owner) {
            for (int i = 0; i < 3; i++) {
                long before = owner.stats().syncs();
                owner.put(KEY, VALUE);
                owner.sync();
                assertThat(owner.stats().syncs()).isGreaterThan(before);
            }
        }
        assertThatThrownBy(owner::stats).isInstanceOf(StoreClosedException.class);
    }
}
