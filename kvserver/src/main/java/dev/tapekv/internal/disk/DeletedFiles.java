package dev.tapekv.internal.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of {@link ReaderLease}. A deleted file keeps its space while any process has it mapped. So one that a
 * reader may have is only renamed at first, and is emptied if that reader does not move on. Any thread may call.
 */
final class DeletedFiles implements Closeable {
    /** A reader that runs renews its lease well within this. */
    private static final long RENEWAL_MILLIS = 1000;

    /** A reader may have the file if its lease lies between the first two. The last is when the wait for it began. */
    private record Kept(long fromMillis, long toMillis, long sinceNanos) {}

    private final Path folder;
    private final long leaseNanos;
    private final Map<String, Kept> kept = new HashMap<>();
    /** Of the files that this owner has made. Without a lock, since a writer must not wait for a delete. */
    private final Map<String, Long> createdMillis = new ConcurrentHashMap<>();
    /** Never closed in between: that would drop the locks of readers in this process. */
    private @Nullable RandomAccessFile leases;

    private volatile long leaseFileBytes;

    DeletedFiles(Path folder, Duration lease) {
        this.folder = folder;
        this.leaseNanos = lease.toNanos();
    }

    /** Windows does not delete a mapped file in the first place. */
    private @Nullable RandomAccessFile leases(boolean create) throws IOException {
        File file = folder.resolve(ReaderLease.FILE).toFile();
        if (leases == null && File.separatorChar == '/' && (create || file.exists())) {
            leases = new RandomAccessFile(file, "rw");
        }
        return leases;
    }

    /** Takes over what an earlier owner has kept among the folder's files. */
    synchronized void admitReaders(List<String> names) throws IOException {
        for (String name : names) {
            if (name.endsWith(ReaderLease.KEPT_SUFFIX)) {
                kept.putIfAbsent(name, new Kept(0, System.currentTimeMillis(), System.nanoTime()));
            }
        }
        RandomAccessFile file = leases(true);
        if (file != null) {
            describe(file, 0);
            leaseFileBytes = ReaderLease.FILE_BYTES;
        }
    }

    private void describe(RandomAccessFile file, int moreEmptied) throws IOException {
        file.seek(0);
        long emptied = file.length() < ReaderLease.FILE_BYTES ? 0 : file.readLong();
        ByteBuffer contents = ByteBuffer.allocate(ReaderLease.FILE_BYTES);
        file.seek(0);
        file.write(contents.putLong(emptied + moreEmptied).putLong(leaseNanos).array());
    }

    long leaseFileBytes() {
        return leaseFileBytes;
    }

    void noteCreated(String name) {
        createdMillis.put(name, System.currentTimeMillis());
    }

    void noteGone(String name) {
        createdMillis.remove(name);
    }

    /** Returns whether it has taken the file away. If not, it is for the caller to delete. */
    synchronized boolean keepForReaders(String name) {
        // A reader that stopped before the file was made cannot have it.
        long fromMillis = Math.max(0, createdMillis.getOrDefault(name, 0L) - RENEWAL_MILLIS);
        Kept file = new Kept(fromMillis, System.currentTimeMillis(), System.nanoTime());
        if (!hasLease(file.fromMillis, file.toMillis)) {
            return false;
        }
        try {
            Files.move(folder.resolve(name), folder.resolve(name + ReaderLease.KEPT_SUFFIX), ATOMIC_MOVE);
        } catch (IOException noRoomForTheName) {
            return false;
        }
        kept.put(name + ReaderLease.KEPT_SUFFIX, file);
        noteGone(name);
        return true;
    }

    /** Deletes the files that no reader has any more, and those that a reader has had for too long. */
    synchronized void release() throws IOException {
        release(Long.MAX_VALUE);
    }

    /** Takes no notice of leases after that time. */
    private void release(long latestMillis) throws IOException {
        for (String name : List.copyOf(kept.keySet())) {
            Kept file = kept.get(name);
            if (file != null && hasLease(file.fromMillis, Math.min(file.toMillis, latestMillis))) {
                if (System.nanoTime() - file.sinceNanos < leaseNanos) {
                    continue;
                }
                empty(folder.resolve(name));
            }
            Files.deleteIfExists(folder.resolve(name));
            kept.remove(name);
        }
    }

    private void empty(Path path) throws IOException {
        // Somebody's hard link, as in a copy made with cp -l, must keep its contents.
        if (leases == null
                || !Files.exists(path)
                || !Files.getAttribute(path, "unix:nlink").equals(1)) {
            return;
        }
        describe(leases, 1);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(0);
        }
    }

    /** Whether some reader's last renewal lies between two times, both included. */
    private boolean hasLease(long fromMillis, long toMillis) {
        try {
            RandomAccessFile file = leases(false);
            if (file == null || fromMillis > toMillis) {
                return false;
            }
            try (FileLock free = file.getChannel().tryLock(fromMillis, toMillis - fromMillis + 1, false)) {
                return free == null;
            }
        } catch (OverlappingFileLockException inThisProcess) {
            return true;
        } catch (IOException noLocksHere) {
            return false;
        }
    }

    /** Leaves only the files of stopped readers, for the next owner. */
    @Override
    public synchronized void close() throws IOException {
        try {
            release(System.currentTimeMillis() - RENEWAL_MILLIS);
        } finally {
            kept.clear();
            try (RandomAccessFile unused = leases) {
                leases = null;
            }
        }
    }
}
