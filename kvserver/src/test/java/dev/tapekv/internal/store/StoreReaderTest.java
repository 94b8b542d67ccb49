package dev.tapekv.internal.store;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReaderLease;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.reader.StoreReader;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader and an owner in one thread, so that each step can be chosen. {@code ReadOnlyStressTest} has real processes. */
class StoreReaderTest {
    private static final int SEGMENT_BYTES = 4096;

    @TempDir
    Path folder;

    private long nowMillis = 1_000_000;

    private StoreOptions options() {
        return Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis);
    }

    private StoreReader openReader() {
        return StoreReader.open(folder, options().nanoClock(System::nanoTime));
    }

    private static Map<String, Stored> contentsOf(StoreReader reader) {
        return contentsOf(reader, 0);
    }

    private static Map<String, Stored> contentsOf(StoreReader reader, int lostKeys) {
        Map<String, Stored> contents = new HashMap<>();
        try (ReadAccess access = reader.read()) {
            Entry entry = new Entry();
            access.entries(
                    new Slice(),
                    null,
                    false,
                    8,
                    entry,
                    at -> contents.put(at.key().toString(), Stored.of(at)) == null);
            assertThat(entry.damagedSkipped()).isEqualTo(lostKeys);
            assertThat(access.count(new Slice(), null)).isEqualTo(contents.size());
        }
        return contents;
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void seesWhatTheOwnerSeesThroughGroupsClearsCleaningAndRestarts(long seed) throws IOException {
        Random random = new Random(seed);
        RandomWrites writes = new RandomWrites(random, 200, 3 * SEGMENT_BYTES);
        Map<String, Stored> model = new HashMap<>();
        Store owner = Store.open(folder, options().hashSeed(seed));
        long cleaned = 0;
        try (StoreReader prompt = openReader();
                StoreReader tardy = openReader()) {
            for (int step = 1; step <= 1500; step++) {
                try (WriteAccess access = owner.write()) {
                    writes.write(access, model);
                }
                nowMillis += random.nextInt(3);
                prompt.follow();
                if (random.nextInt(100) == 0) {
                    owner.runMaintenance();
                    prompt.follow();
                }
                if (random.nextInt(20) == 0) {
                    assertThat(contentsOf(prompt)).isEqualTo(Stores.contentsOf(owner));
                }
                if (random.nextInt(150) == 0) {
                    assertThat(contentsOf(tardy)).isEqualTo(Stores.contentsOf(owner));
                    tardy.follow();
                    owner.checkpoint(() -> {});
                }
                if (step % 500 == 0) {
                    cleaned += owner.stats().compactedSegments();
                    owner.close();
                    try (StoreReader late = openReader()) {
                        owner = Store.open(folder, options());
                        writes.put(owner, model);
                        assertThat(contentsOf(late)).isEqualTo(Stores.contentsOf(owner));
                    }
                }
            }
            assertThat(cleaned).isGreaterThan(20);
            assertThat(prompt.viewsOpened())
                    .as("it follows the cleaner, rather than start afresh")
                    .isLessThan(3);
            owner.runMaintenance();
            prompt.follow();
            tardy.follow();
            Path maps = Path.of("/proc/self/maps");
            assertThat((Files.exists(maps) ? Files.readString(maps) : "").lines())
                    .noneMatch(line -> line.contains(folder.toString()) && line.endsWith("(deleted)"));
        } finally {
            owner.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"format-1, 1", "format-2, 0"})
    void readsAReleasedStoreAsItIsAndThroughItsUpgrade(String fixture, int lostKeys) throws IOException {
        Stores.copyOf(Path.of("src/test/resources/stores", fixture), folder);
        try (StoreReader reader = openReader()) {
            Map<String, Stored> before = contentsOf(reader, lostKeys);
            try (Store owner = Store.open(folder, options())) {
                assertThat(before).isNotEmpty().isEqualTo(Stores.contentsOf(owner));
                overwriteAll(owner, "new");
                owner.runMaintenance();
                reader.follow();
                assertThat(contentsOf(reader, lostKeys)).isEqualTo(Stores.contentsOf(owner));
            }
        }
    }

    @Test
    void aGroupShowsAtItsCommitAndNotBefore() {
        try (Store owner = Store.open(folder, options());
                StoreReader reader = openReader();
                WriteAccess access = owner.write()) {
            access.begin();
            access.put(Slice.of("a"), Slice.of("1".repeat(3000)));
            access.begin();
            access.put(Slice.of("inner"), Slice.of("2".repeat(3000)));
            access.rollback();
            access.put(Slice.of("b"), Slice.of("3".repeat(3000)));
            assertThat(contentsOf(reader)).isEmpty();
            try (StoreReader late = openReader()) {
                assertThat(contentsOf(late)).isEmpty();
                access.commit();
                assertThat(contentsOf(late)).containsOnlyKeys("a", "b");
            }
            assertThat(contentsOf(reader)).containsOnlyKeys("a", "b");
        }
    }

    @Test
    void aTornRecordIsPassedOverUntilAnOwnerReplacesIt() throws IOException {
        try (Store owner = Store.open(folder, options())) {
            Stores.put(owner, "key", "whole");
        }
        Path segment = folder.resolve(Segment.name(0));
        byte[] bytes = Files.readAllBytes(segment);
        try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.seek(bytes.length - 24);
            file.write(bytes, Segment.HEADER_BYTES, 24);
            file.setLength(SEGMENT_BYTES);
        }
        try (StoreReader reader = openReader()) {
            assertThat(contentsOf(reader).get("key").value()).isEqualTo("whole");
            try (Store owner = Store.open(folder, options())) {
                Stores.put(owner, "key", "later");
                assertThat(contentsOf(reader).get("key").value()).isEqualTo("later");
            }
        }
    }

    @Test
    void anOwnerThatStartsOnAClosedStoreOrABackupIsFollowedWithoutAFreshOpen() throws IOException {
        for (int cutBytes : new int[] {0, RecordLayout.EMPTY_RECORD_BYTES}) {
            try (Store owner = Store.open(folder, options())) {
                Stores.put(owner, "key", "before");
            }
            // The release's backups end with their last record.
            try (FileChannel file = FileChannel.open(folder.resolve(Segment.name(0)), WRITE)) {
                file.truncate(file.size() - cutBytes);
            }
            Files.delete(folder.resolve("checkpoint"));
            try (StoreReader reader = openReader();
                    Store owner = Store.open(folder, options())) {
                Stores.put(owner, "key", "after");
                assertThat(contentsOf(reader).get("key").value()).isEqualTo("after");
                assertThat(reader.viewsOpened()).isOne();
            }
        }
    }

    @Test
    void aStoreThatIsRestoredUnderItIsNoticedAlthoughItsPositionsAreTheSame(@TempDir Path backup) throws IOException {
        try (Store owner = Store.open(folder, options())) {
            Stores.put(owner, "key", "saved");
            try (Snapshot snapshot = owner.snapshot()) {
                snapshot.copyTo(backup, folder);
            }
            Stores.put(owner, "key", "given");
        }
        try (Store restored = Store.open(backup, options())) {
            Stores.put(restored, "key", "taken");
        }
        try (StoreReader reader = openReader()) {
            assertThat(contentsOf(reader).get("key").value()).isEqualTo("given");
            for (String name : new LocalDisk(backup).list()) {
                Files.move(backup.resolve(name), folder.resolve(name), REPLACE_EXISTING);
            }
            reader.follow();
            assertThat(contentsOf(reader).get("key").value()).isEqualTo("taken");
        }
    }

    @Test
    void aStoppedReaderLosesItsHoldOnTheDiskEvenToALaterOwnerAndCarriesOn() throws IOException {
        assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("unix"));
        try (Store owner = Store.open(folder, options())) {
            overwriteAll(owner, "old");
        }
        Path linked = Files.createLink(folder.resolve("a link"), folder.resolve(Segment.name(Segment.GRANULE_BYTES)));
        try (StoreReader reader = openReader();
                FileChannel first = FileChannel.open(folder.resolve(Segment.name(0)))) {
            assertThat(contentsOf(reader)).hasSize(300);
            long emptied = reader.emptiedFiles();
            try (Store owner = Store.open(folder, options())) {
                for (int round = 0; round < 5; round++) {
                    overwriteAll(owner, "new");
                    owner.runMaintenance();
                }
                long stoppedMillis = System.currentTimeMillis();
                assertThat(keptFiles()).isNotEmpty();
                Eventually.holds("a renewal is overdue", () -> System.currentTimeMillis() > stoppedMillis + 1000);
                List<String> kept = keptFiles();
                List<String> older = new LocalDisk(folder).list();
                for (int round = 0; round < 5; round++) {
                    overwriteAll(owner, "new");
                    owner.runMaintenance();
                }
                assertThat(keptFiles())
                        .as("what was made since cannot be the reader's")
                        .containsAll(kept)
                        .allMatch(name -> older.stream().anyMatch(name::startsWith));
            }
            assertThat(sizeOf(first)).isPositive();
            assertThat(reader.mustRepeat(emptied)).isFalse();

            try (Store owner = Store.open(new LocalDisk(folder, Duration.ofMillis(50)), options())) {
                Eventually.holds("the deleted segments are gone", () -> {
                    owner.runMaintenance();
                    return keptFiles().isEmpty();
                });
                assertThat(sizeOf(first)).isZero();
                assertThat(Files.size(linked)).isPositive();
                assertThat(reader.mustRepeat(emptied)).isTrue();
                assertThat(contentsOf(reader)).isEqualTo(Stores.contentsOf(owner));
            }
        }
    }

    private List<String> keptFiles() {
        return List.of(folder.toFile().list((parent, name) -> name.endsWith(ReaderLease.KEPT_SUFFIX)));
    }

    private static void overwriteAll(Store owner, String value) {
        for (int i = 0; i < 300; i++) {
            Stores.put(owner, "key" + i, value.repeat(30));
        }
    }

    private static long sizeOf(FileChannel file) {
        try {
            return file.size();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
