package dev.tapekv.api;

import static dev.tapekv.api.Stores.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.tapekv.Codecs;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodecs;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreMap;
import dev.tapekv.TransactionConflictException;
import dev.tapekv.embedded.EmbeddedStore;
import dev.tapekv.internal.testing.Bank;
import dev.tapekv.internal.testing.Eventually;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Stores.Kind.class)
@Timeout(120)
class TransactionsTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @Parameter
    Stores.Kind kind;

    @AutoClose
    private Stores stores;

    private KeyValueStore store;
    private SortedStoreMap<Long, Long> numbers;
    private StoreMap<String, Long> named;

    @BeforeEach
    void open(@TempDir Path folder) {
        stores = kind.open(folder);
        store = stores.store();
        numbers = store.sortedMap("numbers", OrderedCodecs.longs(), Codecs.longs());
        named = store.map("named", Codecs.string(), Codecs.longs());
        numbers.putAll(Map.of(10L, 1L, 20L, 2L, 30L, 3L));
    }

    @Test
    void writesAreHiddenUntilTheCommit() {
        Long moved = store.transaction(tx -> {
            tx.of(named).put("moved", tx.of(numbers).remove(20L));
            assertThat(named).isEmpty();
            assertThat(numbers).hasSize(3);
            return tx.of(named).get("moved");
        });

        assertThat(moved).isEqualTo(2);
        assertThat(named).containsOnly(entry("moved", 2L));
        assertThat(numbers).containsOnlyKeys(10L, 30L);
    }

    @Test
    void anExceptionChangesNothingAndIsPassedOn() {
        RuntimeException own = new IllegalStateException("no");
        assertThatThrownBy(() -> store.transaction(tx -> {
                    tx.of(named).put("a", 1L);
                    tx.of(numbers).clear();
                    throw own;
                }))
                .isSameAs(own);
        assertThat(store.size()).isEqualTo(3);
    }

    @Test
    void anExceptionAfterAMixOfMomentsIsAConflict() {
        int attempts = attemptsOf(tx -> tx.get(10L), () -> numbers.putAll(Map.of(10L, 0L, 20L, 3L)), tx -> {
            assertThat(tx.get(10L) + tx.get(20L)).isEqualTo(3);
        });
        assertThat(attempts).isEqualTo(2);
    }

    @Test
    void aFunctionThatAMixOfMomentsSendsInCirclesIsStopped() {
        int attempts = attemptsOf(tx -> tx.get(10L), () -> numbers.putAll(Map.of(10L, 0L, 20L, 3L)), tx -> {
            while (tx.get(10L) + tx.get(20L) != 3) {
                Thread.onSpinWait();
            }
        });
        assertThat(attempts).isEqualTo(2);
    }

    @Test
    void onlyAChangeToWhatWasReadIsAConflict() {
        Function<SortedStoreMap<Long, Long>, Object> sum =
                tx -> tx.subMap(10L, 30L).values().stream().reduce(0L, Long::sum);
        assertConflict(true, sum, () -> numbers.set(15L, 0L));
        assertConflict(true, sum, () -> numbers.set(15L, 0L));
        assertConflict(true, sum, () -> numbers.set(16L, numbers.remove(15L)));
        assertConflict(true, sum, () -> numbers.delete(16L));
        assertConflict(false, sum, () -> numbers.set(30L, 0L));
        assertConflict(true, tx -> tx.subMap(11L, 19L).isEmpty(), () -> numbers.set(11L, 0L));
        assertConflict(true, tx -> tx.get(12L), () -> numbers.set(12L, 0L));
        assertConflict(true, SortedStoreMap::size, () -> numbers.set(13L, 0L));
        assertConflict(false, SortedStoreMap::size, () -> numbers.set(13L, 1L));
        assertConflict(true, SortedStoreMap::firstEntry, () -> numbers.set(9L, 0L));
        assertConflict(false, SortedStoreMap::firstEntry, () -> numbers.set(10L, 0L));
        assertConflict(true, SortedStoreMap::lastKey, () -> numbers.set(31L, 0L));
        assertConflict(
                false,
                tx -> {
                    tx.set(20L, 5L);
                    return tx.get(20L);
                },
                () -> numbers.set(20L, 6L));
        assertConflict(true, sum, () -> {
            numbers.expire(13L, Duration.ofMillis(1));
            Eventually.holds("it expires", () -> !numbers.containsKey(13L));
        });
    }

    @Test
    @Tag("waits")
    void aWriterThatAlwaysConflictsGivesUp() {
        AtomicLong attempts = new AtomicLong();
        assertThatExceptionOfType(TransactionConflictException.class)
                .isThrownBy(() -> store.transaction(tx -> {
                    tx.of(named).set("copy", tx.of(numbers).get(10L));
                    return numbers.put(10L, attempts.incrementAndGet());
                }))
                .withMessageContaining("100 attempts");
        assertThat(attempts).hasValue(100);
        assertThat(named).isEmpty();
    }

    @Test
    void aReaderThatAlwaysConflictsGetsOneMoment() {
        numbers.putAll(LongStream.range(100, 400).boxed().collect(Collectors.toMap(n -> n, n -> 0L)));
        named.set("writes", 0L);
        List<Long> seen = store.transaction(tx -> {
            long writes = tx.of(named).get("writes");
            numbers.set(-named.merge("writes", 1L, Long::sum), 1L);
            long sum = tx.of(numbers).values().stream().mapToLong(n -> n).sum();
            return List.of(writes, sum, (long) tx.of(numbers).size());
        });
        assertThat(seen).containsExactly(1L, 6L + 1, 303L + 1);
    }

    @Test
    void aTransactionSeesItsOwnWritesAsATreeMapWould() {
        long seed = Long.getLong("seed", 13);
        Random random = new Random(seed);
        numbers.putAll(LongStream.range(0, 100).boxed().collect(Collectors.toMap(n -> 2 * n, n -> n)));
        NavigableMap<Long, Long> model = new TreeMap<>(numbers);
        for (int round = 0; round < 15; round++) {
            store.transaction(tx -> {
                for (int step = 0; step < 80; step++) {
                    var call = randomCall(random);
                    assertThat(call.apply(tx.of(numbers))).as("seed %d", seed).isEqualTo(call.apply(model));
                }
                return null;
            });
            assertThat(numbers).as("seed %d", seed).containsExactlyEntriesOf(model);
        }
    }

    @Test
    void expiriesAreWrittenAndKept() {
        numbers.expire(10L, HOUR);
        var expiry = numbers.getVersioned(10L).expiresAt();
        store.transaction(tx -> {
            SortedStoreMap<Long, Long> map = tx.of(numbers);
            map.merge(10L, 1L, Long::sum);
            assertThat(map.expire(20L, HOUR)).isTrue();
            assertThat(map.expire(21L, HOUR)).isFalse();
            assertThat(map.putIfAbsent(40L, 4L, HOUR)).isNull();
            return map.merge(40L, 1L, Long::sum);
        });

        assertThat(numbers).containsExactly(entry(10L, 2L), entry(20L, 2L), entry(30L, 3L), entry(40L, 5L));
        assertThat(numbers.getVersioned(10L).expiresAt()).isEqualTo(expiry);
        assertThat(numbers.keySet())
                .filteredOn(key -> numbers.getVersioned(key).expiresAt().isPresent())
                .containsExactly(10L, 20L, 40L);
    }

    @Test
    void anArrayMayBeReusedOnceItIsPut() {
        StoreMap<byte[], byte[]> raw = store.map(Codecs.bytes(), Codecs.bytes());
        byte[] buffer = new byte[1];
        store.transaction(tx -> {
            for (buffer[0] = 'a'; buffer[0] <= 'b'; buffer[0]++) {
                tx.of(raw).put(buffer, buffer);
            }
            return null;
        });
        assertThat(store.getAll(List.of(bytes("a"), bytes("b"))))
                .map(Stores::text)
                .containsExactly("a", "b");
    }

    @Test
    void aTransactionKeepsToItsStoreAndItsFunction(@TempDir Path otherFolder) {
        try (KeyValueStore other = EmbeddedStore.open(otherFolder)) {
            assertThatIllegalArgumentException().isThrownBy(() -> other.transaction(tx -> tx.of(named)));
        }
        StoreMap<String, Long> escaped = store.transaction(tx -> tx.of(named));
        assertThatIllegalStateException().isThrownBy(() -> escaped.set("late", 1L));
    }

    @Test
    void concurrentTransfersNeverShowAWrongTotalOrAPhantom() {
        Bank.assertStaysBalanced(List.of(store, stores.backing()), 200);
    }

    private void assertConflict(
            boolean expected, Function<SortedStoreMap<Long, Long>, Object> read, Runnable meanwhile) {
        assertThat(attemptsOf(read, meanwhile, tx -> tx.set(-1000L, 0L))).isEqualTo(expected ? 2 : 1);
        numbers.delete(-1000L);
    }

    /** Runs a transaction that another writer interrupts once. */
    private int attemptsOf(
            Function<SortedStoreMap<Long, Long>, Object> before,
            Runnable meanwhile,
            Consumer<SortedStoreMap<Long, Long>> after) {
        AtomicInteger attempts = new AtomicInteger();
        return store.transaction(tx -> {
            Object unused = before.apply(tx.of(numbers));
            if (attempts.incrementAndGet() == 1) {
                meanwhile.run();
            }
            after.accept(tx.of(numbers));
            return attempts.get();
        });
    }

    private static Function<NavigableMap<Long, Long>, Object> randomCall(Random random) {
        long key = random.nextInt(200);
        long end = key + random.nextInt(100);
        List<Function<NavigableMap<Long, Long>, Object>> calls = List.of(
                map -> map.put(key, end),
                map -> map.putIfAbsent(key, end),
                map -> map.merge(key, end, Long::sum),
                map -> map.merge(end, key, Long::sum),
                map -> map.replace(key, end),
                map -> map.remove(key),
                map -> map.pollFirstEntry(),
                map -> map.headMap(key, false).pollLastEntry(),
                map -> map.floorEntry(key),
                map -> map.higherKey(key),
                map -> map.subMap(key, end).size(),
                map -> map.subMap(key, end).toString(),
                map -> map.descendingKeySet().toString());
        return calls.get(random.nextInt(calls.size()));
    }
}
