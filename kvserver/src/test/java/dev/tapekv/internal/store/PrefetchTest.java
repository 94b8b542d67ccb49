package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A prefetch leaves each key a guess at its slot, which may be stale by the time that it is used. */
class PrefetchTest {
    @TempDir
    Path folder;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void changesAfterAPrefetchNeverMisleadALookup(long seed) {
        System.out.println("PrefetchTest seed " + seed);
        Random random = new Random(seed);
        Map<String, String> model = new HashMap<>();
        List<Slice> keys =
                Stream.generate(Slice::new).limit(PrefetchKeys.CAPACITY).toList();
        PrefetchKeys prefetch = new PrefetchKeys();
        Entry entry = new Entry();
        try (Store store = Store.open(folder, Stores.manual(64 << 10).hashSeed(seed))) {
            for (int batch = 1; batch <= 3000; batch++) {
                try (WriteAccess access = store.write()) {
                    keys.forEach(key -> prefetch.add(key.wrap(anyKey(random).toBytes())));
                    access.prefetch(prefetch);
                    if (batch % 1400 == 0) {
                        access.clear();
                        model.clear();
                    }
                    for (Slice key : keys) {
                        if (random.nextInt(8) == 0) {
                            key.wrap(anyKey(random).toBytes());
                        }
                        String name = key.toString();
                        switch (random.nextInt(5)) {
                            case 0 -> assertThat(access.delete(key)).isEqualTo(model.remove(name) != null);
                            case 1, 2 ->
                                assertThat(
                                                access.get(key, entry)
                                                        ? entry.value().toString()
                                                        : null)
                                        .isEqualTo(model.get(name));
                            default -> {
                                model.put(name, name + batch);
                                access.put(key, Slice.of(name + batch));
                            }
                        }
                    }
                    assertThat(access.size()).isEqualTo(model.size());
                }
            }
        }
    }

    @Test
    void aGuessNeverStandsForAKeyThatDiffersInOneByte() {
        Slice key = new Slice();
        PrefetchKeys prefetch = new PrefetchKeys();
        Entry entry = new Entry();
        try (Store store = Store.open(folder, Stores.manual(64 << 10));
                WriteAccess access = store.write()) {
            for (int length = 1; length <= 40; length++) {
                access.put(Slice.of(new byte[length]), Slice.of("value"));
                for (int at = 0; at < 2 * length; at++) {
                    byte[] bytes = new byte[length];
                    prefetch.add(key.wrap(bytes));
                    prefetch.add(Slice.of("a batch of one is not prefetched"));
                    access.prefetch(prefetch);
                    bytes[at / 2] = 1;
                    assertThat(at % 2 == 0 ? access.get(key, entry) : access.contains(key))
                            .as("byte %d of %d", at / 2, length)
                            .isFalse();
                }
            }
        }
    }

    /** From 1 to 20 bytes, alike but for a few in the middle or at the end. */
    private static Slice anyKey(Random random) {
        return Slice.of("-".repeat(random.nextInt(10)) + random.nextInt(200) + "-".repeat(random.nextInt(9)));
    }
}
