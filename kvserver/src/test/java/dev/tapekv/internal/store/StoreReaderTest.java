package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReaderLease;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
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
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reader and an owner in one thread, so that each step can be chosen. {@code ReadOnlyStressTest} has real processes. */
class StoreReaderTest {
    private static final int SEGMENT_BYTES = 4096;

    @TempDir
    Path folder;

    private long nowMillis = 1_000_000;
    private long readerNanos;

    private StoreOptions options() {
        return Stores.manual(SEGMENT_BYTES).clock(() -> nowMillis);
    }

    private StoreReader openReader() {
        return StoreReader.open(folder, options().nanoClock(() -> readerNanos));
    }

    private static Map<String, Stored> contentsOf(StoreReader reader) {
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
            assertThat(entry.damagedSkipped()).isZero();
            assertThat(access.count(new Slice(), null)).isEqualTo(contents.size());
        }
        return contents;
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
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
                    .isLessThan(4);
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
    void aStoppedReaderLosesItsHoldOnTheDiskAndCarriesOn() throws IOException {
        assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("unix"));
        try (Store owner = Store.open(new LocalDisk(folder, Duration.ofMillis(50)), options())) {
            overwriteAll(owner, "old");
            Path linked =
                    Files.createLink(folder.resolve("a link"), folder.resolve(Segment.name(Segment.GRANULE_BYTES)));
            try (StoreReader reader = openReader();
                    FileChannel first = FileChannel.open(folder.resolve(Segment.name(0)))) {
                assertThat(contentsOf(reader)).hasSize(300);
                overwriteAll(owner, "new");
                Eventually.holds("the deleted segment is empty", () -> {
                    owner.runMaintenance();
                    return sizeOf(first) == 0;
                });
                assertThat(Files.size(linked)).isPositive();
                readerNanos += ReaderLease.LENGTH.toNanos();
                assertThat(contentsOf(reader)).isEqualTo(Stores.contentsOf(owner));
            }
        }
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
