package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.PinnedValue;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.space.CheckpointFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bits that flip at rest. */
class DamageTest {
    private static final int SEGMENT_BYTES = 8 << 10;
    /** The record of "victim" comes first, and is this long without its padding. */
    private static final int VICTIM_BYTES = RecordLayout.HEADER_BYTES + "victim".length() + "value".length();

    @TempDir
    Path temp;

    private Path folder() {
        return temp.resolve("store");
    }

    private Path firstSegment() {
        return folder().resolve(Segment.name(0));
    }

    private Store open() {
        return Store.open(folder(), Stores.manual(SEGMENT_BYTES));
    }

    private Store filled() {
        Store store = open();
        put(store, "victim", "value");
        for (int i = 0; i < 500; i++) {
            put(store, "other" + i, "value" + i);
        }
        return store;
    }

    private static void assertOthersServed(Store store) {
        for (int i = 0; i < 500; i++) {
            assertThat(get(store, "other" + i)).isEqualTo("value" + i);
        }
    }

    @Test
    void everyFlippedBitOfARecordIsAnErrorForItsKeyAlone() throws IOException {
        try (Store store = filled()) {
            for (int bit = 0; bit < VICTIM_BYTES * 8; bit++) {
                Stores.flipBit(firstSegment(), Segment.HEADER_BYTES + bit / 8, bit % 8);
                assertThatThrownBy(() -> get(store, "victim"), "bit %d", bit)
                        .isInstanceOf(DamagedDataException.class)
                        .hasMessageContaining(Segment.name(0) + ", offset 40");
                assertThat(get(store, "other0")).isEqualTo("value0");
                Stores.flipBit(firstSegment(), Segment.HEADER_BYTES + bit / 8, bit % 8);
            }
            assertThat(get(store, "victim")).isEqualTo("value");
        }
    }

    /** The longest media type keeps a value in one record, as format 1 did. */
    @ParameterizedTest(name = "with a media type of {0} bytes")
    @ValueSource(ints = {0, 255})
    void aLargeValueThatDecaysWhileItIsStreamedIsNeverFinished(int mediaTypeBytes) throws IOException {
        try (Store store = Store.open(folder(), Stores.manual(1 << 20))) {
            try (WriteAccess access = store.write()) {
                access.put(Slice.of("large"), Slice.of("x".repeat(200_000)), 0, Slice.of("m".repeat(mediaTypeBytes)));
            }
            Entry entry = new Entry();
            PinnedValue pinned;
            try (ReadAccess access = store.read()) {
                access.get(Slice.of("large"), entry);
                pinned = entry.pin();
            }
            Stores.flipBit(firstSegment(), 150_000, 0);
            try (pinned) {
                assertThatThrownBy(() -> pinned.read(new byte[200_000], 0, 200_000))
                        .isInstanceOf(DamagedDataException.class);
            }
            assertThatThrownBy(() -> get(store, "large")).isInstanceOf(DamagedDataException.class);
        }
    }

    @Test
    void compactionSetsDamageAsideAndTheKeyStaysAnErrorUntilItIsWritten() throws IOException {
        filled().close();
        Stores.flipBit(firstSegment(), Segment.HEADER_BYTES + RecordLayout.HEADER_BYTES, 0); // In the key.
        List<String> warnings = new ArrayList<>();
        try (Store store = Store.open(folder(), Stores.manual(SEGMENT_BYTES).onWarning(warnings::add))) {
            for (int i = 0; i < 2000; i++) {
                put(store, "other" + i % 500, "value" + i % 500);
            }
            store.runMaintenance();
            assertThat(store.stats().damagedRecords()).isEqualTo(1);
        }
        assertThat(warnings).singleElement().asString().contains(Segment.name(0), "offset 40");
        assertThat(folder().resolve(Segment.name(0) + ".damaged")).exists();

        Files.delete(folder().resolve(CheckpointFiles.NAME));
        try (Store store = open()) {
            assertOthersServed(store);
            assertThatThrownBy(() -> get(store, "victim")).isInstanceOf(DamagedDataException.class);
            put(store, "victim", "healed");
        }
        Files.delete(folder().resolve(CheckpointFiles.NAME));
        try (Store store = open()) {
            assertThat(get(store, "victim")).isEqualTo("healed");
            assertThat(store.stats().keys()).isEqualTo(501);
        }
    }

    @Test
    void aGarbledLengthIsNotTakenForGarbage() throws IOException {
        try (Store store = filled()) {
            try (RandomAccessFile file = new RandomAccessFile(firstSegment().toFile(), "rw")) {
                file.seek(Segment.HEADER_BYTES);
                file.writeLong(Long.reverseBytes(RecordLayout.shape(RecordLayout.PUT, 0, 0, 3, 1 << 20)));
            }
            assertThat(Stores.delete(store, "victim")).isTrue();
            assertThat(store.stats().deadBytes()).isLessThan(100);
        }
    }

    @Test
    void aReplayRefusesToPassDamageAndChangesNothing() throws IOException {
        filled().close();
        Files.delete(folder().resolve(CheckpointFiles.NAME));
        Stores.flipBit(firstSegment(), Segment.HEADER_BYTES + VICTIM_BYTES - 1, 3);
        Path before = Stores.copyOf(folder(), temp.resolve("before"));

        assertThatThrownBy(this::open)
                .isInstanceOf(DamagedDataException.class)
                .hasMessageContainingAll(firstSegment().toString(), "offset 40", "repair");
        for (Path file : Stores.filesOf(before)) {
            assertThat(folder().resolve(file.getFileName())).hasSameBinaryContentAs(file);
        }
    }

    @Test
    void aSegmentThatIsCutShortOrMissingIsNamed() throws IOException {
        filled().close();
        try (RandomAccessFile file = new RandomAccessFile(firstSegment().toFile(), "rw")) {
            file.setLength(1000);
        }
        assertThatThrownBy(this::open).hasMessageContaining(firstSegment() + " is damaged");
        Files.delete(firstSegment());
        assertThatThrownBy(this::open).hasMessageContainingAll(firstSegment().toString(), "missing");
    }

    @Test
    void aDamagedOrStaleIndexIsRebuilt() throws IOException {
        filled().close();
        Path index = folder().resolve(CheckpointFiles.NAME);
        byte[] stale = Files.readAllBytes(index);
        for (int offset = 0; offset < stale.length; offset += offset < 120 ? 5 : 997) {
            Stores.flipBit(index, offset, offset % 8);
            try (Store store = open()) {
                assertOthersServed(store);
            }
        }
        try (Store store = open()) {
            put(store, "victim", "newer");
        }
        Files.write(index, stale);
        try (Store store = open()) {
            assertThat(get(store, "victim")).isEqualTo("newer");
        }
    }

    @Test
    void eitherSlotOfTheManifestIsEnough() throws IOException {
        try (Store store = filled()) {
            for (int i = 0; i < 10_000; i++) {
                put(store, "churn", "value" + i);
            }
            store.runMaintenance();
        }
        for (int slot = 0; slot < 2; slot++) {
            Path copy = Stores.copyOf(folder(), temp.resolve("slot" + slot));
            Stores.flipBit(copy.resolve(ManifestFile.NAME), (long) slot * ManifestFile.SLOT_STRIDE + 9, 0);
            try (Store store = Store.open(copy, Stores.manual(SEGMENT_BYTES))) {
                assertOthersServed(store);
                assertThat(get(store, "churn")).isEqualTo("value9999");
            }
        }
    }
}
