package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.ManifestFile;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.repair.DamageListener.Harm;
import dev.tapekv.internal.store.repair.StoreChecker;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage to a part is told by the key that owns it. */
class RepairPartsTest {
    private static final Slice LARGE = Slice.of("large").inSpace(3);
    private static final Slice HASH = Slice.of("hash").inSpace(5);
    private static final String VALUE = "x".repeat(100_000) + "needle" + "x".repeat(100_000);

    private final RecordedDamage found = new RecordedDamage();
    private long hashId;

    @ParameterizedTest(name = "saved index: {0}")
    @ValueSource(booleans = {true, false})
    void aStringIsLostWithOneOfItsChunks(boolean savedIndex) throws IOException {
        try (Store store = repair(savedIndex, "needle", 1);
                ReadAccess access = store.read()) {
            assertThat(found.harmed).containsOnly(entry("(3)large", Harm.LOST));
            assertThat(access.get(LARGE, new Entry())).isFalse();
            assertThat(access.size(Spaces.PARTS))
                    .as("the hash's owner record and parts")
                    .isEqualTo(3);
        }
    }

    @ParameterizedTest(name = "saved index: {0}")
    @ValueSource(booleans = {true, false})
    void aCollectionKeepsItsOtherParts(boolean savedIndex) throws IOException {
        try (Store store = repair(savedIndex, "first element", 1);
                ReadAccess access = store.read()) {
            assertThat(found.harmed).containsOnly(entry("(5)hash", Harm.INCOMPLETE));
            assertThat(access.get(new PartKey().of(hashId).addByte(2).slice(), new Entry()))
                    .isTrue();
            assertLargeIsWhole(access);
        }
    }

    @ParameterizedTest(name = "saved index: {0}")
    @ValueSource(booleans = {true, false})
    void anOwnerRecordIsWrittenAgain(boolean savedIndex) throws IOException {
        try (Store store = repair(savedIndex, "\3large", 1);
                ReadAccess access = store.read()) {
            assertThat(found.places).hasSize(1);
            assertThat(found.harmed).isEmpty();
            assertLargeIsWhole(access);
        }
    }

    @ParameterizedTest(name = "saved index: {0}")
    @ValueSource(booleans = {true, false})
    void chunksThatAreWipedOutAreMissed(boolean savedIndex) throws IOException {
        repair(savedIndex, "needle", 70_000).close();
        assertThat(found.harmed).containsEntry("(3)large", Harm.LOST);
    }

    private static void assertLargeIsWhole(ReadAccess access) {
        Entry entry = new Entry();
        assertThat(access.get(LARGE, entry)).isTrue();
        assertThat(Stores.Stored.of(entry).value().equals(VALUE)).isTrue();
    }

    /** Flips a bit of the text's first byte, or wipes more from there on. */
    private Store repair(boolean savedIndex, String text, int bytes) throws IOException {
        SimulatedDisk disk = MemoryFiles.emptyDisk();
        try (Store store = Store.open(disk, Stores.manual(1 << 20));
                WriteAccess access = store.write()) {
            access.put(LARGE, Slice.of(VALUE));
            hashId = access.newParts(HASH);
            access.put(new PartKey().of(hashId).addByte(1).slice(), Slice.of("first element"));
            access.put(new PartKey().of(hashId).addByte(2).slice(), Slice.of("second element"));
            access.putHeader(HASH, ValueType.HASH, hashId, Slice.of("2"), 0);
        }
        Map<String, byte[]> files = MemoryFiles.of(disk);
        files.keySet().removeIf(name -> !savedIndex && !name.equals(ManifestFile.NAME) && !Segment.isSegmentName(name));
        byte[] segment = files.get(Segment.name(0));
        int offset = new String(segment, ISO_8859_1).indexOf(text);
        Arrays.fill(segment, offset, offset + bytes, (byte) (segment[offset] ^ 1));

        SimulatedDisk repaired = MemoryFiles.emptyDisk();
        StoreChecker.repair(MemoryFiles.diskWith(files), repaired, found, System::currentTimeMillis);
        Store store = Store.open(repaired, Stores.manual(1 << 20));
        store.runMaintenance();
        return store;
    }
}
