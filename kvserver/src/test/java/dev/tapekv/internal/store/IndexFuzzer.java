package dev.tapekv.internal.store;

import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.space.CheckpointFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** Changes a sound store's checkpoint, and mends its checksums, so that the fields behind them are reached. */
public final class IndexFuzzer {
    private static final int ENTRY_BYTES = 20;
    private static final int FOOTER_BYTES = 20;

    private IndexFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Map<String, byte[]> files = FuzzedStore.sound();
        byte[] file = files.get(CheckpointFiles.NAME);
        int footer = file.length - FOOTER_BYTES;
        int directory = footer - ENTRY_BYTES * Bytes.getInt(file, footer);
        ByteBuffer bytes = FuzzedStore.patch(file, directory, input);
        for (int entry = directory; entry < footer; entry += ENTRY_BYTES) {
            int length = bytes.getInt(entry + 4);
            bytes.putInt(entry + 16, Bytes.crc(bytes.slice((int) bytes.getLong(entry + 8), length), length));
        }
        int crcOffset = file.length - Integer.BYTES;
        bytes.putInt(crcOffset, Bytes.crc(bytes.slice(directory, crcOffset - directory), crcOffset - directory));
        FuzzedStore.check(files);
    }
}
