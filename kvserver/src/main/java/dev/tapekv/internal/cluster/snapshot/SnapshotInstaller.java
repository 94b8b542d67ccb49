package dev.tapekv.internal.cluster.snapshot;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.tapekv.internal.cluster.config.Folders;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a copy of another member's store waits. Its folder's name says how far the swap has come, so that a crash at any
 * point leaves the old store, or all that is needed to finish.
 */
public final class SnapshotInstaller {
    private final Path storeFolder;
    private final Path replicaFolder;
    /** Being downloaded; worthless after a crash. */
    private final Path incoming;
    /** Whole and checked. The old store's files are to be deleted. */
    private final Path verified;
    /** The old files are gone, and these are to be moved. */
    private final Path moving;

    public SnapshotInstaller(Path storeFolder) {
        this.storeFolder = storeFolder;
        replicaFolder = storeFolder.resolve(Store.REPLICA_FOLDER);
        incoming = replicaFolder.resolve("copy-incoming");
        verified = replicaFolder.resolve("copy-verified");
        moving = replicaFolder.resolve("copy-moving");
    }

    /** Before the store is opened. */
    public void recover() throws IOException {
        if (Files.exists(incoming) || Files.exists(verified) || Files.exists(moving)) {
            try (LocalDisk disk = new LocalDisk(storeFolder)) {
                disk.lock();
                discardUnfinished();
                swap();
            }
        }
    }

    /** Returns an empty folder to download into. */
    Path begin() throws IOException {
        discardUnfinished();
        return Folders.create(incoming);
    }

    void discardUnfinished() throws IOException {
        Folders.delete(incoming);
    }

    void commit() throws IOException {
        Folders.force(incoming);
        rename(incoming, verified);
    }

    /** While the store has its files closed. */
    void finish() {
        try {
            swap();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void swap() throws IOException {
        if (Files.exists(verified)) {
            for (Path file : Folders.files(storeFolder)) {
                if (isContent(file)) {
                    Files.delete(file);
                }
            }
            Folders.force(storeFolder);
            rename(verified, moving);
        }
        if (Files.exists(moving)) {
            for (Path file : Folders.files(moving)) {
                if (isContent(file)) {
                    Files.move(file, storeFolder.resolve(file.getFileName()), ATOMIC_MOVE);
                }
            }
            Folders.force(storeFolder);
            Folders.delete(moving);
            Folders.force(replicaFolder);
        }
    }

    private static boolean isContent(Path file) {
        String name = file.getFileName().toString();
        return !name.equals(LocalDisk.LOCK_FILE) && !name.equals(LocalDisk.ZEROS_FILE) && !name.startsWith(".");
    }

    private void rename(Path from, Path to) throws IOException {
        Files.move(from, to, ATOMIC_MOVE);
        Folders.force(replicaFolder);
    }
}
