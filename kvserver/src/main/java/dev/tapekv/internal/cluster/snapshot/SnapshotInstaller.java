package dev.tapekv.internal.cluster.snapshot;

import dev.tapekv.internal.disk.FolderTree;
import dev.tapekv.internal.disk.LocalDisk;
import dev.tapekv.internal.disk.ReaderLease;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.backup.StoreCopy;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a copy of another member's store waits. Its folder's name says how far the swap has come, so that a crash at any
 * point leaves the old store, or all that is needed to finish.
 */
public final class SnapshotInstaller {
    /** Being downloaded; worthless after a crash. */
    static final String INCOMING = "copy-incoming";
    /** Whole and checked. The old store's files are to be deleted. */
    private static final String VERIFIED = "copy-verified";
    /** The old files are gone, and these are to be moved. */
    private static final String MOVING = "copy-moving";

    private final FolderTree storeFolder;
    private final FolderTree raftFolder;

    public SnapshotInstaller(FolderTree storeFolder) {
        this.storeFolder = storeFolder;
        raftFolder = storeFolder.folder(Store.REPLICA_FOLDER);
    }

    /** Before the store is opened. */
    public void recover() throws IOException {
        if (Stream.of(INCOMING, VERIFIED, MOVING).anyMatch(raftFolder::isFolder)) {
            try (storeFolder) {
                storeFolder.lock();
                discardUnfinished();
                swap();
            }
        }
    }

    StoreCopy begin() throws IOException {
        discardUnfinished();
        return StoreCopy.into(raftFolder.folder(INCOMING));
    }

    void discardUnfinished() throws IOException {
        deleteFolder(INCOMING);
    }

    void commit() throws IOException {
        raftFolder.folder(INCOMING).forceFolder();
        rename(INCOMING, VERIFIED);
    }

    /** While the store has its files closed. */
    void swap() throws IOException {
        if (raftFolder.isFolder(VERIFIED)) {
            for (String name : contentOf(storeFolder)) {
                storeFolder.deleteShared(name);
            }
            storeFolder.forceFolder();
            rename(VERIFIED, MOVING);
        }
        if (raftFolder.isFolder(MOVING)) {
            for (String name : contentOf(raftFolder.folder(MOVING))) {
                storeFolder.rename(String.join("/", Store.REPLICA_FOLDER, MOVING, name), name);
            }
            storeFolder.forceFolder();
            deleteFolder(MOVING);
            raftFolder.forceFolder();
        }
    }

    private static List<String> contentOf(FolderTree folder) throws IOException {
        return folder.list().stream()
                .filter(name -> !name.equals(LocalDisk.LOCK_FILE))
                .filter(name -> !name.equals(ReaderLease.FILE) && !name.endsWith(ReaderLease.KEPT_SUFFIX))
                .filter(name -> !name.startsWith(".") && !folder.isFolder(name))
                .toList();
    }

    private void deleteFolder(String name) throws IOException {
        FolderTree folder = raftFolder.folder(name);
        for (String file : folder.list()) {
            folder.delete(file);
        }
        raftFolder.delete(name);
    }

    private void rename(String from, String to) throws IOException {
        raftFolder.rename(from, to);
        raftFolder.forceFolder();
    }
}
