package dev.tapekv.internal.store;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.index.IndexCheckpoint;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** Changes a sound store's saved index, and mends its checksum, so that the fields behind it are reached. */
public final class IndexFuzzer {
    private IndexFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Map<String, byte[]> files = FuzzedStore.sound();
        byte[] file = files.get(IndexCheckpoint.NAME);
        int crcOffset = file.length - Integer.BYTES;
        ByteBuffer index = FuzzedStore.patch(file, crcOffset, input);
        index.putInt(crcOffset, Bytes.crc(index, crcOffset));
        FuzzedStore.check(files);
    }
}
