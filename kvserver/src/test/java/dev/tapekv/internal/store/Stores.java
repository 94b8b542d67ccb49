package dev.tapekv.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.support.StoreOptions;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Short ways for tests to use a store, and to get at its files. */
final class Stores {
    private Stores() {}

    /** What a key holds, comparable with {@code equals}. */
    record Stored(String value, long version, long expiresAtMillis, String mediaType) {
        static Stored of(Entry entry) {
            return new Stored(
                    new String(entry.copyValue(), ISO_8859_1),
                    entry.version(),
                    entry.expiresAtMillis(),
                    entry.mediaType().toString());
        }

        boolean isExpiredAt(long nowMillis) {
            return expiresAtMillis != 0 && expiresAtMillis <= nowMillis;
        }

        @Override
        public String toString() {
            return value.length() + " bytes at version " + version;
        }
    }

    /** Without threads, so that nothing happens unless the test asks. */
    static StoreOptions manual(int segmentBytes) {
        StoreOptions options = new StoreOptions();
        options.segmentBytes(segmentBytes);
        options.backgroundThreads(false);
        options.historyBytes(0);
        return options;
    }

    static long put(Store store, String key, String value) {
        return store.put(Slice.of(key), Slice.of(value));
    }

    static boolean delete(Store store, String key) {
        try (WriteAccess access = store.write()) {
            return access.delete(Slice.of(key));
        }
    }

    static String get(Store store, String key) {
        try (ReadAccess access = store.read()) {
            Entry entry = new Entry();
            return access.get(Slice.of(key), entry) ? Stored.of(entry).value() : null;
        }
    }

    static Map<String, Stored> contentsOf(Store store) {
        Map<String, Stored> contents = new HashMap<>();
        try (ReadAccess access = store.read()) {
            Entry entry = new Entry();
            long cursor = 0;
            do {
                cursor = access.scan(
                        cursor, 100, entry, found -> contents.put(found.key().toString(), Stored.of(found)));
            } while (cursor != 0);
        }
        return contents;
    }

    static List<Path> filesOf(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    static long bytesOf(Path folder) throws IOException {
        return filesOf(folder).stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    /** What a killed process would leave, if nothing writes meanwhile. */
    static Path copyOf(Path folder, Path target) throws IOException {
        Files.createDirectories(target);
        for (Path file : filesOf(folder)) {
            if (!file.endsWith("lock")) {
                Files.copy(file, target.resolve(file.getFileName()));
            }
        }
        return target;
    }

    static void flipBit(Path file, long offset, int bit) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.seek(offset);
            int value = open.read();
            open.seek(offset);
            open.write(value ^ 1 << bit);
        }
    }
}
