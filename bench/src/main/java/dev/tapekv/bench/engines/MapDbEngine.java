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

    MapDbEngine(Path folder, Shape shape) {
        database = openDatabase(folder, shape);
        map = database.hashMap("map", Serializer.BYTE_ARRAY, Serializer.BYTE_ARRAY)
                .createOrOpen();
    }

    static DB openDatabase(Path folder, Shape shape) {
        return DBMaker.fileDB(folder.resolve("map.db").toFile())
                .fileMmapEnable()
                .fileMmapPreclearDisable()
                .allocateStartSize(shape.bytes())
                .make();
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
        return Engine.copyOut(map.get(key), value);
    }

    @Override
    public void close() {
        database.close();
    }
}
