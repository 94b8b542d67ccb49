package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.contentsOf;
import static dev.tapekv.internal.store.Stores.flipBit;
import static dev.tapekv.internal.store.Stores.put;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.DamageListener.Harm;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.space.CheckpointFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of damage, on real files. {@link RepairModelTest} has the random ones. */
class StoreCheckerTest {
    private static final int SEGMENT_BYTES = 4096;
    private static final String FIRST = Segment.name(0);
    private static final String SECOND = Segment.name(Segment.GRANULE_BYTES);

    @TempDir
    Path temp;

    private Path folder;
    private Path repaired;
    private final RecordedDamage found = new RecordedDamage();
    private CheckResult result;

    @BeforeEach
    void name() {
        folder = temp.resolve("store");
        repaired = temp.resolve("repaired");
    }

    @Test
    void aSoundStoreIsRepairedToItself() throws IOException {
        Map<String, Stored> before = write(store -> {
            fill(store);
            put(store, "large", "v".repeat(700_000));
            try (WriteAccess access = store.write()) {
                access.put(Slice.of("page"), Slice.of("<p>"), access.now() + 3_600_000, Slice.of("text/html"));
            }
        });

        assertThat(repair()).isEqualTo(before);
        assertThat(result).isEqualTo(new CheckResult(0, before.size(), 0, false));
        assertThat(found.notes).isEmpty();
    }

    @ParameterizedTest(name = "saved index: {0}")
    @ValueSource(booleans = {true, false})
    void flippedBitsNameTheirKeysAndSpareTheRest(boolean savedIndex) throws IOException {
        write(store -> {
            put(store, "sound", "kept");
            put(store, "overwritten", "older");
            put(store, "deleted", "gone for good");
            put(store, "only-once", "value-A");
            put(store, "overwritten", "value-B");
            Stores.delete(store, "deleted");
            put(store, "healed", "value-C");
            put(store, "healed", "newer");
        });
        dropIndexUnless(savedIndex);
        List<Long> keyOffsets = List.of(last("only-once"), last("overwritten"), last("deleted"), last("healedvalue-C"));
        flipBit(folder.resolve(FIRST), last("value-B"), 0);
        flipBit(folder.resolve(FIRST), last("value-C"), 0);
        flipBit(folder.resolve(FIRST), keyOffsets.get(0), 1);
        flipBit(folder.resolve(FIRST), keyOffsets.get(2), 1);

        assertThat(values(repair())).isEqualTo(Map.of("sound", "kept", "overwritten", "older", "healed", "newer"));
        assertThat(found.harmed).containsOnly(entry("only-once", Harm.LOST), entry("overwritten", Harm.STALE));
        assertThat(found.places)
                .isEqualTo(keyOffsets.stream()
                        .map(offset -> FIRST + "@" + (offset - RecordLayout.HEADER_BYTES))
                        .toList());
        assertThat(result).isEqualTo(new CheckResult(4, 3, 0, false));
    }

    @Test
    void aSavedIndexTellsExactlyWhatAWipedStretchCost() throws IOException {
        wipeAnOverwriteADeleteAndAPut();

        assertThat(values(repair())).isEqualTo(Map.of("before", "1", "overwritten", "older", "after", "2"));
        assertThat(found.harmed).containsOnly(entry("overwritten", Harm.STALE));
        assertThat(result).isEqualTo(new CheckResult(1, 3, 1, false));
    }

    @Test
    void withoutOneEveryEarlierKeyMayBeStale() throws IOException {
        wipeAnOverwriteADeleteAndAPut();
        dropIndexUnless(false);

        assertThat(repair()).containsOnlyKeys("before", "overwritten", "deleted", "after");
        assertThat(found.harmed).containsOnlyKeys("before", "overwritten", "deleted");
        assertThat(found.harmed.values()).containsOnly(Harm.MAY_BE_STALE);
        assertThat(result.moreMayBeLost()).isTrue();
    }

    private void wipeAnOverwriteADeleteAndAPut() throws IOException {
        write(store -> {
            put(store, "before", "1");
            put(store, "overwritten", "older");
            put(store, "deleted", "x");
            put(store, "overwritten", "newer");
            Stores.delete(store, "deleted");
            put(store, "new", "y");
            put(store, "after", "2");
        });
        long from = last("overwritten") - RecordLayout.HEADER_BYTES;
        overwrite(FIRST, from, new byte[(int) (last("after") - RecordLayout.HEADER_BYTES - from)]);
    }

