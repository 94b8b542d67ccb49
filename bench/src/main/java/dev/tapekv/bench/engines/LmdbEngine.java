package dev.tapekv.bench.engines;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/**
 * A writable mapping, no forcing, and read transactions and cursors that are renewed rather than made anew. Each put commits, as
 * it does in the other stores: it must outlive a killed process.
 */
final class LmdbEngine implements OrderedEngine {
    static final List<String> JVM_OPTIONS = List.of(
            "-D" + Env.DISABLE_CHECKS_PROP + "=true",
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

    private static final int MAX_SESSIONS = 4096;

    private final Shape shape;
    private final Env<ByteBuffer> environment;
    private final Dbi<ByteBuffer> database;

    LmdbEngine(Path folder, Shape shape) {
        this.shape = shape;
        environment = Env.create()
                .setMapSize((256L << 20) + 9 * shape.bytes())
                .setMaxReaders(MAX_SESSIONS)
                .open(folder.toFile(), EnvFlags.MDB_WRITEMAP, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_NOTLS);
        database = environment.openDbi("map", DbiFlags.MDB_CREATE);
    }

    @Override
    public OrderedSession newSession() {
        return new LmdbSession();
    }

    @Override
    public void close() {
        environment.close();
    }

    private final class LmdbSession implements OrderedSession {
        private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(shape.keyBytes());
        private final ByteBuffer valueBuffer = ByteBuffer.allocateDirect(shape.valueBytes());
        private final Txn<ByteBuffer> reading = environment.txnRead();
        private final Cursor<ByteBuffer> cursor = database.openCursor(reading);
        private final byte[] keyCopy = new byte[shape.keyBytes()];
        private final byte[] valueCopy = new byte[shape.valueBytes()];

        LmdbSession() {
            reading.reset();
        }

        @Override
        public void put(byte[] key, byte[] value) {
            database.put(keyBuffer.put(0, key), valueBuffer.put(0, value));
        }

        @Override
        public boolean get(byte[] key, byte[] value) {
            reading.renew();
            boolean found = copyOut(key, value);
            reading.reset();
            return found;
        }

        @Override
        public boolean getAll(byte[][] keys, byte[][] values) {
            reading.renew();
            boolean found = true;
            for (int index = 0; index < keys.length; index++) {
                found &= copyOut(keys[index], values[index]);
            }
            reading.reset();
            return found;
        }

        @Override
        public void range(byte[] from, int limit, boolean withValues, Visitor visitor) {
            reading.renew();
            cursor.renew(reading);
            boolean found = cursor.get(keyBuffer.put(0, from), GetOp.MDB_SET_RANGE);
            for (int left = limit; found; found = --left > 0 && cursor.next()) {
                cursor.key().get(0, keyCopy);
                if (withValues) {
                    cursor.val().get(0, valueCopy);
                }
                visitor.visit(keyCopy, valueCopy);
            }
            reading.reset();
        }

        private boolean copyOut(byte[] key, byte[] value) {
            ByteBuffer stored = database.get(reading, keyBuffer.put(0, key));
            if (stored != null) {
                stored.get(0, value);
            }
            return stored != null;
        }
    }
}
