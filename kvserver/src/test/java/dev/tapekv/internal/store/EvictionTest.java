package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DiskFullException;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that is a cache takes every put, keeps to its limit, and keeps what is used. */
class EvictionTest {
    private static final long LIMIT_BYTES = 1 << 20;
    private static final String VALUE = "v".repeat(300);

    private final SimulatedDisk disk = MemoryFiles.emptyDisk();
    private final StoreOptions options =
            Stores.manual(4 << 20).maxDiskBytes(LIMIT_BYTES).evictWhenFull(true).hashSeed(1);

    @ParameterizedTest(name = "values of {0} bytes")
    @ValueSource(ints = {0, 300, 20_000})
    void putsNeverFailAndAKeyThatIsReadStays(int valueBytes) {
        Store store = Store.open(disk, options);
        String value = "v".repeat(valueBytes);
        put(store, "read", value);
        int keys = (int) (3 * LIMIT_BYTES / (valueBytes + 32));
        for (int i = 0; i < keys; i++) {
            put(store, "key" + i, value);
            assertThat(get(store, "read") != null && disk.usedBytes() <= LIMIT_BYTES)
                    .isTrue();
        }
        assertThat(get(store, "key" + (keys - 1))).isEqualTo(value);
        assertThat(store.stats().evictedKeys())
                .isEqualTo(keys + 1 - store.stats().keys());
        assertThat(store.stats().liveBytes()).isGreaterThan(LIMIT_BYTES / (valueBytes == 0 ? 4 : 2));
    }

    @Test
    void aValueInPartsGoesWholeAndTakesNoOthersWithIt() {
        Store store = Store.open(disk, options.maxDiskBytes(8 * LIMIT_BYTES));
        String value = "v".repeat(150_000);
        for (int i = 0; i < 150; i++) {
            put(store, "key" + i, value);
            assertThat(get(store, "key0")).hasSize(value.length());
        }
        assertThat(Stores.contentsOf(store).values())
                .hasSize((int) store.stats().keys())
                .hasSizeGreaterThan(30)
                .allMatch(stored -> stored.value().equals(value));
    }

    @Test
    void noOlderValueOfAnEvictedKeyComesBack() {
        Random random = new Random(1);
        Store store = Store.open(disk, options);
        for (int i = 1; i <= 15_000; i++) {
            put(store, "key" + random.nextInt(5000), VALUE + i);
            if (i % 5000 == 0) {
                Map<String, Stored> before = Stores.contentsOf(store);
                assertThat(store.stats().evictedKeys()).isPositive();
                store.force();
                disk.cutPower();
                store = Store.open(disk, options);
                assertThat(Stores.contentsOf(store).equals(before)).isTrue();
            }
        }
    }

    @Test
    void itHitsAsOftenAsAnExactLruOfAsManyKeys() {
        double[] cumulative = new double[22_000];
        Arrays.setAll(cumulative, rank -> (rank == 0 ? 0 : cumulative[rank - 1]) + Math.pow(rank + 1.0, -0.99));
        int[] requests = new Random(1)
                .doubles(100_000, 0, cumulative[cumulative.length - 1])
                .mapToInt(drawn -> -Arrays.binarySearch(cumulative, drawn) - 1)
                .toArray();
        Store store = Store.open(disk, options);
        long hits = 0;
        long keysHeld = 0;
        for (int i = 0; i < requests.length; i++) {
            boolean hit = get(store, "key" + requests[i]) != null;
            if (!hit) {
                put(store, "key" + requests[i], VALUE);
            }
            hits += hit && i >= requests.length / 2 ? 1 : 0;
            keysHeld += i >= requests.length / 2 && i % 100 == 0 ? store.stats().keys() : 0;
        }
        assertThat(hits).isGreaterThan(lruHits(requests, keysHeld / (requests.length / 200)));
    }

    /** In the second half. */
    private static long lruHits(int[] requests, long keys) {
        Map<Integer, Boolean> lru = new LinkedHashMap<>(16, 0.75f, true);
        long hits = 0;
        for (int i = 0; i < requests.length; i++) {
            hits += lru.put(requests[i], true) != null && i >= requests.length / 2 ? 1 : 0;
            if (lru.size() > keys) {
                lru.remove(lru.keySet().iterator().next());
            }
        }
        return hits;
    }

    @Test
    void aDiskThatAnotherProgramFillsCostsNoKey() {
        disk.capacityBytes = LIMIT_BYTES / 2;
        Store store = Store.open(disk, options);
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 5000; i++) {
                        put(store, "key" + i, VALUE);
                    }
                })
                .isInstanceOf(DiskFullException.class);
        assertThat(store.stats().evictedKeys()).isZero();
    }

    @Test
    void anEmbeddedCacheNeedsASizeAndKeepsToIt(@TempDir Path folder) throws IOException {
        EmbeddedStore.Builder builder = EmbeddedStore.builder(folder).evictWhenFull(true);
        assertThatThrownBy(builder::open).hasMessageContaining("needs maxDiskBytes");
        try (EmbeddedStore store = builder.maxDiskBytes(8 * LIMIT_BYTES).open()) {
            for (int i = 0; i < 30_000; i++) {
                store.put(Integer.toString(i).getBytes(UTF_8), new byte[1000]);
            }
            assertThat(store.size()).isBetween(500L, 8192L);
        }
        assertThat(Stores.bytesOf(folder)).isLessThanOrEqualTo(8 * LIMIT_BYTES);
    }
}
