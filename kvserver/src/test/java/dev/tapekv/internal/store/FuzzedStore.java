package dev.tapekv.internal.store;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.Stores.Stored;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.KeyHash;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Manifest;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.SegmentTable;
import dev.tapekv.internal.store.repair.CheckResult;
import dev.tapekv.internal.store.repair.DamageListener;
import dev.tapekv.internal.store.repair.StoreChecker;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.TreeMap;

/** What the fuzzers of the store's files share: a sound store to start from, and what must hold for any files. */
final class FuzzedStore {
    static final long NOW_MILLIS = 1000;
    static final int SEGMENT_BYTES = 1024;
    static final Manifest MANIFEST = new Manifest(
            Manifest.FORMAT, 0, 1, new KeyHash(0x1234_5678_9ABC_DEF1L, -77), SegmentTable.chainFrom(0, 0), 0, 0, 0);

    private static final Map<String, byte[]> SOUND = soundFiles();

    private FuzzedStore() {}

    private static StoreOptions options() {
        return Stores.manual(SEGMENT_BYTES).clock(() -> NOW_MILLIS);
    }

    private static Map<String, byte[]> soundFiles() {
        Disk disk = MemoryFiles.emptyDisk();
        try {
            ManifestFile.create(disk, MANIFEST);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        try (Store store = Store.open(disk, options());
                WriteAccess access = store.write()) {
            for (int i = 0; i < 24; i++) {
                access.put(Slice.of("key" + i % 8), Slice.of("v".repeat(60)), i % 3 == 0 ? 2 * NOW_MILLIS : 0, null);
            }
        }
        return MemoryFiles.of(disk);
    }

    static Map<String, byte[]> sound() {
        Map<String, byte[]> files = new TreeMap<>();
        SOUND.forEach((name, bytes) -> files.put(name, bytes.clone()));
        return files;
    }

    /** Each three bytes of the input are an offset, and a byte to put there. */
    static ByteBuffer patch(byte[] file, int length, byte[] input) {
        for (int i = 0; i + 3 <= input.length; i += 3) {
            file[((input[i] & 0xFF) | (input[i + 1] & 0xFF) << 8) % length] = input[i + 2];
        }
        return ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Nothing fails but with a {@link TapeKvException}, what verifies opens, and a repair gives a working store. */
    static void check(Map<String, byte[]> files) throws IOException {
        Disk repaired = MemoryFiles.emptyDisk();
        CheckResult result;
        try {
            result = StoreChecker.repair(
                    MemoryFiles.diskWith(files), repaired, DamageListener.IGNORED, () -> NOW_MILLIS);
        } catch (TapeKvException notOfThisFormat) {
            return;
        }
        Map<String, Stored> saved = use(repaired, true);
        try {
            if (!use(MemoryFiles.diskWith(files), false).equals(saved) && result.isSound()) {
                throw new AssertionError("recovery and repair disagree on a sound store");
            }
        } catch (TapeKvException refused) {
            if (result.isSound()) {
                throw new AssertionError("a store that verifies does not work", refused);
            }
        }
    }

    /** Returns what it held at first. */
    private static Map<String, Stored> use(Disk disk, boolean repaired) {
        try (Store store = Store.open(disk, options())) {
            Map<String, Stored> contents = Stores.contentsOf(store);
            long version = Stores.put(store, "key0", "v".repeat(3 * SEGMENT_BYTES));
            // With a saved index, a store has only its manifest's word for the last version. A repair reads them all.
            boolean grows = !repaired || contents.values().stream().allMatch(old -> old.version() < version);
            if (version <= 0 || !grows) {
                throw new AssertionError("versions do not grow");
            }
            Stores.delete(store, "key0");
            store.runMaintenance();
            Stores.contentsOf(store);
            return contents;
        }
    }
}
