package dev.tapekv.internal.store;

import static dev.tapekv.internal.store.Stores.put;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tapekv.StoreClosedException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.testing.Eventually;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the tree is built and kept beside the writers. {@link RandomWrites} checks what it holds after every kind of write. */
class KeyOrderTest {
    private static final Slice START = new Slice();
    private static final int MANY = 60_000;

    @TempDir
    Path folder;

    private static <T> T whenReady(Store store, Function<ReadAccess, T> query) {
        while (true) {
            CompletableFuture<Void> ready;
            try (ReadAccess access = store.read()) {
                return query.apply(access);
            } catch (DataNotReadyException e) {
                ready = e.ready();
            }
            ready.join();
        }
    }

    private static long count(ReadAccess access) {
        return access.count(START, null);
    }

    private static List<String> keys(ReadAccess access) {
        List<String> keys = new ArrayList<>();
        access.keys(START, null, false, key -> keys.add(key.toString()));
        return keys;
    }

    private static void fill(Store store, int count) {
        for (int i = 0; i < count; i++) {
            put(store, "key" + i, "v");
        }
    }

    @Test
    void aLargeStoreIsPutInOrderOffTheLockWhileWritesGoOn() {
        long seed = Long.getLong("seed", 1);
        System.out.println("KeyOrderTest seed " + seed);
        try (Store store = Store.open(folder, new StoreOptions())) {
            fill(store, MANY);
            NavigableSet<String> model = new TreeSet<>(Stores.contentsOf(store).keySet());
            assertThat(store.stats().treeBytes()).isZero();
            try (ReadAccess access = store.read()) {
                assertThatThrownBy(() -> count(access)).isInstanceOf(DataNotReadyException.class);
            }
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                Random random = new Random(seed);
                for (int i = 0; i < 3 * MANY; i++) {
                    String key = "key" + random.nextInt(3 * MANY);
                    if (random.nextBoolean()) {
                        put(store, key, "w");
                        model.add(key);
                    } else {
                        Stores.delete(store, key);
                        model.remove(key);
                    }
                }
            });
            while (!writer.isDone()) {
                assertThat(whenReady(store, access -> count(access) - access.size())
                                .longValue())
                        .isZero();
            }
            writer.join();
            assertThat(whenReady(store, KeyOrderTest::keys).equals(List.copyOf(model)))
                    .isTrue();
        }
    }

    @Test
    void aGroupThatWritesMuchAndThenReadsARangeGetsThrough() {
        try (Store store = Store.open(folder, new StoreOptions())) {
            fill(store, 10);
            for (int attempt = 1; ; attempt++) {
                CompletableFuture<Void> ready;
                try (WriteAccess access = store.write()) {
                    access.begin();
                    access.clear();
                    for (int i = 0; i < MANY; i++) {
                        access.put(Slice.of("new" + i), Slice.of("v"));
                    }
                    assertThat(count(access)).isEqualTo(MANY);
                    break;
                } catch (DataNotReadyException e) {
                    ready = e.ready();
                }
                ready.join();
                assertThat(attempt).isLessThan(5);
            }
            assertThat(whenReady(store, KeyOrderTest::keys)).hasSize(10).allMatch(key -> key.startsWith("key"));
        }
    }

    @Test
    void aGroupThatReadsARangeBeforeAndAfterWritingMuchIsNotTurnedAway() {
        try (Store store = Store.open(folder, new StoreOptions());
                WriteAccess access = store.write()) {
            access.begin();
            assertThat(count(access)).isZero();
            for (int i = 0; i < MANY; i++) {
                access.put(Slice.of("new" + i), Slice.of("v"));
            }
            assertThat(count(access)).isEqualTo(MANY); // Another attempt would get no further.
        }
    }

    @Test
    void theTreeShrinksByItselfAfterDeletes() {
        try (Store store = Store.open(folder, new StoreOptions())) {
            fill(store, MANY);
            assertThat(whenReady(store, KeyOrderTest::count).longValue()).isEqualTo(MANY);
            long fullBytes = store.stats().treeBytes();
            for (int i = 100; i < MANY; i++) {
                Stores.delete(store, "key" + i);
            }
            Eventually.holds("the tree has shrunk", () -> store.stats().treeBytes() < fullBytes / 10);
            assertThat(whenReady(store, KeyOrderTest::keys)).hasSize(100);
        }
    }

    @Test
    void closingLetsAWaitingReaderGo() {
        Store store = Store.open(folder, new StoreOptions());
        fill(store, MANY);
        DataNotReadyException notReady;
        try (ReadAccess access = store.read()) {
            notReady = catchThrowableOfType(DataNotReadyException.class, () -> count(access));
        }
        store.close();
        assertThat(notReady.ready()).isCompleted();
        assertThatThrownBy(store::read).isInstanceOf(StoreClosedException.class);
    }

    @Test
    void withNoMemoryForTheTreeRangesFailAndWritesGoOn() {
        AtomicBoolean outOfMemory = new AtomicBoolean();
        Disk real = new LocalDisk(folder);
        Disk disk = (Disk) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Disk.class}, (self, method, arguments) -> {
                    if (method.getName().equals("allocate") && outOfMemory.get()) {
                        throw new OutOfMemoryError("planted");
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
        try (Store store = Store.open(disk, new StoreOptions())) {
            fill(store, MANY);
            outOfMemory.set(true);
            assertThatThrownBy(() -> whenReady(store, KeyOrderTest::count))
                    .hasMessageContainingAll("cannot keep the keys in order", "planted");
            outOfMemory.set(false);
            put(store, "later", "v");
            assertThat(Stores.get(store, "later")).isEqualTo("v");
        }
    }

    @Test
    void noFlippedBitHidesAKeyFromARangeInSilence() throws IOException {
        int victimBytes = RecordLayout.HEADER_BYTES + Long.BYTES + "victim".length() + "value".length();
        StoreOptions options = Stores.manual(8 << 10).clock(() -> 1000);
        for (int bit = 0; bit < victimBytes * 8; bit += 3) {
            Path each = folder.resolve("bit" + bit);
            try (Store store = Store.open(each, options)) {
                try (WriteAccess access = store.write()) {
                    access.put(Slice.of("victim"), Slice.of("value"), 1 << 12, null);
                }
                fill(store, 3);
                if (bit % 2 == 0) {
                    whenReady(store, KeyOrderTest::count);
                }
                Stores.flipBit(each.resolve(Segment.name(0)), Segment.HEADER_BYTES + bit / 8, bit % 8);
                assertThat(damageAndKeys(store)).as("bit %d", bit).containsExactly(1L, "key0", "key1", "key2");
                put(store, "victim", "healed");
                assertThat(damageAndKeys(store))
                        .as("bit %d", bit)
                        .containsExactly(0L, "key0", "key1", "key2", "victim");
            }
        }
    }

    private static List<Object> damageAndKeys(Store store) {
        List<Object> found = new ArrayList<>();
        Entry entry = new Entry();
        whenReady(
                store,
                access -> access.entries(
                        START, null, false, 9, entry, at -> found.add(at.key().toString())));
        found.add(0, entry.damagedSkipped());
        return found;
    }
}
