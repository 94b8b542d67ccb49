package dev.tapekv.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.PinnedValue;
import dev.tapekv.internal.store.support.StoreOptions;
import dev.tapekv.internal.types.ExpiryCondition;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.Strings;
import dev.tapekv.internal.types.collection.KeyCopy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that are kept as parts: chunked strings, and the sweeping of what deleted ones leave. */
class PartsTest {
    private static final Slice KEY = Slice.of("key");

    @TempDir
    Path temp;

    private static Store open(Path folder) {
        return Store.open(folder, Stores.manual(1 << 20));
    }

    private static void write(Store store, Consumer<Keys> work) {
        try (WriteAccess access = store.write()) {
            work.accept(new Keys().use(access));
        }
    }

    private static long bytesWritten(Store store, Consumer<Keys> work) {
        try (WriteAccess access = store.write()) {
            long before = store.stats().liveBytes() + store.stats().deadBytes();
            work.accept(new Keys().use(access));
            return store.stats().liveBytes() + store.stats().deadBytes() - before;
        }
    }

    private static long parts(Store store) {
        try (ReadAccess access = store.read()) {
            return access.size(Spaces.PARTS);
        }
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    @Test
    void smallChangesToALargeValueWriteLittle() {
        try (Store store = open(temp)) {
            Slice suffix = Slice.of(new byte[250]);
            long appended = 0;
            for (int i = 0; i < 4000; i++) {
                appended += bytesWritten(store, keys -> new Strings(keys).append(KEY, suffix, MemoryQuota.UNLIMITED));
            }
            assertThat(appended).isBetween(1_000_000L, 6L << 20);

            assertThat(bytesWritten(store, keys -> keys.expire(KEY, Long.MAX_VALUE - 9, ExpiryCondition.ALWAYS)))
                    .isBetween(1L, 100L);
            assertThat(bytesWritten(store, keys -> keys.rename(KEY, Slice.of("other"), true)))
                    .isBetween(1L, 300L);
            store.runMaintenance();
            assertThat(Stores.get(store, "other")).hasSize(1_000_000);
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void chunkedStringsActLikeArrays(long seed) throws IOException {
        System.out.println("PartsTest seed " + seed);
        Random random = new Random(seed);
        Map<String, byte[]> model = new HashMap<>();
        Store store = open(temp.resolve("0"));
        Path folder = temp.resolve("0");
        for (int step = 1; step <= 400; step++) {
            boolean undone = random.nextInt(6) == 0;
            Map<String, byte[]> changed = undone ? new HashMap<>(model) : model;
            write(store, keys -> {
                keys.writer().begin();
                change(random, keys, changed);
                if (!undone) {
                    keys.writer().commit();
                }
            });
            if (step % 100 == 0) {
                folder = Stores.copyOf(folder, temp.resolve(Integer.toString(step)));
                store.close();
                store = open(folder);
            }
            if (step % 10 == 0) {
                store.runMaintenance();
                check(random, store, model);
            }
        }
        write(store, keys -> model.keySet().forEach(name -> keys.delete(keyOf(name))));
        store.runMaintenance();
        assertThat(parts(store)).isZero();
        assertThat(store.stats().liveBytes()).isZero();
        store.close();
    }

    /** The digit names the database. */
    private static Slice keyOf(String name) {
        return Slice.of(name.substring(1)).inSpace(name.charAt(0) - '0');
    }

    private static String anyName(Random random) {
        return random.nextInt(2) + "k" + random.nextInt(2);
    }

    private static void change(Random random, Keys keys, Map<String, byte[]> model) {
        String name = anyName(random);
        String other = anyName(random);
        byte[] old = model.getOrDefault(name, new byte[0]);
        byte[] value = bytes(random, 1 + random.nextInt(1 << (6 + random.nextInt(12))));
        switch (random.nextInt(12)) {
            case 0, 1 -> {
                new Strings(keys).put(keyOf(name), Slice.of(value));
                model.put(name, value);
            }
            case 2 -> assertThat(keys.delete(keyOf(name))).isEqualTo(model.remove(name) != null);
            case 3 -> {
                if (!name.equals(other) && KeyCopy.copy(keys, keyOf(name), keyOf(other), true)) {
                    model.put(other, old);
                }
            }
            case 4 -> {
                if (model.containsKey(name) && keys.rename(keyOf(name), keyOf(other), true)) {
                    model.put(other, model.remove(name));
                }
            }
            case 5 -> {
                keys.clear(name.charAt(0) - '0');
                model.keySet().removeIf(each -> each.charAt(0) == name.charAt(0));
            }
            default -> {
                int offset = random.nextBoolean() ? old.length : random.nextInt(old.length + 9000);
                byte[] patched = Arrays.copyOf(old, Math.max(old.length, offset + value.length));
                System.arraycopy(value, 0, patched, offset, value.length);
                assertThat(new Strings(keys).setRange(keyOf(name), offset, Slice.of(value), MemoryQuota.UNLIMITED))
                        .isEqualTo(patched.length);
                model.put(name, patched);
            }
        }
    }

    private static void check(Random random, Store store, Map<String, byte[]> model) {
        try (ReadAccess access = store.read()) {
            assertThat(access.size(0) + access.size(1)).isEqualTo(model.size());
            Entry entry = new Entry();
            model.forEach((name, value) -> {
                assertThat(access.get(keyOf(name), entry)).isTrue();
                assertThat(Arrays.mismatch(entry.copyValue(), value)).isEqualTo(-1);
                if (entry.isChunked()) {
                    int from = random.nextInt(value.length);
                    byte[] range = new byte[1 + random.nextInt(value.length - from)];
                    try (PinnedValue pinned = entry.pin(from, from + range.length)) {
                        assertThat(pinned.read(range, 0, range.length)).isEqualTo(range.length);
                    }
                    assertThat(Arrays.mismatch(range, 0, range.length, value, from, from + range.length))
                            .isEqualTo(-1);
                }
            });
        }
    }

    @Test
    void damageShowsInTheChunkThatHasItAndNowhereElse() throws IOException {
        try (Store store = open(temp)) {
            Stores.put(store, "key", "x".repeat(100_000) + "MARK" + "x".repeat(100_000));
            for (Path file : Stores.filesOf(temp)) {
                int offset = file.endsWith("lock")
                        ? -1
                        : Files.readString(file, StandardCharsets.ISO_8859_1).indexOf("MARK");
                if (offset >= 0) {
                    Stores.flipBit(file, offset, 0);
                }
            }
            try (ReadAccess access = store.read()) {
                Entry entry = new Entry();
                byte[] slice = new byte[10];
                assertThat(access.get(KEY, entry)).isTrue();
                entry.copyValue(150_000, slice, 0, 10);
                assertThat(slice).containsOnly('x');
                assertThatThrownBy(() -> entry.copyValue(100_010, slice, 0, 10))
                        .isInstanceOf(DamagedDataException.class);
                assertThatThrownBy(entry::pin).isInstanceOf(DamagedDataException.class);
                access.scan(0, 1 << 20, entry, Entry::copyValue);
                assertThat(entry.damagedSkipped()).isEqualTo(1);
            }
        }
    }

    @Test
    void partsThatAReplayBringsBackAreSweptAgain() throws IOException {
        Path killed;
        try (Store store = open(temp.resolve("store"))) {
            for (String name : new String[] {"kept", "key"}) {
                write(store, keys -> {
                    long id = keys.writer().newParts(Slice.of(name));
                    for (int i = 0; i < 1000; i++) {
                        keys.writer().put(new PartKey().of(id).addLong(i).slice(), KEY);
                    }
                    keys.writer().putHeader(Slice.of(name), ValueType.SET, id, KEY, 0);
                });
            }
            Stores.delete(store, "key");
            killed = Stores.copyOf(temp.resolve("store"), temp.resolve("killed"));
        }
        try (Store store = open(killed)) {
            assertThat(parts(store)).isEqualTo(2002);
            store.runMaintenance();
            assertThat(parts(store)).isEqualTo(1001);
        }
    }

    @Test
    void aLargePutThatIsRefusedLeavesTheRoomToSmallerOnes() {
        SimulatedDisk disk = new SimulatedDisk(new Random(1));
        disk.capacityBytes = 1 << 20;
        try (Store store = Store.open(disk, Stores.manual(32 << 10))) {
            assertThatThrownBy(() -> store.put(KEY, Slice.of(new byte[2 << 20])))
                    .isInstanceOf(DiskFullException.class);
            assertThat(store.stats().deadBytes()).isZero();
            store.put(KEY, Slice.of(new byte[400 << 10]));
        }
    }

    @Test
    void theTreeOfPartsIsKeptBeforeAnybodyAsksForIt() {
        try (Store store = Store.open(temp, new StoreOptions())) {
            store.runMaintenance(); // The sweeper's first search would ask for it.
            write(store, keys -> {
                long id = keys.writer().newParts(KEY);
                for (int i = 0; i < 20_000; i++) {
                    keys.writer().put(new PartKey().of(id).addLong(i).slice(), KEY);
                }
                keys.writer().putHeader(KEY, ValueType.SET, id, KEY, 0);
            });
            store.runMaintenance();
            assertThat(store.stats().treeBytes()).isPositive();
        }
    }
}
