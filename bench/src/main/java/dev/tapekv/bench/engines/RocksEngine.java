package dev.tapekv.bench.engines;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Its own preset for point lookups (Bloom filters and a hash index), with a block cache that holds all the data, and
 * fully compacted before it is read. The write-ahead log is on and never forced.
 */
final class RocksEngine implements Engine, Engine.Session {
    private final Options options;
    private final RocksDB database;

    RocksEngine(Path folder, int entries) {
        RocksDB.loadLibrary();
        options = new Options()
                .setCreateIfMissing(true)
                .optimizeForPointLookup(64 + entries * 200L / 1_000_000)
                .setCompressionType(CompressionType.NO_COMPRESSION); // As in the other stores.
        try {
            database = RocksDB.open(options, folder.toString());
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
        fillBlockCache();
    }

    @Override
    public Session newSession() {
        return this;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        try {
            database.put(key, value);
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean get(byte[] key, byte[] value) {
        try {
            return database.get(key, value) != RocksDB.NOT_FOUND;
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public boolean getAll(byte[][] keys, byte[][] values) {
        try {
            List<byte[]> stored = database.multiGetAsList(Arrays.asList(keys));
            if (stored.contains(null)) {
                return false;
            }
            stored.toArray(values); // They are copies already.
            return true;
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void optimize() {
        try {
            database.compactRange();
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        database.close();
        options.close();
    }

    private void fillBlockCache() {
        try (RocksIterator entries = database.newIterator()) {
            entries.seekToFirst();
            while (entries.isValid()) {
                entries.next();
            }
        }
    }
}
