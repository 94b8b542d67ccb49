package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DiskFullException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Failures of the disk that the store outlives, and those that it must not. */
class DiskFailureTest {
    private static final int SEGMENT_BYTES = 4096;
    private static final String LARGE = "x".repeat(SEGMENT_BYTES);

    private final SimulatedDisk disk = new SimulatedDisk(new Random(1));
    private final List<String> warnings = new ArrayList<>();
    private final StoreOptions options =
            Stores.manual(SEGMENT_BYTES).syncAlways(true).onWarning(warnings::add);

    @Test
    void withoutDescriptorsOnlyWritesThatNeedANewFileAreRefusedAndOnlyMeanwhile() {
        Store store = Store.open(disk, options);
        disk.outOfDescriptors = true;
        put(store, "small", "durable");
        store.force();
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(() -> put(store, "large", LARGE))
                    .isInstanceOf(TapeKvException.class)
                    .isNotInstanceOf(DiskFullException.class)
                    .hasMessageContaining("Too many open files");
        }
        assertThat(store.stats().failed()).isFalse();
        assertThat(warnings).hasSize(2).allMatch(line -> line.endsWith("Too many open files"));

        disk.outOfDescriptors = false;
        put(store, "large", LARGE);
        store.awaitDurable(store.ticket());
        disk.cutPower();
        try (Store reopened = Store.open(disk, options)) {
            assertThat(get(reopened, "small")).isEqualTo("durable");
            assertThat(get(reopened, "large")).isEqualTo(LARGE);
        }
    }

    @Test
    void aCloseWithoutDescriptorsLosesNothing() {
        try (Store store = Store.open(disk, options)) {
            put(store, "key", "value");
            disk.outOfDescriptors = true;
        }
        disk.outOfDescriptors = false;
        disk.cutPower();
        try (Store store = Store.open(disk, options)) {
            assertThat(get(store, "key")).isEqualTo("value");
        }
    }

    @Test
    void compactionTellsWhatHoldsItUpAndGoesOnAfterwards() throws IOException {
        try (Store store = Store.open(disk, options)) {
            put(store, "key", LARGE.repeat(3));
            put(store, "key", LARGE.repeat(3) + "again");
            Stores.delete(store, "key");
            disk.outOfDescriptors = true;
            store.runMaintenance();
            assertThat(warnings).anyMatch(line -> line.contains("compaction waits"));

            disk.outOfDescriptors = false;
            disk.refusesDeletes = true;
            store.runMaintenance();
            assertThat(warnings).anyMatch(line -> line.matches("a compacted segment .*: Operation not permitted"));
            assertThat(store.stats().diskBytes()).isGreaterThan(6 * SEGMENT_BYTES);

            disk.refusesDeletes = false;
            store.runMaintenance();
            assertThat(disk.list()).filteredOn(Segment::isSegmentName).hasSize(1);
        }
    }

    @Test
    void onlyAWantOfSpaceMeansAFullDisk() {
        assertThat(DiskErrors.meansFull(new IOException("Input/output error"), disk))
                .isFalse();
        assertThat(DiskErrors.meansFull(new IOException("Disk quota exceeded"), disk))
                .isTrue();
        assertThat(DiskErrors.meansFull(new FileSystemException("a", null, "No space left on device"), disk))
                .isTrue();
        disk.capacityBytes = 0;
        assertThat(DiskErrors.meansFull(new IOException("Kein Speicherplatz"), disk))
                .isTrue();
        assertThat(DiskErrors.meansFull(new FileSystemException("a", null, "Too many open files"), disk))
                .isFalse();
    }

    @Test
    void aFolderThatHasGoneIsNoFullDiskAndFailsTheStore(@TempDir Path temp) throws IOException {
        Store store = Store.open(temp.resolve("data"), options);
        put(store, "key", "value");
        Files.move(temp.resolve("data"), temp.resolve("elsewhere"));

        assertThatThrownBy(() -> put(store, "large", LARGE))
                .isNotInstanceOf(DiskFullException.class)
                .hasMessageContaining("does not exist");
        assertThatThrownBy(store::close).hasMessageContaining(ManifestFile.NAME);
        assertThat(store.stats().failed()).isTrue();
    }
}
