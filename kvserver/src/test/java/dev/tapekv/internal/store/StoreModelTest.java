package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store on real files, against a {@link HashMap}. */
class StoreModelTest {
    @TempDir
    Path folder;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void agreesWithAMapAcrossCompactionAndReopens(long seed) throws IOException {
        System.out.println("StoreModelTest seed " + seed);
        Random random = new Random(seed);
        AtomicLong time = new AtomicLong(1_000_000);
        StoreOptions options = Stores.manual(16 << 10).clock(time::get);
        RandomWrites writes = new RandomWrites(random, 300, 150_000);
        Map<String, Stored> model = new HashMap<>();
        long compacted = 0;
        for (int life = 0; life < 6; life++) {
            try (Store store = Store.open(folder, options)) {
                assertThat(RandomWrites.stateOf(store)).isEqualTo(RandomWrites.aliveAt(time.get(), model));
                for (int i = 0; i < 800; i++) {
                    time.addAndGet(random.nextInt(3));
                    try (WriteAccess access = store.write()) {
                        writes.write(access, model);
                    }
                    for (int puts = random.nextInt(10) == 0 ? random.nextInt(70) : 0; puts > 0; puts--) {
                        writes.put(store, model);
                    }
                    if (random.nextInt(400) == 0) {
                        store.runMaintenance();
                    }
                }
                compacted += store.stats().compactedSegments();
            }
            if (life % 2 == 1) {
                Files.delete(folder.resolve(CheckpointFiles.NAME));
            }
        }
        assertThat(compacted).isPositive();
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void aScanMissesNothingWhileTheIndexGrowsShrinksAndIsRebuilt(long seed) throws IOException {
        System.out.println("StoreModelTest seed " + seed);
        Random random = new Random(seed);
        Map<String, String> model = new HashMap<>();
        List<String> seen = new ArrayList<>();
        Store store = Store.open(folder, Stores.manual(1 << 20).hashSeed(seed));
        for (int i = 0; i < 20_000; i++) {
            model.put("stays" + i, "v" + i);
            Stores.put(store, "stays" + i, "v" + i);
        }
        Set<String> presentThroughout = Set.copyOf(model.keySet());
        long firstIndexBytes = store.stats().indexBytes();
        long largestIndexBytes = 0;
        long cursor = 0;
        int pages = 0;
        do {
            try (ReadAccess access = store.read()) {
                cursor = access.scan(
                        cursor, 700, new Entry(), entry -> seen.add(entry.key().toString()));
            }
            for (int i = 0; i < 5_000 && pages < 40; i++) {
                String key = "passes" + random.nextInt(120_000);
                model.put(key, "p" + pages);
                Stores.put(store, key, "p" + pages);
            }
            largestIndexBytes = Math.max(largestIndexBytes, store.stats().indexBytes());
            if (++pages == 20 || pages == 45) {
                if (pages == 45) {
                    for (String key : Set.copyOf(model.keySet())) {
                        if (key.startsWith("passes")) {
                            assertThat(Stores.get(store, key)).isEqualTo(model.remove(key));
                            Stores.delete(store, key);
                        }
                    }
                    store.runMaintenance();
                }
                store.close();
                if (pages == 45) {
                    Files.delete(folder.resolve(CheckpointFiles.NAME));
                }
                store = Store.open(folder, Stores.manual(1 << 20));
            }
        } while (cursor != 0);

        assertThat(pages).isGreaterThan(45);
        assertThat(largestIndexBytes)
                .isGreaterThan(4 * firstIndexBytes)
                .isGreaterThan(store.stats().indexBytes());
        Set<String> distinct = new HashSet<>(seen);
        assertThat(distinct.containsAll(presentThroughout)).isTrue();
        assertThat(seen.size()).as("keys shown, repeats included").isEqualTo(distinct.size());
        Map<String, String> found = new HashMap<>();
        Stores.contentsOf(store).forEach((key, stored) -> found.put(key, stored.value()));
        assertThat(found.equals(model)).isTrue();
        store.close();
    }
}
