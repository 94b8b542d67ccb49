package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Entries;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The yardstick: presized, on a roomy heap, with no lock and nothing on disk. */
final class HashMapEngine implements Engine, Engine.Session {
    private record Key(long high, long low) {
        Key(byte[] bytes) {
            this(Entries.longAt(bytes, 0), Entries.longAt(bytes, Long.BYTES));
        }
    }

    private final Map<Key, byte[]> map;

    HashMapEngine(int entries) {
        map = new HashMap<>(entries / 3 * 4 + 4);
    }

    static List<String> jvmOptions(int entries) {
        long megabytes = 100 + entries * 500L / 1_000_000;
        return List.of("-Xms" + megabytes + "m", "-Xmx" + megabytes + "m");
    }

    @Override
    public Session newSession() {
        return this;
    }

    @Override
    public void put(byte[] key, byte[] value) {
        map.put(new Key(key), value.clone());
    }

    @Override
    public boolean get(byte[] key, byte[] value) {
        return Engine.copyOut(map.get(new Key(key)), value);
    }

    @Override
    public void close() {
        map.clear();
    }
}
