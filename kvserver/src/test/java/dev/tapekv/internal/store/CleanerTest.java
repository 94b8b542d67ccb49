package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentTable;
import dev.tapekv.internal.store.log.SegmentTable.Row;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cleaning segments in the middle of the log costs little, and a replay of what is left finds the same keys. */
class CleanerTest {
    private static final int SEGMENT_BYTES = 4096;
    private static final String VALUE = "v".repeat(100);
    private static final int RECORD_BYTES = 128;

    private final SimulatedDisk disk = MemoryFiles.emptyDisk();
    private long nowMillis = 1000;
    private final StoreOptions options = Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis);

    private static void times(int count, IntConsumer action) {
        for (int i = 0; i < count; i++) {
            action.accept(i);
        }
    }

    private static void load(Store store, int keys) {
        times(keys, i -> put(store, "cold" + i, VALUE));
    }

    /** Leaves several segments of nothing but garbage, and cleans. */
    private static void churn(Store store) {
        times(300, i -> put(store, "churn", VALUE));
        store.runMaintenance();
    }

    /** The manifest and the segments, so that whoever opens them must replay. */
    private SimulatedDisk logAlone() throws IOException {
        Map<String, byte[]> files = MemoryFiles.of(disk);
        files.keySet().removeIf(name -> !name.equals(ManifestFile.NAME) && !Segment.isSegmentName(name));
        return MemoryFiles.diskWith(files);
    }

    private void assertReplayAndRepairAgree(Store store) throws IOException {
        store.force();
        Map<String, Stored> expected = RandomWrites.stateOf(store);
        try (Store replayed = Store.open(logAlone(), options)) {
            assertThat(RandomWrites.stateOf(replayed)).isEqualTo(expected);
        }
        SimulatedDisk repaired = MemoryFiles.emptyDisk();
        assertThat(StoreChecker.repair(logAlone(), repaired, DamageListener.IGNORED, () -> nowMillis)
                        .damages())
                .isZero();
        expected.remove(RandomWrites.REPLICA_KEY);
        try (Store saved = Store.open(repaired, options)) {
            assertThat(RandomWrites.stateOf(saved)).isEqualTo(expected);
        }
    }

    @Test
    void hotKeysDoNotMoveColdOnes() {
        Store store = Store.open(disk, options);
        load(store, 2000);
        long[] peakBytes = {0};
        times(20_000, i -> {
            put(store, "hot" + i % 10, VALUE);
            peakBytes[0] = Math.max(peakBytes[0], store.stats().deadBytes());
        });
        assertThat(store.stats().compactedBytes()).isLessThan(20_000 * RECORD_BYTES / 100);
        assertThat(peakBytes[0]).isLessThan(store.stats().liveBytes() / 3);
    }

    @Test
    void whatIsGoneStaysGoneWhileItsOldPutRemains() throws IOException {
        Store store = Store.open(disk, options);
        try (WriteAccess access = store.write()) {
            access.put(Slice.of("k0").inSpace(1), Slice.of("cleared"));
        }
        load(store, 500);
        churn(store);
        Stores.delete(store, "cold0");
        try (WriteAccess access = store.write()) {
            access.put(Slice.of("cold1"), Slice.of("brief"), nowMillis + 1, null);
            access.clear(1);
        }
        nowMillis += 10;
        churn(store);
        churn(store);

        assertThat(disk.list()).contains(Segment.name(0));
        assertThat(RandomWrites.stateOf(store)).hasSize(499);
        assertReplayAndRepairAgree(store);
    }

    @Test
    void tombstonesDoNotPileUpBehindAColdSegment() throws IOException {
        Store store = Store.open(disk, options);
        load(store, 200);
        times(20_000, i -> {
            put(store, "job" + i, "");
            Stores.delete(store, i % 1000 == 0 ? "cold" + i / 100 : "job" + i);
        });
        store.runMaintenance();
        assertThat(store.stats().deadBytes()).isLessThan(store.stats().liveBytes() / 4 + 2 * SEGMENT_BYTES);
        assertReplayAndRepairAgree(store);
    }

    @ParameterizedTest(name = "committed: {0}")
    @ValueSource(booleans = {true, false})
    void aGroupKeepsItsOutcomeWhenItsEndIsCleanedAway(boolean committed) throws IOException {
        Store store = Store.open(disk, options);
        load(store, 3000);
        try (WriteAccess access = store.write()) {
            access.begin();
            access.put(Slice.of("outer"), Slice.of("x"));
            access.begin();
            access.put(Slice.of("inner"), Slice.of("x"));
            access.rollback();
            times(200, i -> access.put(Slice.of(i < 50 ? "kept" + i : "churn"), Slice.of(VALUE)));
            if (committed) {
                access.commit();
            }
        }
        churn(store);

        assertThat(ManifestFile.read(disk).table().rows())
                .anyMatch(row -> row.groupEnd() != null && row.groupEnd().committed() == committed);
        assertThat(get(store, "outer")).isEqualTo(committed ? "x" : null);
        assertReplayAndRepairAgree(store);
    }

    @Test
    void smallSurvivorsAreMerged() {
        Store store = Store.open(disk, options);
        times(150, i -> {
            put(store, "cold" + i, "");
            times(70, j -> put(store, "hot", VALUE));
            store.runMaintenance();
        });
        assertThat(store.stats().segments()).isLessThan(25);
    }

    @Test
    void aDamagedTombstoneRevivesNothing(@TempDir Path temp) throws IOException {
        Path folder = temp.resolve("store");
        try (Store store = Store.open(folder, options)) {
            load(store, 300);
            times(40, i -> put(store, "churn", VALUE));
            Stores.delete(store, "cold0");
            store.force();
            long end = ManifestFile.read(new LocalDisk(folder)).forced();
            long start = end & -Segment.GRANULE_BYTES;
            Stores.flipBit(folder.resolve(Segment.name(start)), end - start - 32 + RecordLayout.HEADER_BYTES, 0);
            times(10, i -> {
                times(300, j -> put(store, "cold" + (100 + j % 200), VALUE));
                store.runMaintenance();
            });
            times(200, i -> Stores.delete(store, "cold" + (100 + i)));
            store.runMaintenance();
            try (Store replayed = Store.open(Stores.copyOf(folder, temp.resolve("copy")), options)) {
                assertThat(Stores.contentsOf(replayed)).hasSize(100).doesNotContainKey("cold0");
            }
        }
    }

    @Test
    void historyIsLeftAloneAndItsBoundIsSaved() throws IOException {
        Store store = Store.open(disk, options.historyBytes(10 * SEGMENT_BYTES));
        long[] versions = new long[2000];
        times(versions.length, i -> versions[i] = put(store, "churn", VALUE));
        store.runMaintenance();

        int kept = 10 * SEGMENT_BYTES / RECORD_BYTES;
        assertThat(ManifestFile.read(disk).table().historyVersion())
                .isBetween(versions[versions.length - kept - 40], versions[versions.length - kept]);
    }

    @Test
    void aManifestOfManyBlocksStillHasTwoSlots() throws IOException {
        List<Row> rows = LongStream.range(0, 500)
                .mapToObj(i -> Row.written(i * Segment.GRANULE_BYTES))
                .toList();
        SegmentTable table = new SegmentTable(0, Segment.FIRST_SURVIVOR_START, rows);
        Manifest first = Manifest.ofNewStore(null);
        Manifest large = first.at(table, table.last().start(), 0, 0);
        ManifestFile.create(disk, first);
        ManifestFile.write(disk, large, large.again());
        for (int slot = 0; slot < 2; slot++) {
            Map<String, byte[]> files = MemoryFiles.of(disk);
            files.get(ManifestFile.NAME)[(2 + slot) * ManifestFile.SLOT_STRIDE] ^= 1;
            assertThat(ManifestFile.read(MemoryFiles.diskWith(files))).isEqualTo(slot == 0 ? large : large.again());
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void writesInTheMiddleOfPassesAreKept(long seed) throws IOException {
        Random random = new Random(seed);
        RandomWrites writes = new RandomWrites(random, 300, 3000).withParts();
        Map<String, Stored> model = new HashMap<>();
        Store store = Store.open(disk, options);
        boolean sawSurvivor = false;
        for (int i = 1; i <= 4000; i++) {
            nowMillis += random.nextInt(2);
            try (WriteAccess access = store.write()) {
                writes.write(access, model);
            }
            store.stepCleaner();
            if (i % 400 == 0) {
                assertThat(RandomWrites.stateOf(store)).isEqualTo(RandomWrites.aliveAt(nowMillis, model));
                assertReplayAndRepairAgree(store);
                List<Row> rows = ManifestFile.read(disk).table().rows();
                sawSurvivor |= rows.stream().anyMatch(row -> Segment.isSurvivorAt(row.start()));
            }
        }
        assertThat(sawSurvivor).isTrue();
    }
}
