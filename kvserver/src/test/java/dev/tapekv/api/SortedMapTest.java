package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.testing.ConcurrentNavigableMapTestSuiteBuilder;
import com.google.common.collect.testing.TestStringSortedMapGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.internal.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import junit.framework.TestSuite;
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
@Timeout(600)
class SortedMapTest {
    /** All of the suite runs in .ci/checks/sorted-map.sh. */
    private static final int SUITE_STRIDE = Integer.getInteger("suite.stride", 23);

    record OrderKey(String customer, Instant placed, long id) {}

    @Parameter
    Stores.Kind kind;

    @AutoClose
    private Stores stores;

    private KeyValueStore store;
    private SortedStoreMap<Long, String> ticks;

    @BeforeEach
    void open(@TempDir Path folder) {
        stores = kind.open(folder);
        store = stores.store();
        ticks = store.sortedMap("ticks", OrderedCodecs.longs(), Codecs.string());
    }

    @Test
    void passesGuavasSuiteAndLeavesItsNeighboursAlone() {
        List<byte[]> neighbours = List.of(bytes("m"), bytes("m9"), bytes("m;"));
        neighbours.forEach(key -> store.put(key, key));
        SortedStoreMap<String, String> map = store.sortedMap("m", OrderedCodecs.string(), Codecs.string());
        TestSuite suite = ConcurrentNavigableMapTestSuiteBuilder.using(new TestStringSortedMapGenerator() {
                    @Override
                    protected SortedMap<String, String> create(Map.Entry<String, String>[] entries) {
                        return GuavaSuites.refill(map, entries);
                    }
                })
                .named("SortedStoreMap")
                .withFeatures(
                        MapFeature.GENERAL_PURPOSE,
                        CollectionFeature.SUPPORTS_ITERATOR_REMOVE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionSize.ANY)
                .createTestSuite();

        int passed = GuavaSuites.assertPasses(suite, SUITE_STRIDE);

        System.out.println(kind + ": " + passed + " of " + suite.countTestCases() + " tests of the suite passed");
        assertThat(passed).isGreaterThan(30_000 / SUITE_STRIDE);
        map.clear();
        assertThat(store.keys(new byte[0])).containsExactlyElementsOf(neighbours);
    }

    @Test
    void startingWithTakesWholeComponents() {
        SortedStoreMap<OrderKey, Long> orders =
                store.sortedMap("orders", OrderedCodecs.record(OrderKey.class), Codecs.longs());
        long id = 0;
        for (long second : new long[] {-5, 0, 7}) {
            for (String customer : List.of("c4", "c42", "c420")) {
                orders.set(new OrderKey(customer, Instant.ofEpochSecond(second), id), id++);
            }
        }

        assertThat(orders.startingWith("c42").descendingMap().values()).containsExactly(7L, 4L, 1L);
        assertThat(orders.descendingMap().startingWith("c42").values()).containsExactly(7L, 4L, 1L);
        assertThat(orders.startingWith("c42", Instant.EPOCH).values()).containsExactly(4L);
        assertThat(orders.startingWith("c42").tailMap(new OrderKey("c42", Instant.EPOCH, 0)))
                .hasSize(2);
        assertThat(orders.startingWith("c42").startingWith("c4")).isEmpty();
        orders.startingWith("c4").clear();
        assertThat(orders).hasSize(6);
    }

    @Test
    void aViewNeitherShowsNorChangesWhatIsOutsideIt() {
        ticks.putAll(Map.of(-9L, "low", 0L, "zero", 9L, "high"));
        SortedStoreMap<Long, String> view = ticks.subMap(-9L, false, 9L, false);

        assertThat(ticks.floorEntry(-5L)).isEqualTo(entry(-9L, "low"));
        assertThat(view.floorEntry(-5L)).isNull();
        assertThat(view.ceilingKey(-100L)).isZero();
        assertThat(view.getAll(List.of(9L, 0L))).containsOnlyKeys(0L);
        assertThat(view.getAsync(9L).join()).isNull();
        assertThat(view.getVersioned(9L)).isNull();
        assertThat(view.remove(9L)).isNull();
        assertThat(view.remove(9L, "high")).isFalse();
        assertThat(view.delete(9L)).isFalse();
        assertThat(view.expire(9L, Duration.ofNanos(1))).isFalse();
        assertThat(view.computeIfPresent(9L, (key, value) -> null)).isNull();
        assertThatIllegalArgumentException().isThrownBy(() -> view.set(9L, "x"));
        assertThatIllegalArgumentException().isThrownBy(() -> view.merge(9L, "x", String::concat));
        assertThatIllegalArgumentException().isThrownBy(() -> view.headMap(9L, true));
        assertThatIllegalArgumentException().isThrownBy(() -> view.tailMap(-10L, false));
        assertThat(view.subMap(-9L, false, 9L, false)).isEqualTo(view);
        assertThat(ticks).containsExactly(entry(-9L, "low"), entry(0L, "zero"), entry(9L, "high"));
    }

    @Test
    void eachEntryGoesToOneConsumerInOrder() {
        List<Long> all = LongStream.range(-1000, 1000).boxed().toList();
        ticks.putAll(all.stream().collect(Collectors.toMap(n -> n, n -> "job " + n)));

        List<List<Long>> taken = Threads.run(4, consumer -> {
            List<Long> keys = new ArrayList<>();
            Supplier<Map.Entry<Long, String>> poll = consumer == 0 ? ticks::pollLastEntry : ticks::pollFirstEntry;
            for (var job = poll.get(); job != null; job = poll.get()) {
                assertThat(job.getValue()).isEqualTo("job " + job.getKey());
                keys.add(job.getKey());
            }
            return keys;
        });

        assertThat(taken.get(0)).isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(taken.subList(1, 4)).allSatisfy(keys -> assertThat(keys).isSorted());
        assertThat(taken.stream().flatMap(List::stream).sorted()).isEqualTo(all);
        assertThat(store.size()).isZero();
    }
}
