package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.testing.ConcurrentMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import dev.tapekv.CodecException;
import dev.tapekv.Codecs;
import dev.tapekv.Item;
import dev.tapekv.KeyValueStore;
import dev.tapekv.StoreMap;
import dev.tapekv.Versioned;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import junit.framework.TestSuite;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Stores.Kind.class)
@Timeout(120)
class StoreMapTest {
    @Parameter
    Stores.Kind kind;

    private Stores stores;
    private KeyValueStore store;
    private StoreMap<String, Long> counts;

    /** It has no {@code equals}. */
    static class Tally {
        public int count;
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        stores = kind.open(folder);
        store = stores.store();
        counts = store.map("counts", Codecs.string(), Codecs.longs());
    }

    @AfterEach
    void close() {
        stores.close();
    }

    record Tags(Set<String> names) {}

    @Test
    void equalKeysShareAnEntryAndOneStoredInAnotherFormIsStillFound() {
        StoreMap<Tags, Long> map = store.map("tags", Codecs.json(Tags.class), Codecs.longs());
        map.set(new Tags(new LinkedHashSet<>(List.of("b", "a"))), 1L);
        assertThat(map.merge(new Tags(new LinkedHashSet<>(List.of("a", "b"))), 1L, Long::sum))
                .isEqualTo(2);

        store.map("tags", Codecs.string(), Codecs.longs()).set("{\"names\":[\"y\",\"x\"]}", 7L);
        Tags earlier = new Tags(new LinkedHashSet<>(List.of("y", "x")));
        Long replaced = store.transaction(tx -> tx.of(map).put(earlier, 8L));
        assertThat(replaced).isEqualTo(7);
        assertThat(map.keySet()).hasSize(2).allMatch(map::delete);
        assertThat(map.isEmpty()).isTrue();
    }

    @Test
    void theWholeStoreIsAMapToo() {
        StoreMap<String, String> whole = store.map(Codecs.string(), Codecs.string());
        assertThat(whole.isEmpty()).isTrue();
        counts.put("one", 1L);
        whole.put("", "empty");
        assertThat(whole).hasSize(2).containsOnly(entry("counts:one", "1"), entry("", "empty"));
        whole.clear();
        assertThat(store.size()).isZero();
    }

    @Test
    void aNamedMapPassesGuavasSuiteAndLeavesItsNeighbourAlone() {
        counts.put("one", 1L);
        assertPassesGuavasSuite(store.map("count", Codecs.string(), Codecs.string()));
        assertThat(counts).containsOnly(entry("one", 1L));
        assertThat(store.get(bytes("counts:one"))).isEqualTo(bytes("1"));
        assertThatIllegalArgumentException().isThrownBy(() -> store.map("a:b", Codecs.string(), Codecs.string()));
    }

    @Test
    void concurrentMergesLoseNothing() {
        List<CompletableFuture<Void>> threads = IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 300).forEach(i -> counts.merge("hits", 1L, Long::sum)),
                        task -> new Thread(task).start()))
                .toList();
        threads.forEach(CompletableFuture::join);
        assertThat(counts).containsOnly(entry("hits", 1200L));
    }

    @Test
    void computeStartsAgainAfterAnotherWrite() {
        List<Long> seen = new ArrayList<>();
        counts.compute("n", (key, value) -> {
            seen.add(value);
            counts.putIfAbsent("n", 10L);
            return value == null ? 1 : value + 1;
        });
        assertThat(seen).containsExactly(null, 10L);
        assertThat(counts.get("n")).isEqualTo(11);
    }

    @Test
    void mergeKeepsTheExpiryAndPutDoesNot() {
        counts.set("n", 1L, Duration.ofHours(1));
        var expiry = store.getItem(bytes("counts:n")).expiresAt();
        counts.merge("n", 1L, Long::sum);
        assertThat(store.getItem(bytes("counts:n")).expiresAt()).isPresent().isEqualTo(expiry);
        assertThat(counts.put("n", 5L)).isEqualTo(2);
        assertThat(store.getItem(bytes("counts:n")).expiresAt()).isEmpty();
    }

    @Test
    void aKeyHasAVersionAndAnExpiry() {
        assertThat(counts.getVersioned("n")).isNull();
        assertThat(counts.expire("n", Duration.ofHours(1))).isFalse();
        assertThat(counts.putIfAbsent("n", 1L, Duration.ofHours(1))).isNull();
        assertThat(counts.putIfAbsent("n", 2L, Duration.ofHours(2))).isEqualTo(1);

        Item item = store.getItem(bytes("counts:n"));
        assertThat(counts.getVersioned("n")).isEqualTo(new Versioned<>(1L, item.version(), item.expiresAt()));
        assertThat(counts.expire("n", Duration.ofHours(2))).isTrue();
        assertThat(counts.getVersioned("n").expiresAt().orElseThrow())
                .isAfter(item.expiresAt().orElseThrow());
    }

    @Test
    void replaceRecognizesValuesWithoutEquals() {
        StoreMap<String, Tally> tallies = store.map("tallies", Codecs.string(), Codecs.json(Tally.class));
        Tally next = new Tally();
        next.count = 1;
        tallies.set("t", new Tally());
        assertThat(tallies.replace("t", next, next)).isFalse();
        assertThat(tallies.replace("t", tallies.get("t"), next)).isTrue();

        StoreMap<byte[], byte[]> raw = store.map("raw", Codecs.bytes(), Codecs.bytes());
        raw.set(bytes("k"), bytes("v"));
        assertThat(raw.remove(bytes("k"), bytes("v"))).isTrue();
    }

    @Test
    void aValueThatCannotBeDecodedCanStillBeReplacedOrDeleted() {
        store.put(bytes("counts:bad"), bytes("text"));
        assertThatThrownBy(() -> counts.get("bad")).isInstanceOf(CodecException.class);
        assertThat(counts.keySet()).containsExactly("bad");
        assertThat(counts.delete("bad")).isTrue();
        counts.setAsync("bad", 1L).join();
        assertThat(counts.getAsync("bad").join()).isEqualTo(1);
        assertThat(counts.getAll(List.of("none", "bad"))).containsExactly(entry("bad", 1L));
    }

    @Test
    void anIteratorShowsEachKeyOnceWhileTheStoreGrows() {
        StoreMap<Long, Long> old = store.map("old", Codecs.longs(), Codecs.longs());
        old.putAll(numbers(3_000));
        List<Long> seen = new ArrayList<>();
        for (Long key : old.keySet()) {
            seen.add(key);
            if (seen.size() == 1_000) {
                store.map("new", Codecs.longs(), Codecs.longs()).putAll(numbers(20_000));
            }
        }
        assertThat(seen).hasSize(3_000).doesNotHaveDuplicates();
        old.clear();
        assertThat(store.size()).isEqualTo(20_000);
    }

    private static Map<Long, Long> numbers(int count) {
        return LongStream.range(0, count).boxed().collect(Collectors.toMap(n -> n, n -> n));
    }

    private static void assertPassesGuavasSuite(Map<String, String> map) {
        TestSuite suite = ConcurrentMapTestSuiteBuilder.using(new TestStringMapGenerator() {
                    @Override
                    protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                        return GuavaSuites.refill(map, entries);
                    }
                })
                .named("StoreMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE, CollectionFeature.SUPPORTS_ITERATOR_REMOVE, CollectionSize.ANY)
                .createTestSuite();
        assertThat(GuavaSuites.assertPasses(suite, 1)).isGreaterThan(900);
    }
}