    @Test
    void recordsInsideAValueAreNotTakenForTheLogsOwn() throws IOException {
        write(store -> put(store, "ghost", "boo"));
        String log = Files.readString(folder.resolve(FIRST), ISO_8859_1);
        folder = temp.resolve("other");
        write(store -> {
            try (WriteAccess access = store.write()) {
                access.put(Slice.of("file"), Slice.of(log.getBytes(ISO_8859_1)));
            }
            put(store, "after", "kept");
        });
        dropIndexUnless(false);
        overwrite(FIRST, Segment.HEADER_BYTES, new byte[16]);

        assertThat(repair()).containsOnlyKeys("after");
    }

    @Test
    void theWayThroughALargeRandomValueIsFound() throws IOException {
        byte[] noise = new byte[24 << 20];
        new Random(1).nextBytes(noise);
        try (Store store = Store.open(folder, Stores.manual(64 << 20));
                WriteAccess access = store.write()) {
            // The longest media type keeps it in one record, as format 1 did.
            access.put(Slice.of("noise"), Slice.of(noise), 0, Slice.of("m".repeat(255)));
            access.put(Slice.of("after"), Slice.of(new byte[1 << 20]));
        }
        overwrite(FIRST, Segment.HEADER_BYTES, new byte[512]);

        StoreChecker.repair(folder, repaired, found);

        assertThat(StoreChecker.verify(repaired, found).keys()).isEqualTo(1);
        assertThat(found.places).containsExactly(FIRST + "@40");
    }

    @Test
    void aTornTailIsNoDamageButAFlippedBitThereIs() throws IOException {
        try (Store store = Store.open(temp.resolve("running"), Stores.manual(SEGMENT_BYTES))) {
            put(store, "forced", "1");
            store.force();
            put(store, "unforced", "abcdefgh");
            put(store, "later", "3");
            Stores.copyOf(temp.resolve("running"), folder);
        }
        long value = last("abcdefgh");
        flipBit(folder.resolve(FIRST), value, 1);
        assertThat(repair()).containsOnlyKeys("forced", "later");
        assertThat(found.harmed).containsOnly(entry("unforced", Harm.LOST));

        overwrite(FIRST, value, new byte[8]);
        assertThat(StoreChecker.verify(folder, found)).isEqualTo(new CheckResult(0, 1, 0, false));
        assertThat(found.notes).singleElement().asString().contains("torn tail", FIRST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "emptied", "both slots"})
    void aLostManifestCostsNoKey(String how) throws IOException {
        Map<String, Stored> before = write(StoreCheckerTest::fill);
        Path manifest = folder.resolve(ManifestFile.NAME);
        switch (how) {
            case "deleted" -> Files.delete(manifest);
            case "emptied" -> Files.write(manifest, new byte[0]);
            default ->
                overwrite(ManifestFile.NAME, 0, "?".repeat(ManifestFile.BYTES).getBytes(ISO_8859_1));
        }

        assertThat(repair()).isEqualTo(before);
        assertThat(found.places).contains("manifest@0");
        assertThat(found.harmed).isEmpty();
    }

