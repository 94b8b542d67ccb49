package dev.tapekv.bench.engines;

import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;

/** The public API with its defaults: checksums on every read, and the log forced every second. */
final class TapeKvEngine implements Engine {
    private final EmbeddedStore store;

    TapeKvEngine(Path folder) {
        store = EmbeddedStore.open(folder);
    }

    @Override
    public Session newSession() {
        return new Session() {
            private final int[] lengths = new int[BATCH_KEYS];

            @Override
            public void put(byte[] key, byte[] value) {
                store.put(key, value);
            }

            @Override
            public boolean get(byte[] key, byte[] value) {
                return store.read(key, value) >= 0;
            }

            @Override
            public boolean getAll(byte[][] keys, byte[][] values) {
                store.readAll(keys, values, lengths);
                boolean found = true;
                for (int length : lengths) {
                    found &= length == VALUE_BYTES;
                }
                return found;
            }
        };
    }

    @Override
    public void close() {
        store.close();
    }
}
