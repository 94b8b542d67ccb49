package dev.tapekv.bench.engines;

import java.nio.file.Path;
import org.mapdb.DB;
import org.mapdb.DBMaker;
import org.mapdb.HTreeMap;
import org.mapdb.Serializer;

/** Its hash map in a mapped file that is allocated up front, without transactions. */
final class MapDbEngine implements Engine, Engine.Session {
    private final DB database;
    private final HTreeMap<byte[], byte[]> map;

    MapDbEngine(Path folder, int entries) {
        database = DBMaker.fileDB(folder.resolve("map.db").toFile())
                .fileMmapEnable()
                .fileMmapPreclearDisable()
                .allocateStartSize((long) entries * (KEY_BYTES + VALUE_BYTES))
                .make();
        map = database.hashMap("map", Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY)
                .createOrOpen();
    }

    @Override
    public Session newSession() {
        return this;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(key, value);
    }

    @Override
    public boolean get(byte[] key, byte[] value) {
        byte[] stored = map.get(key);
        if (stored != null) {
            System.arraycopy(stored, 0, value, 0, stored.length);
        }
        return stored != null;
    }

    @Override
    public void close() {
        database.close();
    }
}