    @Test
    void damageThatCostsNoKeyIsStillNamed() throws IOException {
        Map<String, Stored> before = write(StoreCheckerTest::fill);
        flipBit(folder.resolve(ManifestFile.NAME), ManifestFile.SLOT_STRIDE + 20, 0);
        overwrite(SECOND, 0, new byte[Segment.HEADER_BYTES]);
        flipBit(folder.resolve(CheckpointFiles.NAME), 100, 0);

        assertThat(repair()).isEqualTo(before);
        assertThat(found.places).containsExactly("manifest@4096", SECOND + "@0", "checkpoint@0");
        assertThat(found.harmed).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "cut short", "of another store"})
    void aLostSegmentCastsDoubtOnEarlierKeysOnly(String how) throws IOException {
        Map<String, Stored> before = write(StoreCheckerTest::fill);
        Path second = folder.resolve(SECOND);
        switch (how) {
            case "missing" -> Files.delete(second);
            case "cut short" -> Files.write(second, new byte[10]);
            default -> {
                try (Store other = Store.open(temp.resolve("other"), Stores.manual(SEGMENT_BYTES))) {
                    fill(other);
                }
                Files.copy(temp.resolve("other").resolve(SECOND), second, StandardCopyOption.REPLACE_EXISTING);
            }
        }

        Map<String, Stored> saved = repair();

        assertThat(before).containsAllEntriesOf(saved);
        assertThat(saved).containsKeys("key0", "key99").doesNotContainKey("key40");
        assertThat(found.places).containsExactly(SECOND + "@0");
        assertThat(found.harmed).containsEntry("key0", Harm.MAY_BE_STALE).doesNotContainKey("key99");
    }

    @Test
    void aKeyThatCompactionLostIsNamedFromTheFileSetAside() throws IOException {
        write(store -> {
            put(store, "victim", "precious");
            fill(store);
        });
        flipBit(folder.resolve(FIRST), last("precious"), 0);
        write(store -> {
            for (int round = 0; round < 5; round++) {
                fill(store);
                store.runMaintenance();
            }
        });

        assertThat(repair()).hasSize(100);
        assertThat(found.places).hasSize(2).contains(FIRST + ".damaged@40");
        assertThat(found.harmed).containsOnly(entry("victim", Harm.LOST));
        assertThat(result.unnamedLostKeys()).isZero();

        Files.delete(folder.resolve(FIRST + ".damaged"));
        assertThat(StoreChecker.verify(folder, found)).isEqualTo(new CheckResult(1, 100, 1, false));
        write(store -> put(store, "victim", "again"));
        assertThat(StoreChecker.verify(folder, found).isSound()).isTrue();
    }

    @Test
    void versionsGrowPastLostOnesEvenIfTheClockHasGoneBack() throws IOException {
        long future = System.currentTimeMillis() + 86_400_000;
        long lostVersion;
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES).clock(() -> future))) {
            lostVersion = put(store, "key", "value");
        }
        overwrite(FIRST, Segment.HEADER_BYTES, new byte[32]);

        assertThat(repair()).isEmpty();
        try (Store store = Store.open(repaired, Stores.manual(SEGMENT_BYTES))) {
            assertThat(put(store, "key", "new")).isGreaterThan(lostVersion);
        }
    }

    @Test
    void wrongFoldersAreRefusedUntouched() throws IOException {
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES))) {
            put(store, "key", "value");
            assertThatThrownBy(() -> StoreChecker.verify(folder, found)).hasMessageContaining("is locked");
        }
        Path link = Files.createSymbolicLink(temp.resolve("link"), folder);

        assertThatThrownBy(() -> StoreChecker.verify(temp, found)).hasMessageContaining("not a TapeKV store");
        assertThatThrownBy(() -> StoreChecker.repair(temp.resolve("no"), repaired, found))
                .hasMessageContaining("does not exist");
        assertThatThrownBy(() -> StoreChecker.repair(folder, link.resolve("a/b"), found))
                .hasMessageContaining("must be outside");
        assertThatThrownBy(() -> StoreChecker.repair(folder, temp, found)).hasMessageContaining("is not empty");
        assertThat(Stores.filesOf(temp)).containsExactly(link, folder);
    }

    private static void fill(Store store) {
        for (int i = 0; i < 100; i++) {
            put(store, "key" + i, "v".repeat(100));
        }
    }

    private Map<String, Stored> write(Consumer<Store> writes) {
        try (Store store = Store.open(folder, Stores.manual(SEGMENT_BYTES))) {
            writes.accept(store);
            return contentsOf(store);
        }
    }

    /** Checks that verify agrees, that neither changes the original, and that the result is sound. */
    private Map<String, Stored> repair() throws IOException {
        Map<Path, String> original = bytesOf(folder);
        RecordedDamage verified = new RecordedDamage();
        result = StoreChecker.repair(folder, repaired, found);
        assertThat(StoreChecker.verify(folder, verified)).isEqualTo(result);
        assertThat(verified).usingRecursiveComparison().isEqualTo(found);
        assertThat(bytesOf(folder).equals(original))
                .as("the original is untouched")
                .isTrue();
        assertThat(StoreChecker.verify(repaired, DamageListener.IGNORED))
                .isEqualTo(new CheckResult(0, result.keys(), 0, false));
        try (Store store = Store.open(repaired, Stores.manual(SEGMENT_BYTES))) {
            return contentsOf(store);
        }
    }

    private static Map<Path, String> bytesOf(Path folder) throws IOException {
        Map<Path, String> files = new TreeMap<>();
        for (Path file : Stores.filesOf(folder)) {
            files.put(file, Files.getLastModifiedTime(file) + Files.readString(file, ISO_8859_1));
        }
        return files;
    }

    private static Map<String, String> values(Map<String, Stored> contents) {
        Map<String, String> values = new TreeMap<>();
        contents.forEach((key, stored) -> values.put(key, stored.value()));
        return values;
    }

    private void dropIndexUnless(boolean kept) throws IOException {
        if (!kept) {
            Files.delete(folder.resolve(CheckpointFiles.NAME));
        }
    }

    private long last(String textInFirstSegment) throws IOException {
        return Files.readString(folder.resolve(FIRST), ISO_8859_1).lastIndexOf(textInFirstSegment);
    }

    private void overwrite(String name, long offset, byte[] bytes) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve(name), WRITE)) {
            file.write(ByteBuffer.wrap(bytes), offset);
        }
    }
}
