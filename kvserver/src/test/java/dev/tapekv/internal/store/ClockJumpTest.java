package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.contentsOf;
import static dev.tapekv.internal.store.Stores.get;
import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreClock;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.RespClient;
import dev.tapekv.internal.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A clock that was a year ahead, and is right again. {@link PowerCutTest} adds crashes to that. */
class ClockJumpTest {
    private static final long TODAY = 1_800_000_000_000L;
    private static final long HOUR = 3_600_000;
    private static final long YEAR = 365 * 24 * HOUR;

    private final AtomicLong clock = new AtomicLong(TODAY);
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final StoreOptions options =
            Stores.manual(1 << 20).clock(clock::get).onWarning(warnings::add);

    @TempDir
    Path temp;

    @ParameterizedTest(name = "with a restart: {0}")
    @ValueSource(booleans = {true, false})
    void expiryWorksAgainAndWhatHadExpiredStaysGone(boolean restart) throws IOException {
        Store store = Store.open(temp.resolve("data"), options);
        put(store, "swept", "older, and without an expiry");
        putFor(store, "swept", HOUR);
        putFor(store, "renewed", HOUR);
        putFor(store, "renewed", 2 * YEAR);
        clock.set(TODAY + YEAR);
        store.runMaintenance();
        putFor(store, "unswept", 1);
        long lastVersion = putFor(store, "set meanwhile", HOUR);
        clock.incrementAndGet();
        assertThat(get(store, "unswept")).isNull();
        if (restart) {
            store.close();
        }
        clock.set(TODAY);
        store = restart ? Store.open(temp.resolve("data"), options) : store;

        assertThat(putFor(store, "brief", 500)).isGreaterThan(lastVersion);
        putFor(store, "new", HOUR);
        assertThat(get(store, "brief")).isNotNull();
        clock.addAndGet(500);
        assertThat(contentsOf(store)).containsOnlyKeys("renewed", "set meanwhile", "new");
        assertThat(store.stats().clockCorrections()).isEqualTo(1);
        assertThat(warnings).singleElement().asString().contains("2028-01-15T", "set back to 2027-01-15T");

        Path killed = Stores.copyOf(temp.resolve("data"), temp.resolve("killed"));
        store.close();
        Path repaired = repair(killed, "repaired");
        for (Path folder : List.of(temp.resolve("data"), killed, repaired)) {
            try (Store reopened = Store.open(folder, options)) {
                assertThat(contentsOf(reopened)).containsOnlyKeys("renewed", "set meanwhile", "new");
                assertThat(put(reopened, "later", "value")).isGreaterThan(lastVersion);
                assertThat(reopened.stats().clockCorrections()).isZero();
            }
        }
        Files.delete(killed.resolve(ManifestFile.NAME));
        try (Store reopened = Store.open(repair(killed, "without a manifest"), options)) {
            assertThat(contentsOf(reopened)).containsOnlyKeys("renewed", "set meanwhile", "new", "later");
        }
    }

    @Test
    void aSmallStepBackIsWaitedOut() {
        try (Store store = Store.open(temp, options)) {
            put(store, "key", "value");
            clock.addAndGet(-StoreClock.MAX_WAIT_MILLIS);
            store.runMaintenance();
            assertThat(timeOf(store)).isEqualTo(TODAY);
            assertThat(store.stats().aheadOfClockMillis()).isEqualTo(StoreClock.MAX_WAIT_MILLIS);
            assertThat(warnings).isEmpty();
        }
    }

    @Test
    void aLargeStoreIsSweptInTheBackgroundWhileWritesGoOn() {
        try (Store store = Store.open(temp, options)) {
            putFor(store, "first", HOUR);
            for (int i = 0; i < 200; i++) {
                put(store, "large" + i, "x".repeat(60_000));
            }
            putFor(store, "last", HOUR);
            clock.set(TODAY + YEAR);
            assertThat(timeOf(store)).isEqualTo(TODAY + YEAR);
            clock.set(TODAY);

            assertThat(timeOf(store)).isEqualTo(TODAY + YEAR);
            assertThat(warnings).singleElement().asString().contains("stands still");
            put(store, "first", "written again");
            putFor(store, "expired at once", -1);
            store.runMaintenance();

            assertThat(timeOf(store)).isEqualTo(TODAY);
            assertThat(get(store, "first")).isEqualTo("written again");
            assertThat(contentsOf(store)).hasSize(201);
        }
    }

    @Test
    void damageDoesNotHideExpiredKeysFromTheSweep() throws IOException {
        try (Store store = Store.open(temp, options)) {
            put(store, "damaged", "value");
            putFor(store, "expired", HOUR);
            clock.set(TODAY + YEAR);
            assertThat(get(store, "expired")).isNull();
        }
        Stores.flipBit(temp.resolve(Segment.name(0)), Segment.HEADER_BYTES, 0);
        clock.set(TODAY);
        try (Store store = Store.open(temp, options)) {
            assertThat(timeOf(store)).isEqualTo(TODAY);
            assertThat(get(store, "expired")).isNull();
        }
    }

    @Test
    void aVersionThatAPowerCutTookIsNotGivenAgainWhileVersionsOnlyCount() {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        clock.set(TODAY + YEAR);
        Store store = Store.open(disk, options);
        put(store, "key", "value");
        clock.set(TODAY);
        store.runMaintenance();
        long given = 0;
        for (int cuts = 0; cuts < 20; cuts++) {
            long version = putFor(store, "key", HOUR);
            assertThat(version).isGreaterThan(given);
            given = version;
            disk.cutPower();
            store = Store.open(disk, options);
            assertThat(store.stats().clockCorrections()).isZero();
        }
    }

    @Test
    void theFirstCommandAfterTheJumpCountsFromTheRightTime() {
        clock.set(TODAY + YEAR);
        try (TestServer server = TestServer.start(temp, options, TestServer.tcpOnly());
                RespClient client = RespClient.connect(server.port())) {
            assertThat(client.call("FLUSHALL")).isEqualTo("+OK");
            clock.set(TODAY);
            client.call("SET", "relative", "v", "PX", 500);
            client.call("SET", "absolute", "v", "PXAT", TODAY + HOUR);
            clock.addAndGet(500);

            assertThat(client.call("GET", "relative")).isNull();
            assertThat(client.call("PTTL", "absolute")).isEqualTo(HOUR - 500);
            assertThat(client.text("INFO", "everything")).contains("clock_corrections_total:1");
        }
    }

    private Path repair(Path folder, String name) throws IOException {
        StoreChecker.repair(new LocalDisk(folder), new LocalDisk(temp.resolve(name)), new RecordedDamage(), clock::get);
        return temp.resolve(name);
    }

    private static long putFor(Store store, String key, long millis) {
        try (WriteAccess access = store.write()) {
            return access.put(Slice.of(key), Slice.of("value"), access.now() + millis, null);
        }
    }

    private static long timeOf(Store store) {
        try (WriteAccess access = store.write()) {
            return access.now();
        }
    }
}
