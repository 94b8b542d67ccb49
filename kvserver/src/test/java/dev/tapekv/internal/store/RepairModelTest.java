package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the writes and the damage, each key comes through a repair unchanged, or the report owns up to it. */
class RepairModelTest {
    private static final int TRIALS = 100;

    private Random random;
    private long nowMillis = 1_000_000;
    private Map<String, Stored> model = new HashMap<>();
    private final SimulatedDisk original = MemoryFiles.emptyDisk();

    private RecordedDamage found;
    private CheckResult result;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void everyFlippedBitIsFoundAndItsKeyNamed(long seed) throws IOException {
        write(seed);
        for (int trial = 0; trial < TRIALS; trial++) {
            Map<String, byte[]> files = files();
            String name = anySegment(files);
            byte[] segment = files.get(name);
            // A segment ends in a seal's padding, or in the room for one.
            int offset = random.nextInt(segment.length - RecordLayout.EMPTY_RECORD_BYTES);
            segment[offset] = (byte) (segment[offset] ^ (1 << random.nextInt(Byte.SIZE)));

            checkAccountedFor(repair(files), "trial " + trial);

            assertThat(found.places)
                    .as("trial %d", trial)
                    .singleElement()
                    .asString()
                    .startsWith(name);
            assertThat(result.unnamedLostKeys()).as("trial %d", trial).isZero();
            if (!result.moreMayBeLost()) {
                assertThat(found.harmed).as("trial %d", trial).hasSizeLessThan(2);
            }
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {5, 6, 7, 8})
    void widerDamageIsOwnedUpTo(long seed) throws IOException {
        write(seed);
        for (int trial = 0; trial < TRIALS; trial++) {
            Map<String, byte[]> files = files();
            for (int faults = 1 + random.nextInt(3); faults > 0; faults--) {
                spoil(files, anySegment(files));
            }
            checkAccountedFor(repair(files), "trial " + trial);
        }
    }

    private void write(long seed) throws IOException {
        random = new Random(seed);
        RandomWrites writes = new RandomWrites(random, 60, 3000);
        try (Store store = Store.open(original, options())) {
            for (int i = 0; i < 400; i++) {
                nowMillis += random.nextInt(3);
                try (WriteAccess access = store.write()) {
                    writes.write(access, model);
                }
            }
        }
        model = RandomWrites.aliveAt(nowMillis, model);
        model.remove(RandomWrites.REPLICA_KEY);
        assertThat(repair(MemoryFiles.of(original))).isEqualTo(model);
        assertThat(found.places).isEmpty();
    }

    private StoreOptions options() {
        return Stores.manual(8192).clock(() -> nowMillis).hashSeed(1);
    }

    private Map<String, byte[]> files() {
        Map<String, byte[]> files = MemoryFiles.of(original);
        if (random.nextBoolean()) {
            files.remove(CheckpointFiles.NAME);
        }
        return files;
    }

    private String anySegment(Map<String, byte[]> files) {
        List<String> names =
                files.keySet().stream().filter(Segment::isSegmentName).toList();
        return names.get(random.nextInt(names.size()));
    }

    private void spoil(Map<String, byte[]> files, String name) {
        byte[] segment = files.get(name);
        int from = random.nextInt(segment.length + 1);
        byte[] patch = new byte[Math.min(segment.length - from, 1 + random.nextInt(random.nextBoolean() ? 4 : 600))];
        int how = random.nextInt(10);
        if (how == 0) {
            files.remove(name);
        } else if (how == 1) {
            files.put(name, Arrays.copyOf(segment, from));
        } else {
            if (how < 6) {
                random.nextBytes(patch);
            }
            System.arraycopy(patch, 0, segment, from, patch.length);
        }
    }

    private Map<String, Stored> repair(Map<String, byte[]> files) throws IOException {
        Disk repaired = MemoryFiles.emptyDisk();
        found = new RecordedDamage();
        result = StoreChecker.repair(MemoryFiles.diskWith(files), repaired, found, () -> nowMillis);
        try (Store store = Store.open(repaired, options())) {
            return Stores.contentsOf(store);
        }
    }

    private void checkAccountedFor(Map<String, Stored> saved, String trial) {
        assertThat(saved).as(trial).hasSize((int) result.keys());
        Set<String> keys = new TreeSet<>(model.keySet());
        keys.addAll(saved.keySet());
        int unnamedLosses = 0;
        for (String key : keys) {
            if (!saved.containsKey(key)) {
                unnamedLosses += found.harmed.get(key) == DamageListener.Harm.LOST ? 0 : 1;
            } else if (!saved.get(key).equals(model.get(key))) {
                assertThat(found.harmed.get(key))
                        .as("%s, key %s", trial, key)
                        .isIn(DamageListener.Harm.STALE, DamageListener.Harm.MAY_BE_STALE);
            }
        }
        if (!result.moreMayBeLost()) {
            assertThat(result.unnamedLostKeys()).as(trial).isGreaterThanOrEqualTo(unnamedLosses);
        }
    }
}
