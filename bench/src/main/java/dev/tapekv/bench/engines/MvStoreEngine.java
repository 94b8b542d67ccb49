package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Entries;
import java.nio.file.Path;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;

/** H2's tree in a file, with a cache on the heap that holds all of its pages. It is loaded in key order. */
final class MvStoreEngine implements OrderedEngine {
    private final MVStore store;
    private final MVMap<byte[], byte[]> map;

    MvStoreEngine(Path folder, Shape shape) {
        store = new MVStore.Builder()
                .fileName(folder.resolve("map.mv").toString())
                .cacheSize(64 + (int) ((3 * shape.bytes()) >> 20))
                .open();
        map = store.openMap(
                "map",
                new MVMap.Builder<byte[], byte[]>()
                        .keyType(ByteArrayDataType.INSTANCE)
                        .valueType(ByteArrayDataType.INSTANCE));
        newSession().range(new byte[0], NO_LIMIT, false, (key, value) -> {}); // Fills the cache.
    }

    @Override
    public void load(int entries) {
        Entries.putAllSorted(entries, map::put);
    }

    @Override
    public OrderedSession newSession() {
        return new OrderedSession() {
            private final byte[] keyCopy = new byte[KEY_BYTES];
            private final byte[] valueCopy = new byte[VALUE_BYTES];

            @Override
            public void put(byte[] key, byte[] value) {
                map.put(key.clone(), value.clone());
            }

            @Override
            public boolean get(byte[] key, byte[] value) {
                return Engine.copyOut(map.get(key), value);
            }

            @Override
            public void range(byte[] from, int limit, boolean withValues, Visitor visitor) {
                Cursor<byte[], byte[]> cursor = map.cursor(from);
                for (int count = 0; count < limit && cursor.hasNext(); count++) {
                    Engine.copyOut(cursor.next(), keyCopy); // The cursor gives the cache's own arrays.
                    if (withValues) {
                        Engine.copyOut(cursor.getValue(), valueCopy);
                    }
                    visitor.visit(keyCopy, valueCopy);
                }
            }
        };
    }

    @Override
    public void close() {
        store.close();
    }
}
