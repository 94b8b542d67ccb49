package dev.tapekv.bench.engines;

import dev.tapekv.KeyRange;
import dev.tapekv.embedded.EmbeddedStore;
import java.nio.file.Path;

/** The public API with its defaults: checksums on every read, and the log forced every second. */
final class TapeKvEngine implements OrderedEngine {
    private final EmbeddedStore store;

    TapeKvEngine(Path folder) {
        store = EmbeddedStore.open(folder);
    }

    @Override
    public OrderedSession newSession() {
        return new OrderedSession() {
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

            @Override
            public void visitAll(Visitor visitor) {
                store.scanUnordered(new byte[0]).forEach(item -> visitor.visit(item.key(), item.value()));
            }

            @Override
            public void range(byte[] from, int limit, boolean withValues, Visitor visitor) {
                KeyRange range = KeyRange.atLeast(from);
                if (limit == NO_LIMIT && withValues) {
                    store.scan(range).forEach(item -> visitor.visit(item.key(), item.value()));
                } else if (limit == NO_LIMIT) {
                    store.keys(range).forEach(key -> visitor.visit(key, key));
                } else if (withValues) {
                    store.range(range, limit).forEach(item -> visitor.visit(item.key(), item.value()));
                } else {
                    store.rangeKeys(range, limit).forEach(key -> visitor.visit(key, key));
                }
            }
        };
    }

    @Override
    public void close() {
        store.close();
    }
}
