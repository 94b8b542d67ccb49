package dev.tapekv.bench.engines;

import dev.tapekv.bench.harness.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The embedded contenders. */
public enum Kind {
    TAPEKV("TapeKV", false),
    BASELINE(Run.BASELINE, false),
    TAPEKV_ORDERED("TapeKV, order in use", false),
    TAPEKV_SELDOM_ORDERED("TapeKV, order seldom read", false),
    CHRONICLE_MAP("Chronicle Map", false),
    HASH_MAP("HashMap", false),
    LMDB("LMDB", true),
    ROCKSDB("RocksDB", true),
    MAPDB("MapDB", true),
    MAPDB_TREE("MapDB", true),
    MVSTORE("MVStore", true);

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
            case TAPEKV, BASELINE, TAPEKV_ORDERED, TAPEKV_SELDOM_ORDERED ->
                1.5; // Until the log is full of dead records, and compaction is in its steady state.
            case CHRONICLE_MAP -> 0.4; // Until every mapped page is dirty: the first write to a clean one faults.
            case LMDB, MAPDB, MAPDB_TREE -> 0.15; // Nearly every page.
            case HASH_MAP, ROCKSDB, MVSTORE -> 0;
        };
    }

    Engine open(Path folder, Shape shape) throws IOException {
        return switch (this) {
            case TAPEKV, BASELINE -> new TapeKvEngine(folder);
            case TAPEKV_ORDERED -> new OrderInUseEngine(new TapeKvEngine(folder), 1 << 16);
            case TAPEKV_SELDOM_ORDERED -> new OrderInUseEngine(new TapeKvEngine(folder), 1_000_000);
            case CHRONICLE_MAP -> new ChronicleEngine(folder, shape.entries());
            case HASH_MAP -> new HashMapEngine(shape.entries());
            case LMDB -> new LmdbEngine(folder, shape);
            case ROCKSDB -> new RocksEngine(folder, shape);
            case MAPDB -> new MapDbEngine(folder, shape);
            case MAPDB_TREE -> new MapDbTreeEngine(folder, shape);
            case MVSTORE -> new MvStoreEngine(folder, shape);
        };
    }

    List<String> jvmOptions(int entries) {
        return switch (this) {
            case TAPEKV, BASELINE, TAPEKV_ORDERED, TAPEKV_SELDOM_ORDERED, MVSTORE -> List.of();
            case CHRONICLE_MAP -> ChronicleEngine.JVM_OPTIONS;
            case HASH_MAP -> HashMapEngine.jvmOptions(entries);
            case LMDB -> LmdbEngine.JVM_OPTIONS;
            case ROCKSDB, MAPDB, MAPDB_TREE -> List.of("--enable-native-access=ALL-UNNAMED");
        };
    }
}
