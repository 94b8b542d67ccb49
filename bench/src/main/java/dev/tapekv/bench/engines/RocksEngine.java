package dev.tapekv.bench.engines;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Its own preset for point lookups (Bloom filters, and a hash index in each sorted block), with a block cache that holds all the data, and
 * fully compacted before it is read. The write-ahead log is on and never forced.
 */
final class RocksEngine implements OrderedEngine, OrderedEngine.OrderedSession {
    private final Options options;
    private final RocksDB database;
    private final byte[] keyCopy;
    private final byte[] valueCopy;
    /** Kept from range to range, which one thread reads, and refreshed only after a write. */
    private @Nullable RocksIterator iterator;

    private long iteratorSequence;

    RocksEngine(Path folder, Shape shape) {
        keyCopy = new byte[shape.keyBytes()];
        valueCopy = new byte[shape.valueBytes()];
        RocksDB.loadLibrary();
        options = new Options()
                .setCreateIfMissing(true)
                .optimizeForPointLookup(64 + 7 * shape.bytes() / 4_000_000)
                .setCompressionType(CompressionType.NO_COMPRESSION); // As in the other stores.
        try {
            database = RocksDB.open(options, folder.toString());
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
        fillBlockCache();
    }

    @Override
    public OrderedSession newSession() {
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
    public void range(byte[] from, int limit, boolean withValues, Visitor visitor) {
        RocksIterator entries = currentIterator();
        entries.seek(from);
        for (int left = limit; entries.isValid(); entries.next()) {
            entries.key(keyCopy);
            if (withValues) {
                entries.value(valueCopy);
            }
            visitor.visit(keyCopy, valueCopy);
            if (--left == 0) {
                break;
            }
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
        if (iterator != null) {
            iterator.close();
        }
        database.close();
        options.close();
    }

    private RocksIterator currentIterator() {
        long sequence = database.getLatestSequenceNumber();
        try {
            if (iterator == null) {
                iterator = database.newIterator();
            } else if (sequence != iteratorSequence) {
                iterator.refresh();
            }
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
        iteratorSequence = sequence;
        return iterator;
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
