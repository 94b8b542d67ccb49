package dev.tapekv.internal.disk;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of {@link ReaderLease}. A deleted file keeps its space while any process has it mapped, so the owner
 * keeps it open until the readers have moved on, and empties it if one of them has stopped. Any thread may call.
 */
final class DeletedFiles implements Closeable {
    private static final int MAX_OPEN = 256;

    private record Deleted(RandomAccessFile file, long epochMillis) {}

    private final Path folder;
    private final long leaseMillis;
    private final Queue<Deleted> open = new ArrayDeque<>();
    /** Never closed in between: that would drop the locks of readers in this process. */
    private @Nullable RandomAccessFile leases;

    DeletedFiles(Path folder, Duration lease) {
        this.folder = folder;
        this.leaseMillis = lease.toMillis();
    }

    /** Windows does not delete a mapped file in the first place. */
    synchronized void admitReaders() throws IOException {
        if (leases == null && File.separatorChar == '/') {
            leases = new RandomAccessFile(folder.resolve(ReaderLease.FILE).toFile(), "rw");
        }
    }

    synchronized void delete(Path path) throws IOException {
        long now = System.currentTimeMillis();
        // Somebody's hard link, as in a copy made with cp -l, must keep its contents.
        if (!hasLease(0, now)
                || !Files.exists(path)
                || !Files.getAttribute(path, "unix:nlink").equals(1)) {
            Files.deleteIfExists(path);
            return;
        }
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        try {
            Files.delete(path);
        } catch (IOException e) {
            file.close();
            throw e;
        }
        open.add(new Deleted(file, now));
    }

    /** Lets go of the files that no running reader needs. */
    synchronized void release() throws IOException {
        long expiredMillis = System.currentTimeMillis() - leaseMillis;
        for (Deleted next; (next = open.peek()) != null; ) {
            boolean isNeeded = hasLease(expiredMillis, next.epochMillis);
            if (isNeeded && open.size() <= MAX_OPEN) {
                return;
            }
            try (RandomAccessFile file = open.remove().file) {
                if (hasLease(0, next.epochMillis)) {
                    file.setLength(0);
                }
            }
        }
    }

    /** Whether some reader's last renewal lies between two times, both included. */
    private boolean hasLease(long fromMillis, long toMillis) {
        if (leases == null || fromMillis < 0 || fromMillis > toMillis) {
            return false;
        }
        try (FileLock free = leases.getChannel().tryLock(fromMillis, toMillis - fromMillis + 1, false)) {
            return free == null;
        } catch (OverlappingFileLockException inThisProcess) {
            return true;
        } catch (IOException noLocksHere) {
            return false;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (RandomAccessFile unused = leases) {
            leases = null;
            release();
        }
    }
}
