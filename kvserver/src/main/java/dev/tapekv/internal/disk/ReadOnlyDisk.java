package dev.tapekv.internal.disk;

import static java.nio.file.StandardOpenOption.READ;

import dev.tapekv.TapeKvException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A real folder that is only looked at: it needs no right to write, and every change is refused. */
public final class ReadOnlyDisk implements Disk {

    private final Path folder;
    private @Nullable FolderLock lock;

    public ReadOnlyDisk(Path folder) {
        this.folder = folder;
    }

    /** Keeps owners out, but not other processes that only read. A folder without a lock file has no owner. */
    @Override
    public void lock() throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new TapeKvException(folder + (Files.exists(folder) ? " is not a folder" : " does not exist"));
        }
        if (Files.exists(folder.resolve(LocalDisk.LOCK_FILE))) {
            lock = FolderLock.take(folder, true);
        }
    }

    @Override
    public List<String> list() throws IOException {
        return new LocalDisk(folder).list();
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return new LocalFile(folder.resolve(name), READ);
    }

    public BasicFileAttributes attributes(String name) throws IOException {
        return Files.readAttributes(folder.resolve(name), BasicFileAttributes.class);
    }

    @Override
    public DiskFile create(String name) throws IOException {
        throw refusal();
    }

    @Override
    public void rename(String from, String to) throws IOException {
        throw refusal();
    }

    @Override
    public void delete(String name) throws IOException {
        throw refusal();
    }

    @Override
    public void forceFolder() throws IOException {
        throw refusal();
    }

    @Override
    public long usableBytes() {
        return 0;
    }

    @Override
    public Mapping allocate(int bytes) {
        return NativeMemory.allocate(bytes);
    }

    @Override
    public long overheadBytes() {
        return 0;
    }

    @Override
    public String describe(String name) {
        return folder.resolve(name).toString();
    }

    @Override
    public void close() throws IOException {
        try (FolderLock unusedLock = lock) {
            lock = null;
        }
    }

    private static IOException refusal() {
        return new IOException("the folder is open for reading only");
    }
}
