package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Entries;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Map;
import org.mapdb.BTreeMap;
import org.mapdb.DB;
import org.mapdb.Serializer;

/** Its B-tree with the values in the leaves, built by its bulk loader from sorted entries. */
final class MapDbTreeEngine implements OrderedEngine {
    private final DB database;

    MapDbTreeEngine(Path folder, Shape shape) {
        database = MapDbEngine.openDatabase(folder, shape);
    }

    @Override
    public void load(int entries) {
        DB.TreeMapSink<byte[], byte[]> sink = tree().createFromSink();
        Entries.putAllSorted(entries, sink::put);
        sink.create();
    }

    @Override
    public OrderedSession newSession() {
        BTreeMap<byte[], byte[]> map = tree().createOrOpen();
        return new OrderedSession() {
            @Override
            public void put(byte[] key, byte[] value) {
                map.put(key, value);
            }

            @Override
            public boolean get(byte[] key, byte[] value) {
                return Engine.copyOut(map.get(key), value);
            }

            @Override
            public void range(byte[] from, int limit, boolean withValues, Visitor visitor) {
                // It deserializes whole leaves, so keys alone save nothing.
                Iterator<Map.Entry<byte[], byte[]>> entries = map.entryIterator(from, true, null, false);
                for (int count = 0; count < limit && entries.hasNext(); count++) {
                    Map.Entry<byte[], byte[]> entry = entries.next();
                    visitor.visit(entry.getKey(), entry.getValue());
                }
            }
        };
    }

    @Override
    public void close() {
        database.close();
    }

    private DB.TreeMapMaker<byte[], byte[]> tree() {
        return database.treeMap("map", Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY);
    }
}
