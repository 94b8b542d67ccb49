package dev.tapekv.bench.harness;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Adds up the segments that a TapeKV folder has had, the cleaner's too. It misses one that comes and goes between two looks. */
public final class LogMeter {
    private final File folder;
    private final Map<String, Long> lengths = new HashMap<>();

    public LogMeter(Path folder) {
        this.folder = folder.toFile();
    }

    /** Takes a look, and returns the bytes so far. */
    public long totalBytes() {
        for (File file : Objects.requireNonNull(folder.listFiles((parent, name) -> name.endsWith(".tape")))) {
            long length = file.length();
            if (length > 0) { // Or it has just been deleted.
                lengths.put(file.getName(), length);
            }
        }
        return lengths.values().stream().mapToLong(Long::longValue).sum();
    }
}
