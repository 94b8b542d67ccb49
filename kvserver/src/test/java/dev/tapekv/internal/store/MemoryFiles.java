package dev.tapekv.internal.store;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A store's files as plain arrays, to be spoiled and put on a disk again, thousands of times a second. */
final class MemoryFiles {
    private MemoryFiles() {}

    static SimulatedDisk emptyDisk() {
        return new SimulatedDisk(new Random(0));
    }

    static Map<String, byte[]> of(Disk disk) {
        Map<String, byte[]> files = new TreeMap<>();
        try {
            for (String name : disk.list()) {
                try (DiskFile file = disk.open(name)) {
                    files.put(name, new byte[(int) file.size()]);
                    file.read(0, ByteBuffer.wrap(files.get(name)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    static SimulatedDisk diskWith(Map<String, byte[]> files) throws IOException {
        SimulatedDisk disk = emptyDisk();
        write(files, disk);
        return disk;
    }

    static void write(Map<String, byte[]> files, Disk disk) throws IOException {
        for (Map.Entry<String, byte[]> named : files.entrySet()) {
            try (DiskFile file = disk.create(named.getKey())) {
                file.write(0, ByteBuffer.wrap(named.getValue()));
                file.force();
            }
        }
    }
}
