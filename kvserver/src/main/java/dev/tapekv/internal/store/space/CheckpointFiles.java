package dev.tapekv.internal.store.space;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.store.support.Warnings;
import java.io.IOException;

/** The newest checkpoint and the one being written, which give way when the disk is short. Any thread may call. */
public final class CheckpointFiles {
    public static final String NAME = "checkpoint";
    public static final String UNFINISHED = "checkpoint.new";

    private final Disk disk;
    private final Warnings warnings;
    private volatile long finishedBytes;
    private volatile long unfinishedBytes;

    CheckpointFiles(Disk disk, Warnings warnings) throws IOException {
        this.disk = disk;
        this.warnings = warnings;
        if (disk.list().contains(NAME)) {
            try (DiskFile file = disk.open(NAME)) {
                finishedBytes = file.size();
            }
        }
    }

    public long bytes() {
        return finishedBytes + unfinishedBytes;
    }

    public long finishedBytes() {
        return finishedBytes;
    }

    public synchronized DiskFile begin(long expectedBytes) throws IOException {
        unfinishedBytes = Math.max(1, expectedBytes);
        return disk.create(UNFINISHED);
    }

    /** Returns whether the unfinished file is still there. */
    public synchronized boolean grewTo(long bytes) {
        unfinishedBytes = unfinishedBytes == 0 ? 0 : Math.max(unfinishedBytes, bytes);
        return unfinishedBytes > 0;
    }

    /** Needs no force of the folder, since the older checkpoint stays valid. Returns false if it has been dropped. */
    public synchronized boolean publish(long bytes) throws IOException {
        if (unfinishedBytes == 0) {
            return false;
        }
        disk.rename(UNFINISHED, NAME);
        finishedBytes = bytes;
        unfinishedBytes = 0;
        return true;
    }

    public synchronized void dropUnfinished() {
        unfinishedBytes = unfinishedBytes == 0 || delete(UNFINISHED) ? 0 : unfinishedBytes;
    }

    /** Returns whether any space came free. */
    public synchronized boolean drop() {
        long before = bytes();
        dropUnfinished();
        finishedBytes = finishedBytes == 0 || delete(NAME) ? 0 : finishedBytes;
        return bytes() < before;
    }

    private boolean delete(String name) {
        try {
            disk.delete(name);
            return true;
        } catch (IOException e) {
            warnings.warn("a checkpoint cannot be deleted yet", e);
            return false;
        }
    }
}
