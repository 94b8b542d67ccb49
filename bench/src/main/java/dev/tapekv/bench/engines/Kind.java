package dev.tapekv.bench.engines;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The contenders of the map benchmark. */
public enum Kind {
    TAPEKV("TapeKV", false),
    CHRONICLE_MAP("Chronicle Map", false),
    HASH_MAP("HashMap", false),
    LMDB("LMDB", true),
    ROCKSDB("RocksDB", true),
    MAPDB("MapDB", true);

    public final String title;
    /** Loading it in every round would take minutes. */
    public final boolean loadsSlowly;

    Kind(String title, boolean loadsSlowly) {
        this.title = title;
        this.loadsSlowly = loadsSlowly;
    }

    public boolean isPersistent() {
        return this != HASH_MAP;
    }

    /** How often an entry is overwritten, on average, before that is timed. */
    public double warmUpOverwrites() {
        return switch (this) {
            case TAPEKV -> 1.5; // Until the log is full of dead records, and compaction is in its steady state.
            case CHRONICLE_MAP -> 0.4; // Until every mapped page is dirty: the first write to a clean one faults.
            case LMDB, MAPDB -> 0.15; // Nearly every page.
            case HASH_MAP, ROCKSDB -> 0;
        };
    }

    public Engine open(Path folder, int entries) throws IOException {
        return switch (this) {
            case TAPEKV -> new TapeKvEngine(folder);
            case CHRONICLE_MAP -> new ChronicleEngine(folder, entries);
            case HASH_MAP -> new HashMapEngine(entries);
            case LMDB -> new LmdbEngine(folder, entries);
            case ROCKSDB -> new RocksEngine(folder, entries);
            case MAPDB -> new MapDbEngine(folder, entries);
        };
    }

    public List<String> jvmOptions(int entries) {
        return switch (this) {
            case TAPEKV -> List.of();
            case CHRONICLE_MAP -> ChronicleEngine.JVM_OPTIONS;
            case HASH_MAP -> HashMapEngine.jvmOptions(entries);
            case LMDB -> LmdbEngine.JVM_OPTIONS;
            case ROCKSDB, MAPDB -> List.of("--enable-native-access=ALL-UNNAMED");
        };
    }
}
