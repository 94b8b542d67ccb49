package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static dev.tapekv.api.Stores.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tapekv.Batch;
import dev.tapekv.Codecs;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.StoreMap;
import dev.tapekv.internal.testing.Eventually;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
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
class RangesTest {
    private static final byte[] ALPHABET = {0, 1, 'a', 0x7F, (byte) 0x80, (byte) 0xFF};

    @Parameter
    Stores.Kind kind;

    @AutoClose
    private Stores stores;

    private KeyValueStore store;

    @BeforeEach
    void open(@TempDir Path folder) {
        stores = kind.open(folder);
        store = stores.store();
    }

    @Test
    void rangesAgreeWithATreeMap() {
        long seed = Long.getLong("seed", 13);
        Random random = new Random(seed);
        NavigableMap<byte[], String> model = new TreeMap<>(Arrays::compareUnsigned);
        for (int step = 0; step < 200; step++) {
            Batch batch = store.batch();
            for (int i = 0; i < 10; i++) {
                byte[] key = randomKey(random);
                model.put(key, step + "." + i);
                batch.put(key, bytes(step + "." + i));
            }
            batch.commit();

            byte[] from = randomKey(random);
            byte[] to = random.nextInt(5) == 0 ? null : randomKey(random);
            boolean byPrefix = random.nextBoolean();
            KeyRange range = byPrefix ? KeyRange.startingWith(from) : KeyRange.between(from, to);
            List<byte[]> keys = new ArrayList<>(model.tailMap(from).keySet());
            keys.removeIf(key -> byPrefix
                    ? !Arrays.equals(key, 0, Math.min(key.length, from.length), from, 0, from.length)
                    : to != null && Arrays.compareUnsigned(key, to) >= 0);
            if (random.nextBoolean()) {
                range = range.reversed();
                Collections.reverse(keys);
            }
            int limit = random.nextInt(30);
            List<byte[]> first = keys.subList(0, Math.min(limit, keys.size()));
            String where = "seed " + seed + ", step " + step + ", " + range;

            assertThat(store.count(range)).as(where).isEqualTo(keys.size());
            assertThat(store.keys(range)).as(where).containsExactlyElementsOf(keys);
            assertThat(store.rangeKeys(range, limit)).as(where).containsExactlyElementsOf(first);
            assertThat(valuesOf(store.scan(range).toList()))
                    .as(where)
                    .isEqualTo(keys.stream().map(model::get).toList());
            assertThat(valuesOf(store.range(range, limit)))
                    .as(where)
                    .isEqualTo(first.stream().map(model::get).toList());
            if (random.nextInt(20) == 0) {
                assertThat(store.deleteRange(range)).as(where).isEqualTo(keys.size());
                keys.forEach(model::remove);
            }
        }
        assertThat(store.keys(new byte[0])).containsExactlyElementsOf(model.keySet());
    }

    @Test
    void aRangeGoesOnPastFullPagesLargeValuesAndLongestKeys() {
        List<Integer> lengths = List.of(700_000, 700_000, 3_000_000, 0, 700_000, 5);
        for (int i = 0; i < lengths.size(); i++) {
            byte[] key = new byte[64 << 10];
            Arrays.fill(key, (byte) 0xFF);
            key[key.length - 1] = (byte) (0x100 - lengths.size() + i);
            store.put(key, new byte[lengths.get(i)]);
        }

        assertThat(store.range(KeyRange.all(), Integer.MAX_VALUE))
                .map(item -> item.value().length)
                .isEqualTo(lengths);
        assertThat(store.range(KeyRange.all().reversed(), 4))
                .map(item -> item.value().length)
                .containsExactly(5, 700_000, 0, 3_000_000);
        assertThat(store.scan(KeyRange.all()).map(item -> item.value().length)).isEqualTo(lengths);
        assertThat(store.count(KeyRange.atLeast(new byte[100_000]))).isEqualTo(lengths.size());
        assertThatIllegalArgumentException().isThrownBy(() -> store.range(KeyRange.all(), -1));
    }

    @Test
    void itemsCarryTheirMetadataAndExpiredOnesNeitherShowNorCount() {
        store.put(bytes("a"), bytes("1"), Duration.ofHours(1));
        store.put(bytes("b"), bytes("2"), Duration.ofMillis(1));
        Eventually.holds("b expires", () -> !store.contains(bytes("b")));

        Item stored = store.getItem(bytes("a"));
        assertThat(store.range(KeyRange.all(), 5)).singleElement().satisfies(item -> {
            assertThat(item.version()).isEqualTo(stored.version());
            assertThat(item.expiresAt()).isEqualTo(stored.expiresAt());
        });
        assertThat(store.count(KeyRange.all())).isEqualTo(1);
        assertThat(store.rangeKeys(KeyRange.all(), 5)).containsExactly(bytes("a"));
    }

    @Test
    void mapsAreListedAndDeletedWithoutTheirNeighbours() {
        Batch batch = store.batch();
        for (String start : List.of("a:", "a-b:", "b", "b:", "c:d:", ":", "é:")) {
            IntStream.range(0, 1500).forEach(i -> batch.put(bytes(start + i), bytes("")));
        }
        batch.put(new byte[] {(byte) 0xFF, ':'}, bytes("")).commit();

        assertThat(store.mapNames()).containsExactly("a", "a-b", "b", "c", "é");
        assertThat(store.deleteRange(KeyRange.startingWith(bytes("b:")))).isEqualTo(1500);
        assertThat(store.mapNames()).containsExactly("a", "a-b", "c", "é");
        assertThat(store.size()).isEqualTo(6 * 1500 + 1);
    }

    @Test
    void aLargeStoresFirstOrderedCallMayBeAWrite() {
        StoreMap<Long, Long> plain = store.map("n", OrderedCodecs.longs(), Codecs.longs());
        plain.putAll(LongStream.range(0, 20_000).boxed().collect(Collectors.toMap(n -> n, n -> -n)));

        assertThat(store.sortedMap("n", OrderedCodecs.longs(), Codecs.longs()).pollLastEntry())
                .isEqualTo(Map.entry(19_999L, -19_999L));
        assertThat(plain).hasSize(19_999);
    }

    private static List<String> valuesOf(List<Item> items) {
        return items.stream().map(item -> text(item.value())).toList();
    }

    private static byte[] randomKey(Random random) {
        byte[] key = new byte[random.nextInt(6)];
        for (int i = 0; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }
}
