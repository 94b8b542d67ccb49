package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DiskFullException;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.PinnedValue;
import dev.tapekv.internal.store.space.CheckpointFiles;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Space is given back, and running out of it does no harm. */
class SpaceTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final long DISK_BYTES = 2 << 20;
    private static final String VALUE = "v".repeat(100);

    @TempDir
    Path folder;

    /** Returns how many keys fitted. */
    private static int fill(Store store, String value) {
        int count = 0;
        try {
            for (; count < 1_000_000; count++) {
                put(store, "key" + count, value);
            }
        } catch (DiskFullException full) {
            return count;
        }
        throw new AssertionError("the disk never filled");
    }

    @Test
    void writersKeepTheFolderBoundedAndMaintenanceSettlesIt() throws IOException {
        Random random = new Random(1);
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES))) {
            for (int i = 0; i < 150_000; i++) {
                put(store, "key" + random.nextInt(10_000), VALUE);
                if (i > 75_000) {
                    get(store, "key0"); // Reads enter puts in the index, which must not excuse those from compacting.
                }
                assertThat(store.stats().deadBytes()).isLessThan(store.stats().liveBytes() + 10 * SEGMENT_BYTES);
            }
            store.runMaintenance();
            assertThat(Stores.bytesOf(folder)).isLessThan(2 * 10_000 * VALUE.length() + 4 * SEGMENT_BYTES);
        }
    }

    @Test
    void expiredKeysGiveTheirSpaceBackUnreadAndStayGoneWhenTheClockIsSetBack() throws IOException {
        AtomicLong time = new AtomicLong(1000);
        StoreOptions options = Stores.manual(SEGMENT_BYTES).clock(time::get);
        try (Store store = Store.open(folder, options)) {
            put(store, "key0", "older, and without an expiry");
            try (WriteAccess access = store.write()) {
                for (int i = 0; i < 20_000; i++) {
                    access.put(Slice.of("key" + i), Slice.of(VALUE), i % 1000 == 1 ? 9000 : 2000, null);
                }
            }
        }
        try (Store store = Store.open(folder, options)) {
            time.set(2000);
            store.runMaintenance();
            assertThat(store.stats().keys()).isEqualTo(20);
            assertThat(Stores.bytesOf(folder)).isLessThan(6 * SEGMENT_BYTES);
        }
        time.set(1000);
        try (Store store = Store.open(folder, options)) {
            assertThat(get(store, "key0")).isNull();
            assertThat(get(store, "key1")).isEqualTo(VALUE);
        }
    }

    @Test
    void aPinKeepsAValueReadableAfterItsSegmentIsCompactedAndTheStoreClosed() {
        PinnedValue pinned;
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES))) {
            put(store, "large", "x".repeat(300_000));
            Entry entry = new Entry();
            try (WriteAccess access = store.write()) {
                access.get(Slice.of("large"), entry);
                pinned = entry.pin();
                access.clear();
            }
            store.runMaintenance();
            assertThat(store.stats().compactedSegments()).isGreaterThan(1);
        }
        try (pinned) {
            byte[] bytes = new byte[300_000];
            assertThat(pinned.read(bytes, 0, bytes.length)).isEqualTo(bytes.length);
            assertThat(bytes).containsOnly('x');
        }
    }

    @ParameterizedTest(name = "values of {0} bytes")
    @ValueSource(ints = {0, 100, 20_000})
    void aFullStoreReopensAndCanBeEmptiedNewestFirst(int valueBytes) {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        disk.capacityBytes = DISK_BYTES;
        String value = "v".repeat(valueBytes);
        Store store = Store.open(disk, Stores.manual(SEGMENT_BYTES));
        int count = fill(store, value);
        assertThat(store.stats().liveBytes()).isGreaterThan(DISK_BYTES * 3 / 4);
        assertThat(store.stats().diskFull()).isTrue();
        store.close();

        store = Store.open(disk, Stores.manual(SEGMENT_BYTES));
        for (int i = count - 1; i >= 0; i--) {
            assertThat(get(store, "key" + i)).isEqualTo(value);
            assertThat(Stores.delete(store, "key" + i)).isTrue();
        }
        store.runMaintenance();
        assertThat(store.stats().diskFull()).isFalse();
        assertThat(fill(store, value)).isGreaterThan(count * 8 / 10);
    }

    @Test
    void overwritesNeverFailOnADiskThatIsThreeQuartersLive() {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        disk.capacityBytes = DISK_BYTES;
        Store store = Store.open(disk, Stores.manual(SEGMENT_BYTES));
        int keys = (int) (DISK_BYTES * 3 / 4 / 128);
        for (int i = 0; i < keys; i++) {
            put(store, "key" + i, VALUE);
        }
        for (int i = 0; i < 5 * keys; i++) {
            put(store, "key" + (keys - 1), VALUE); // The worst case: all else must move to free it.
        }
        assertThat(Stores.contentsOf(store)).hasSize(keys);
    }

    /** As on a machine so busy that the thread that deletes cleaned segments gets no turn. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void theCleanerLeavesPutsTheRoomThatTheyWerePromised(long seed) {
        Random random = new Random(seed);
        String value = "v".repeat(SEGMENT_BYTES / 5);
        Store store = Store.open(
                new SimulatedDisk(random), Stores.manual(SEGMENT_BYTES).maxDiskBytes(DISK_BYTES));
        for (int i = 0; i < 2000; i++) {
            put(store, "key" + random.nextInt(110), value);
            for (int steps = random.nextInt(40) - 20; steps > 0; steps--) {
                store.stepCleaner();
            }
        }
        assertThat(Stores.contentsOf(store)).hasSize(110);
    }

    @Test
    void aLargeWriteCanWaitForTheRoomOfCleanedSegments() {
        Store store =
                Store.open(MemoryFiles.emptyDisk(), Stores.manual(SEGMENT_BYTES).maxDiskBytes(DISK_BYTES));
        for (int i = 0; i < 8000; i++) {
            put(store, "key" + i, VALUE);
        }
        for (int i = 0; i < 2000; i++) {
            put(store, "hot", VALUE);
            store.stepCleaner();
        }
        String large = "v".repeat((int) store.putRoomBytes() - SEGMENT_BYTES);
        assertThatThrownBy(() -> put(store, "large", large)).isInstanceOf(DiskFullException.class);

        store.freeRoomFor(large.length());
        put(store, "large", large);
    }

    @Test
    void deletesWorkWhenAnotherProgramTakesEveryFreeByte() throws IOException {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        Store store = Store.open(disk, Stores.manual(SEGMENT_BYTES));
        for (int i = 0; i < 10_000; i++) {
            put(store, "key" + i, VALUE);
        }
        store.runMaintenance();
        store.close();
        disk.delete(CheckpointFiles.NAME);
        disk.capacityBytes = disk.usedBytes();

        Store squeezed = Store.open(disk, Stores.manual(SEGMENT_BYTES));
        assertThatThrownBy(() -> put(squeezed, "new", VALUE)).hasMessageContaining("the disk is full");
        for (int i = 0; i < 5_000; i++) {
            assertThat(Stores.delete(squeezed, "key" + i)).isTrue();
        }
        squeezed.runMaintenance();
        put(squeezed, "new", VALUE);
        assertThat(Stores.contentsOf(squeezed)).hasSize(5_001);
    }

    @Test
    void aLargeValueThatIsRefusedTakesNoRoomFromSmallOnes() {
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES).maxDiskBytes(DISK_BYTES))) {
            put(store, "large", "v".repeat(1 << 20));
            assertThatThrownBy(() -> put(store, "large", "w".repeat(1 << 20))).isInstanceOf(DiskFullException.class);
            assertThat(store.stats().deadBytes()).isLessThan(1000);
            assertThat(get(store, "large")).isEqualTo("v".repeat(1 << 20));
            put(store, "smaller", "v".repeat(256 << 10));
        }
    }

    @Test
    void theDiskLimitIsKeptAndWritesResumeAfterAFewDeletes() throws IOException {
        try (Store store = Store.open(folder, Stores.manual(4 << 20).maxDiskBytes(DISK_BYTES))) {
            int count = fill(store, VALUE);
            assertThatThrownBy(() -> put(store, "more", VALUE)).hasMessageContainingAll("2097152 bytes", "--max-disk");
            store.runMaintenance();
            assertThat(Stores.bytesOf(folder)).isBetween(DISK_BYTES * 3 / 4, DISK_BYTES);
            for (int i = 1; i <= 50; i++) {
                Stores.delete(store, "key" + (count - i));
            }
            store.runMaintenance();
            put(store, "more", VALUE);
        }
        assertThat(Stores.bytesOf(folder)).isLessThanOrEqualTo(DISK_BYTES);
    }
}
