package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static dev.tapekv.api.Stores.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.Item;
import dev.tapekv.KeyValueStore;
import dev.tapekv.StoreClosedException;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.testing.Eventually;
import dev.tapekv.internal.testing.RespClient;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class UnorderedScanTest {
    private static final byte[] ALL = {};
    /** Enough for several segments. */
    private static final int KEYS = 12_000;

    @TempDir
    Path folder;

    private static Map<String, String> fill(KeyValueStore store, String mark) {
        Map<String, String> written = new HashMap<>();
        for (int i = 0; i < KEYS; i++) {
            written.put("k" + i, (mark + i).repeat(200));
        }
        written.forEach((key, value) -> store.put(bytes(key), bytes(value)));
        return written;
    }

    /** Throws if a key comes twice. */
    private static Map<String, String> collect(Stream<Item> items) {
        return items.collect(Collectors.toMap(item -> text(item.key()), item -> text(item.value())));
    }

    @ParameterizedTest
    @EnumSource(Stores.Kind.class)
    void showsEachLiveStringOnce(Stores.Kind kind) {
        try (Stores stores = kind.open(folder);
                RespClient redis = RespClient.connect(
                        stores.backing().publish(0, EmbeddedStore.NO_HTTP).port())) {
            KeyValueStore store = stores.store();
            assertThat(store.scanUnordered(ALL)).isEmpty();
            fill(stores.backing(), "old");
            Map<String, String> expected = fill(stores.backing(), "new");
            store.delete(bytes("k7"));
            expected.remove("k7");
            expected.put("large", "x".repeat(300_000));
            store.put(bytes("large"), bytes(expected.get("large")));
            expected.put("lasting", "v");
            store.put(bytes("lasting"), bytes("v"), Duration.ofHours(1));
            store.put(bytes("brief"), bytes("v"), Duration.ofMillis(1));
            assertThat(redis.call("HSET", "hash", "field", "v")).isEqualTo(1L);
            assertThat(redis.call("RPUSH", "list", "x".repeat(5000))).isEqualTo(1L);
            assertThat(redis.call("COPY", "k1", "elsewhere", "DB", "1")).isEqualTo(1L);
            Eventually.holds("it expired", () -> !store.contains(bytes("brief")));

            assertThat(collect(store.scanUnordered(ALL)).equals(expected)).isTrue();
            assertThat(collect(store.scanUnordered(ALL).parallel()).equals(expected))
                    .isTrue();
            assertThat(collect(store.scanUnordered(bytes("la")))).containsOnlyKeys("large", "lasting");
        }
    }

    @Test
    void outlivesOverwritesAndCleaningAndThenGivesTheirSpaceBack() {
        try (EmbeddedStore store = EmbeddedStore.builder(folder).historyBytes(0).open()) {
            Map<String, String> before = fill(store, "a");
            Path first = folder.resolve(Segment.name(0));
            Stream<Item> unread = store.scanUnordered(ALL);
            Stream<Item> items = store.scanUnordered(ALL);
            long liveBytes = store.stats().liveBytes();
            fill(store, "b");
            Eventually.holds("it was cleaned", () -> store.stats().deadBytes() < liveBytes / 2);
            store.sync();

            assertThat(collect(items).equals(before)).isTrue();
            assertThat(first).exists();
            unread.close();
            Eventually.holds("its space came back", () -> !Files.exists(first));
        }
    }

    @Test
    void aStreamThatIsDroppedGivesItsSpaceBack() {
        try (EmbeddedStore store = EmbeddedStore.builder(folder).historyBytes(0).open()) {
            fill(store, "a");
            assertThat(store.scanUnordered(ALL).findFirst()).isPresent();
            fill(store, "b");
            Eventually.holds("its space came back", () -> {
                System.gc();
                store.sync();
                return !Files.exists(folder.resolve(Segment.name(0)));
            });
        }
    }

    @Test
    void cannotBeReadOnceItOrTheStoreIsClosed() {
        Iterator<Item> outliving;
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            store.put(bytes("k"), bytes("v"));
            Stream<Item> items = store.scanUnordered(ALL);
            Iterator<Item> closed = items.iterator();
            items.close();
            assertThatThrownBy(closed::next).hasMessage("the scan is closed");
            outliving = store.scanUnordered(ALL).iterator();
        }
        assertThatThrownBy(outliving::next).isInstanceOf(StoreClosedException.class);
    }

    @Test
    void reportsDamageAfterAllOtherItems() throws IOException {
        try (EmbeddedStore store = EmbeddedStore.open(folder)) {
            List.of("a", "b", "c").forEach(key -> store.put(bytes(key), bytes("value of " + key)));
            assertThat(store.size()).isEqualTo(3);
            Path file = folder.resolve(Segment.name(0));
            try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
                open.seek(Files.readString(file, ISO_8859_1).indexOf("value of b"));
                open.write('V');
            }
            List<String> seen = new ArrayList<>();
            assertThatThrownBy(() -> store.scanUnordered(ALL).forEach(item -> seen.add(text(item.key()))))
                    .isInstanceOf(DamagedDataException.class);
            assertThat(seen).containsExactly("a", "c");
        }
    }
}
