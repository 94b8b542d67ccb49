package dev.tapekv.internal.store.space;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.DiskFile;
import dev.tapekv.internal.disk.Zeros;
import dev.tapekv.internal.store.support.Warnings;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A file of zeros that a thread of its own prepares while writes pour in, to become the next segment. The writer is spared the
 * zeroing, and the kernel can cache the file in huge pages, which makes later reads quicker.
 */
public final class SpareSegment {
    public static final String NAME = "spare";

    private static final int IN_USE = -1;

    private final Disk disk;
    private final Warnings warnings;
    /** The file's size when it is ready; 0 when there is none. */
    private final AtomicInteger state = new AtomicInteger();

    private volatile int wantedBytes;

    SpareSegment(Disk disk, Warnings warnings) {
        this.disk = disk;
        this.warnings = warnings;
    }

    int bytes() {
        return Math.max(0, state.get());
    }

    void want(int bytes) {
        wantedBytes = bytes;
    }

    /** For the writer: gives the file this name and returns its size, or returns 0. */
    int take(String name, int minBytes, int maxBytes) throws IOException {
        int bytes = state.get();
        if (bytes < minBytes || bytes > maxBytes || !state.compareAndSet(bytes, IN_USE)) {
            return 0;
        }
        try {
            disk.rename(NAME, name);
            return bytes;
        } finally {
            state.set(0);
        }
    }

    /** Makes the file if it is wanted, and deletes it if not. Never under the store's lock. */
    public void adjust() {
        int wanted = wantedBytes;
        int bytes = state.get();
        if (bytes == IN_USE || (bytes > 0) == (wanted > 0) || !state.compareAndSet(bytes, IN_USE)) {
            return;
        }
        int ready = 0;
        try {
            if (wanted > 0) {
                try (DiskFile file = disk.create(NAME)) {
                    file.writeZeros(0, wanted, Zeros.MAX_BYTES);
                }
                ready = wanted;
            } else {
                disk.delete(NAME);
            }
        } catch (IOException e) {
            warnings.warn("the spare segment cannot be made or deleted", e);
            wantedBytes = 0; // The writer zeroes for itself, and the next open deletes what is left here.
        } finally {
            state.set(ready);
        }
    }
}
