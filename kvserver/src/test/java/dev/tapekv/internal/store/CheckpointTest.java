package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Indexes of many pages. {@link PowerCutTest} has the crashes, with small ones. */
class CheckpointTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int[] SPACES = {0, 3};

    private record Value(String text, long expiresAtMillis) {}

    @TempDir
    Path root;

    private final Map<Integer, TreeMap<String, Value>> model = Map.of(0, new TreeMap<>(), 3, new TreeMap<>());
    private long nowMillis = 1_000_000;
    private long replayedBytes;
    private int copies;

    private Path folder() {
        return root.resolve("store");
    }

    private Path file() {
        return folder().resolve(CheckpointFiles.NAME);
    }

    private StoreOptions options() {
        replayedBytes = 0;
        return Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis).onProgress((done, total) -> replayedBytes = total);
    }

    private Store openAfterKill() throws IOException {
        return Store.open(Stores.copyOf(folder(), root.resolve("killed" + copies++)), options());
    }

    private void put(WriteAccess access, int space, int number, long expiresAtMillis) {
        String key = "key:" + Integer.toHexString(number * 0x9E37_79B9) + ":" + number;
        Value value = new Value(Long.toString(access.lastVersion() & 0xFFFFF), expiresAtMillis);
        access.put(Slice.of(key).inSpace(space), Slice.of(value.text), expiresAtMillis, null);
        model.get(space).put(key, value);
    }

    private void fill(Store store, int space, int from, int to, long expiresAtMillis) {
        try (WriteAccess access = store.write()) {
            for (int number = from; number < to; number++) {
                put(access, space, number, expiresAtMillis);
            }
        }
    }

    private void change(Store store, Random random, int writes, int keys) {
        for (int i = 0; i < writes; i++) {
            int space = SPACES[random.nextInt(SPACES.length)];
            try (WriteAccess access = store.write()) {
                String victim = model.get(space).ceilingKey("key:" + Integer.toHexString(random.nextInt()));
                if (random.nextInt(4) == 0 && victim != null) {
                    access.delete(Slice.of(victim).inSpace(space));
                    model.get(space).remove(victim);
                } else if (random.nextInt(20) == 0) {
                    access.begin();
                    access.put(Slice.of("rolled back").inSpace(space), Slice.of("x"));
                    access.rollback();
                } else {
                    put(
                            access,
                            space,
                            random.nextInt(keys),
                            random.nextInt(8) == 0 ? nowMillis + random.nextInt(50) + 1 : 0);
                }
            }
        }
        nowMillis += 10;
    }

    private void check(Store store) {
        for (int space : SPACES) {
            List<String> expected = new ArrayList<>();
            model.get(space).forEach((key, value) -> {
                if (value.expiresAtMillis == 0 || value.expiresAtMillis > nowMillis) {
                    expected.add(key + "=" + value.text);
                }
            });
            List<String> found = new ArrayList<>();
            try (ReadAccess access = store.read()) {
                Slice from = new Slice().inSpace(space);
                access.entries(from, null, false, 32, new Entry(), at -> found.add(at.key() + "=" + at.value()));
                assertThat(access.count(from, null)).isEqualTo(expected.size());
            }
            assertThat(Arrays.mismatch(found.toArray(), expected.toArray()))
                    .as("first difference")
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void writesCleaningAndClearsMayGoOnDuringAndAfterIt(long seed) throws IOException {
        Random random = new Random(seed);
        try (Store store = Store.open(folder(), options().hashSeed(seed))) {
            fill(store, 0, 0, 12_000, 0);
            fill(store, 3, 0, 6_000, 0);
            check(store);
            int[] steps = {0};
            assertThat(store.checkpoint(() -> {
                        change(store, random, 1500, 40_000);
                        if (++steps[0] % 3 == 0) {
                            store.runMaintenance();
                        }
                        if (steps[0] == 3 * seed - 1) {
                            try (WriteAccess access = store.write()) {
                                access.clear(3);
                            }
                            model.get(3).clear();
                        }
                    }))
                    .isTrue();
            assertThat(steps[0]).isGreaterThan(5);
            for (int round = 0; round < 3; round++) {
                try (Store restarted = openAfterKill()) {
                    if (round == 0) {
                        // An open deletes a checkpoint that it cannot use.
                        assertThat(root.resolve("killed0").resolve(CheckpointFiles.NAME))
                                .exists();
                    }
                    check(restarted);
                    restarted.runMaintenance();
                    store.runMaintenance();
                    assertThat(restarted.stats().liveBytes())
                            .isEqualTo(store.stats().liveBytes());
                    assertThat(restarted.stats().expiringKeys())
                            .isEqualTo(store.stats().expiringKeys());
                }
                change(store, random, 10_000, 12_000);
                store.runMaintenance();
            }
            assertThat(store.stats().compactedSegments()).isPositive();
        }
    }

    @Test
    void aLargeOneIsMappedAndThenLeftBehind() throws IOException {
        try (Store store = Store.open(folder(), options().segmentBytes(4 << 20))) {
            fill(store, 0, 0, 330_000, 0);
            try (ReadAccess access = store.read()) {
                access.count(new Slice(), null);
            }
        }
        Random random = new Random(4);
        try (Store store = Store.open(folder(), options())) {
            assertThat(replayedBytes).isLessThanOrEqualTo(4 << 20);
            assertThat(store.stats().indexBytes()).isGreaterThanOrEqualTo(4 << 20);
            assertThat(store.stats().treeBytes()).isGreaterThan(8 << 20);
            change(store, random, 5000, 400_000);
            assertThat(store.checkpoint(() -> change(store, random, 500, 400_000)))
                    .isTrue();
            Path maps = Path.of("/proc/self/maps");
            assertThat(Files.exists(maps) ? Files.readString(maps) : "").doesNotContain(file().toString());
            try (Store restarted = openAfterKill()) {
                assertThat(restarted.stats().treeBytes()).isGreaterThan(8 << 20);
                check(restarted);
            }
        }
    }

    @Test
    void theTreeOutlivesTheCleaningOfExpiredKeys() throws IOException {
        try (Store store = Store.open(folder(), options())) {
            fill(store, 0, 0, 8000, nowMillis + 5);
            fill(store, 0, 8000, 24_000, 0);
            check(store);
            assertThat(store.checkpoint(() -> {})).isTrue();
            nowMillis += 10;
            store.runMaintenance();
            assertThat(store.stats().compactedSegments()).isPositive();
            try (Store restarted = openAfterKill()) {
                assertThat(restarted.stats().treeBytes()).isPositive();
                check(restarted);
            }
        }
    }

    @Test
    void damageAnywhereOnlyCostsTime() throws IOException {
        try (Store store = Store.open(folder(), options())) {
            fill(store, 0, 0, 7000, 0);
            fill(store, 3, 0, 10, 0);
            check(store);
        }
        long size = Files.size(file());
        for (long offset : new long[] {0, 70_000, 131_075, size - 1000, size - 30, size - 18, size - 1, -1}) {
            Path copy = Stores.copyOf(folder(), root.resolve("at" + offset));
            Path damaged = copy.resolve(CheckpointFiles.NAME);
            if (offset < 0) {
                Files.write(damaged, Arrays.copyOf(Files.readAllBytes(damaged), (int) size / 2));
            } else {
                Stores.flipBit(damaged, offset, 2);
            }
            assertThat(StoreChecker.verify(copy, DamageListener.IGNORED).isSound())
                    .as("at %d", offset)
                    .isFalse();
            try (Store store = Store.open(copy, options())) {
                assertThat(replayedBytes).isGreaterThanOrEqualTo(store.stats().liveBytes());
                assertThat(damaged).doesNotExist();
                check(store);
            }
        }
    }

    @Test
    void oneOfALogThatHasGoneAnotherWayIsIgnored() throws IOException {
        Path other;
        try (Store store = Store.open(folder(), options())) {
            fill(store, 0, 0, 100, 0);
            other = Stores.copyOf(folder(), root.resolve("other"));
            fill(store, 0, 100, 200, 0);
        }
        try (Store store = Store.open(other, options())) {
            for (int i = 0; i < 300; i++) {
                Stores.put(store, "other" + i, "v");
            }
        }
        Files.copy(file(), other.resolve(CheckpointFiles.NAME), StandardCopyOption.REPLACE_EXISTING);
        try (Store store = Store.open(other, options())) {
            assertThat(Stores.contentsOf(store)).hasSize(400).containsKey("other0");
        }
    }

    @Test
    void itCountsAgainstTheLimitAndGivesWayToPuts() throws IOException {
        try (Store store = Store.open(folder(), options().maxDiskBytes(2 << 20))) {
            fill(store, 0, 0, 10_000, 0);
            long before = store.stats().diskBytes();
            assertThat(store.checkpoint(() -> {})).isTrue();
            assertThat(store.stats().diskBytes() - before).isEqualTo(Files.size(file()));
            assertThatThrownBy(() -> fill(store, 0, 10_000, 100_000, 0)).isInstanceOf(DiskFullException.class);
            assertThat(file()).doesNotExist();
            assertThat(store.checkpoint(() -> {})).isFalse();
            check(store);
        }
    }

    @Test
    @Tag("waits")
    void aStoreTakesOneByItselfOnceWritesAreLight() throws IOException {
        try (Store store = Store.open(folder(), options().backgroundThreads(true))) {
            fill(store, 0, 0, 10_000, 0);
            Eventually.holds("there is a checkpoint", () -> Files.exists(file()));
            try (Store restarted = openAfterKill()) {
                assertThat(replayedBytes).isLessThanOrEqualTo(SEGMENT_BYTES);
                check(restarted);
            }
        }
    }
}
