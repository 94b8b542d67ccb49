package dev.tapekv.bench.engines;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Txn;

/**
 * A writable mapping, no forcing, and read transactions that are renewed rather than made anew. Each put commits, as
 * it does in the other stores: it must outlive a killed process.
 */
final class LmdbEngine implements Engine {
    static final List<String> JVM_OPTIONS = List.of(
            "-D" + Env.DISABLE_CHECKS_PROP + "=true",
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

    private static final int MAX_SESSIONS = 4096;

    private final Env<ByteBuffer> environment;
    private final Dbi<ByteBuffer> database;

    LmdbEngine(Path folder, int entries) {
        environment = Env.create()
                .setMapSize((64L << 20) + entries * 1024L)
                .setMaxReaders(MAX_SESSIONS)
                .open(folder.toFile(), EnvFlags.MDB_WRITEMAP, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_NOTLS);
        database = environment.openDbi("map", DbiFlags.MDB_CREATE);
    }

    @Override
    public Session newSession() {
        return new LmdbSession();
    }

    @Override
    public void close() {
        environment.close();
    }

    private final class LmdbSession implements Session {
        private final ByteBuffer keyBuffer = ByteBuffer.allocateDirect(KEY_BYTES);
        private final ByteBuffer valueBuffer = ByteBuffer.allocateDirect(VALUE_BYTES);
        private final Txn<ByteBuffer> reading = environment.txnRead();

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

        private boolean copyOut(byte[] key, byte[] value) {
            ByteBuffer stored = database.get(reading, keyBuffer.put(0, key));
            if (stored != null) {
                stored.get(0, value);
            }
            return stored != null;
        }
    }
}
