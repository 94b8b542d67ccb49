package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.put;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.HistoryLostException;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.feed.ChangeCursor;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
    private static final int SEGMENT_BYTES = 16 << 10;

    private final AtomicLong clockMillis = new AtomicLong(1_800_000_000_000L);

    @TempDir
    Path folder;

    @Test
    void cursorsSeeWhatWasCommittedAndNothingElseThroughCleaningAndReopening() {
        long seed = Long.getLong("seed", 17);
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        long version = 0;
        for (int opening = 0; opening < 4; opening++) {
            try (Store store = open()) {
                ChangeCursor cursor = ChangeCursor.after(store.history(), version);
                for (int round = 0; round < 40; round++) {
                    List<String> committed = new ArrayList<>();
                    for (int i = 0; i < 10; i++) {
                        try (WriteAccess access = store.write()) {
                            committed.addAll(writeAtRandom(access, random, 0));
                        }
                    }
                    store.runMaintenance();
                    assertThat(readAll(ChangeCursor.after(store.history(), version)))
                            .isEqualTo(committed);
                    assertThat(readAll(cursor)).isEqualTo(committed);
                    version = cursor.version();
                    assertThat(ChangeCursor.atEnd(store.history(), null).version())
                            .isEqualTo(version);
                }
                assertThatThrownBy(() -> ChangeCursor.after(store.history(), 0))
                        .isInstanceOf(HistoryLostException.class)
                        .hasMessageContaining("--history");
            }
        }
    }

    @Test
    void aFilteredCursorSkipsOnlyWhatIsNotWatchedAndItsVersionCanBeResumed() {
        long seed = Long.getLong("seed", 18);
        System.out.println("seed " + seed);
        Random random = new Random(seed);
        int skips = 0;
        try (Store store = open()) {
            ChangeCursor cursor = ChangeCursor.atEnd(store.history(), null);
            cursor.watchOnly(List.of("k1".getBytes(UTF_8), "k25".getBytes(UTF_8)));
            for (int round = 0; round < 400; round++) {
                List<String> committed = new ArrayList<>();
                for (int i = 0; i < 3; i++) {
                    try (WriteAccess access = store.write()) {
                        committed.addAll(writeAtRandom(access, random, 0));
                    }
                }
                if (cursor.skipUnwatched()) {
                    skips++;
                    assertThat(readAll(ChangeCursor.after(store.history(), cursor.version())))
                            .isEqualTo(readAll(cursor.mark().resume()));
                }
                Predicate<String> watched = change -> change.matches(".* k(1|25).*");
                assertThat(readAll(cursor).stream().filter(watched))
                        .containsExactlyElementsOf(
                                committed.stream().filter(watched).toList());
            }
            try (WriteAccess access = store.write()) {
                access.clear();
            }
            put(store, "k9", "v");
            assertThat(cursor.skipUnwatched())
                    .as("a clear concerns every watch")
                    .isFalse();
        }
        assertThat(skips).isGreaterThan(100);
    }

    private static List<String> writeAtRandom(WriteAccess access, Random random, int depth) {
        String key = "k" + random.nextInt(100);
        int choice = random.nextInt(depth < 2 ? 10 : 7);
        if (choice < 5) {
            access.put(Slice.of(key), Slice.of(new byte[random.nextInt(1000)]));
            return List.of("PUT " + key);
        }
        if (choice < 7) {
            return access.delete(Slice.of(key)) ? List.of("DELETED " + key) : List.of();
        }
        access.begin();
        List<String> inner = new ArrayList<>();
        IntStream.range(0, random.nextInt(5)).forEach(i -> inner.addAll(writeAtRandom(access, random, depth + 1)));
        if (choice == 7) {
            access.rollback();
            return List.of();
        }
        access.commit();
        return inner;
    }

    @Test
    void aCursorThatTheCleanerOvertakesFails() {
        try (Store store = open()) {
            put(store, "k", "first");
            ChangeCursor cursor = ChangeCursor.atEnd(store.history(), null);
            IntStream.range(0, 1000).forEach(i -> put(store, "k", "v".repeat(500)));
            store.runMaintenance();
            assertThatThrownBy(() -> readAll(cursor)).isInstanceOf(HistoryLostException.class);
        }
    }

    @Test
    void aVersionThatAPowerCutTookIsRefusedEvenAfterLaterWrites() {
        int lost = 0;
        for (int seed = 0; seed < 10; seed++) {
            SimulatedDisk disk = new SimulatedDisk(new Random(seed));
            Store before = Store.open(disk, options());
            long forced = put(before, "forced", "v");
            before.force();
            long seen = put(before, "unforced", "v");
            disk.cutPower();
            clockMillis.incrementAndGet();
            try (Store store = Store.open(disk, options())) {
                put(store, "later", "v");
                if (Stores.get(store, "unforced") == null) {
                    lost++;
                    assertThatThrownBy(() -> ChangeCursor.after(store.history(), seen))
                            .isInstanceOf(HistoryLostException.class)
                            .hasMessageContaining("power cut");
                    assertThat(readAll(ChangeCursor.after(store.history(), forced)))
                            .containsExactly("PUT later");
                } else {
                    assertThat(readAll(ChangeCursor.after(store.history(), seen)))
                            .containsExactly("PUT later");
                }
            }
        }
        assertThat(lost).isPositive();
    }

    @Test
    void damageIsAnErrorAndNoGap() throws IOException {
        try (Store store = open()) {
            put(store, "k", "v");
            put(store, "k", "w");
            Stores.flipBit(folder.resolve("0000000000000000.tape"), 60, 0);
            assertThatThrownBy(() -> readAll(ChangeCursor.after(store.history(), 0)))
                    .isInstanceOf(DamagedDataException.class);
        }
    }

    @Test
    void eachExpiryIsAChangeOnceHoweverItComesToLight() throws IOException {
        Path killed = folder.resolve("killed");
        Path live = folder.resolve("live");
        long start;
        try (Store store = Store.open(live, options().historyBytes(1 << 20))) {
            List.of("overwritten", "lone put", "large", "swept").forEach(key -> putExpiring(store, key, 1_000));
            start = putExpiring(store, "while closed", 100_000);
            store.runMaintenance();
            clockMillis.addAndGet(1_000);
            try (WriteAccess access = store.write()) {
                access.put(Slice.of("overwritten"), Slice.of("v"));
                access.begin();
                access.put(Slice.of("swept"), Slice.of("rolled back"));
                access.rollback();
            }
            put(store, "lone put", "v");
            put(store, "large", "v".repeat(70_000));
            store.runMaintenance();
            Stores.copyOf(live, killed);
        }
        clockMillis.addAndGet(100_000);
        for (Path reopened : List.of(live, killed, live, killed)) {
            try (Store store = Store.open(reopened, options().historyBytes(1 << 20))) {
                store.runMaintenance();
                assertThat(readAll(ChangeCursor.after(store.history(), start)))
                        .containsExactly(
                                "EXPIRED overwritten",
                                "PUT overwritten",
                                "EXPIRED lone put",
                                "PUT lone put",
                                "EXPIRED large",
                                "PUT large",
                                "EXPIRED swept",
                                "EXPIRED while closed");
            }
        }
    }

    @Test
    void aKeyThatTheCleanerHasMovedOrAWrongClockHasEndedStillExpiresOnce() {
        try (Store store = open()) {
            putExpiring(store, "moved", 1_000);
            putExpiring(store, "by a wrong clock", 100_000);
            store.runMaintenance();
            IntStream.range(0, 1000).forEach(i -> put(store, "k", "v".repeat(500)));
            store.runMaintenance();
            assertThat(folder.resolve("0000000000000000.tape")).doesNotExist();
            ChangeCursor cursor = ChangeCursor.atEnd(store.history(), null);
            clockMillis.addAndGet(1_000);
            store.runMaintenance();
            clockMillis.addAndGet(1_000_000);
            put(store, "ahead", "v");
            clockMillis.addAndGet(-1_000_000);
            Stores.delete(store, "ahead");
            store.runMaintenance();

            assertThat(readAll(cursor))
                    .containsExactly("EXPIRED moved", "PUT ahead", "EXPIRED by a wrong clock", "DELETED ahead");
        }
    }

    @Test
    void keysExpireOnAFullDiskAndMakeRoom() {
        try (Store store = Store.open(folder, options().maxDiskBytes(1 << 20))) {
            AtomicLong stored = new AtomicLong();
            assertThatThrownBy(() -> {
                        while (putExpiring(store, "k" + stored.get(), 1_000) > 0) {
                            stored.incrementAndGet();
                        }
                    })
                    .isInstanceOf(DiskFullException.class);
            clockMillis.addAndGet(1_000);
            store.runMaintenance();

            assertThat(store.stats().keys()).isZero();
            assertThat(store.stats().expiredKeys()).isEqualTo(stored.get());
            put(store, "k", "v".repeat(10_000));
        }
    }

    private long putExpiring(Store store, String key, long ttlMillis) {
        try (WriteAccess access = store.write()) {
            return access.put(Slice.of(key), Slice.of("v"), access.now() + ttlMillis, null);
        }
    }

    /** In small passes, so that they end everywhere. */
    private static List<String> readAll(ChangeCursor cursor) {
        List<String> changes = new ArrayList<>();
        while (true) {
            try (ChangeCursor.Pass pass = cursor.pass(700)) {
                while (pass.next()) {
                    changes.add((pass.isPut() ? "PUT" : pass.entry().deleteCause()) + " "
                            + pass.entry().key());
                }
                if (pass.isAtEnd()) {
                    return changes;
                }
            }
        }
    }

    private StoreOptions options() {
        return Stores.manual(SEGMENT_BYTES).clock(clockMillis::get);
    }

    private Store open() {
        return Store.open(folder, options());
    }
}
