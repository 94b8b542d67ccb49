package dev.tapekv.internal.store;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.log.ManifestFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** Changes a sound store's manifest, and mends its checksum, so that the fields behind it are reached. */
public final class ManifestFuzzer {
    private ManifestFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Map<String, byte[]> files = FuzzedStore.sound();
        byte[] file = files.get(ManifestFile.NAME);
        int slotBytes = ManifestFile.read(MemoryFiles.diskWith(files)).bytes();
        int crcOffset = slotBytes - Integer.BYTES;
        System.arraycopy(file, ManifestFile.SLOT_STRIDE, file, 0, slotBytes);
        ByteBuffer slot = FuzzedStore.patch(file, crcOffset, input);
        slot.putInt(crcOffset, Bytes.crc(slot, crcOffset));
        if (input.length % 3 == 0) {
            System.arraycopy(file, 0, file, ManifestFile.SLOT_STRIDE, slotBytes);
        }
        FuzzedStore.check(files);
    }
}
