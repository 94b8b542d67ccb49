package dev.tapekv.internal.cluster.config;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.tapekv.internal.disk.LocalDisk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Durable changes to folders of plain files. */
public final class Folders {
    private Folders() {}

    /** Its parent must exist. */
    public static Path create(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
            force(folder.resolve(".."));
        }
        return folder;
    }

    public static void force(Path folder) throws IOException {
        new LocalDisk(folder).forceFolder();
    }

    public static void forceFile(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.force(true);
        }
    }

    public static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(Files::isRegularFile).toList();
        }
    }

    public static void delete(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            for (Path file : files(folder)) {
                Files.delete(file);
            }
            Files.delete(folder);
        }
    }
}
