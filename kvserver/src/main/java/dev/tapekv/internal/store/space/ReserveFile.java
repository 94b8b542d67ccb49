package dev.tapekv.internal.store.space;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Zeros;
import dev.tapekv.internal.store.support.Warnings;
import java.io.IOException;

/** A file of zeros to give up when another program fills the disk, so that keys can still be deleted. */
final class ReserveFile {
    static final String NAME = "reserve";

    private final Disk disk;
    private final Warnings warnings;
    private volatile long bytes;

    ReserveFile(Disk disk, Warnings warnings) throws IOException {
        this.disk = disk;
        this.warnings = warnings;
        if (disk.list().contains(NAME)) {
            try (DiskFile file = disk.open(NAME)) {
                bytes = file.size();
            }
        }
    }

    long bytes() {
        return bytes;
    }

    synchronized void grow(long wantedBytes) {
        try (DiskFile file = bytes == 0 ? disk.create(NAME) : disk.open(NAME)) {
            file.writeZeros(bytes, wantedBytes, Zeros.MAX_BYTES);
            bytes = wantedBytes;
        } catch (IOException e) {
            warnings.warn("the reserve for deletes on a full disk cannot grow yet", e);
        }
    }

    /** Returns whether any space came free. */
    synchronized boolean drop() {
        if (bytes == 0) {
            return false;
        }
        try {
            disk.delete(NAME);
            bytes = 0;
            return true;
        } catch (IOException e) {
            warnings.warn("the reserve for deletes on a full disk cannot be given up", e);
            return false;
        }
    }
}
