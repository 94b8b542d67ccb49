package dev.tapekv.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tapekv.TapeKvException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real folder. Nothing is created until {@link #lock}. */
public final class LocalDisk implements FolderTree {
    public static final String LOCK_FILE = "lock";

    private static final boolean CAN_FORCE_FOLDERS = File.separatorChar == '/';

    private final Path folder;
    private final File folderAsFile;
    private final DeletedFiles deleted;
    private @Nullable FolderLock lock;
    /** Open while the folder is locked, so that a force needs no new descriptor. No interrupt closes this kind. */
    private @Nullable AsynchronousFileChannel folderHandle;

    public LocalDisk(Path folder) {
        this(folder, ReaderLease.LENGTH);
    }

    public LocalDisk(Path folder, Duration readerLease) {
        this.deleted = new DeletedFiles(folder, readerLease);
        this.folder = folder;
        this.folderAsFile = folder.toFile();
    }

    @Override
    public FolderTree folder(String name) {
        return new LocalDisk(folder.resolve(name));
    }

    @Override
    public boolean isFolder(String name) {
        return Files.isDirectory(folder.resolve(name));
    }

    @Override
    public void createFolder() throws IOException {
        createDurably(folder.toAbsolutePath());
    }

    @Override
    public long totalBytes() {
        return folderAsFile.getTotalSpace();
    }

    @Override
    public void lock() throws IOException {
        createFolder();
        if (!Files.isWritable(folder)) {
            throw new TapeKvException(folder + " is not writable");
        }
        lock = FolderLock.take(folder);
        try {
            folderHandle = openToForce(folder);
        } catch (IOException e) {
            close();
            throw e;
        }
        var unused = folder.resolve("zeros").toFile().delete(); // The first release mapped it for memory.
    }

    /** Whether this folder, which need not exist yet, is the other or lies in it, by way of links too. */
    public boolean isWithin(Path other) throws IOException {
        return realPathOf(folder).startsWith(other.toRealPath());
    }

    /** With links resolved, as far as the path exists. */
    private static Path realPathOf(Path path) throws IOException {
        Path parent = path.toAbsolutePath().getParent();
        return parent == null || Files.exists(path)
                ? path.toRealPath()
                : realPathOf(parent).resolve(path.getFileName()).normalize();
    }

    private static void createDurably(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && !Files.isDirectory(path)) {
            createDurably(parent);
            Files.createDirectories(path);
            force(parent);
        }
    }

    @Override
    public List<String> list() throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public DiskFile create(String name) throws IOException {
        delete(name);
        deleted.noteCreated(name);
        return new LocalFile(folder.resolve(name), CREATE, READ, WRITE);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return new LocalFile(folder.resolve(name), READ, WRITE);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
        deleted.noteGone(from);
        deleted.noteCreated(to);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(folder.resolve(name));
        deleted.noteGone(name);
    }

    @Override
    public void admitReaders() throws IOException {
        deleted.admitReaders(list());
    }

    @Override
    public void deleteShared(String name) throws IOException {
        if (!deleted.keepForReaders(name)) {
            delete(name);
        }
    }

    @Override
    public void releaseDeleted() throws IOException {
        deleted.release();
    }

    @Override
    public void forceFolder() throws IOException {
        if (folderHandle != null) {
            folderHandle.force(false);
        } else {
            force(folder);
        }
    }

    private static void force(Path directory) throws IOException {
        try (AsynchronousFileChannel handle = openToForce(directory)) {
            if (handle != null) {
                handle.force(false);
            }
        }
    }

    private static @Nullable AsynchronousFileChannel openToForce(Path directory) throws IOException {
        return CAN_FORCE_FOLDERS ? AsynchronousFileChannel.open(directory, READ) : null;
    }

    @Override
    public long usableBytes() {
        return folderAsFile.getUsableSpace();
    }

    @Override
    public Mapping allocate(int bytes) {
        return NativeMemory.allocate(bytes);
    }

    @Override
    public long overheadBytes() {
        return deleted.leaseFileBytes();
    }

    @Override
    public String describe(String name) {
        return folder.resolve(name).toString();
    }

    @Override
    public void close() throws IOException {
        try (FolderLock unusedLock = lock;
                deleted;
                AsynchronousFileChannel unusedHandle = folderHandle) {
            lock = null;
            folderHandle = null;
        }
    }
}
