package dev.tapekv.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells a folder's owner when a reader last let go of the files that had been deleted. It is a shared lock on the byte of
 * an empty file whose offset is that time, so it needs no right to write, and ends with its process. Without it, as on a
 * file system that has no locks, the reader is as safe, but keeps its files' space for as long as it is stopped.
 */
public final class ReaderLease implements Closeable {
    public static final String FILE = "readers";
    /** After this long without a renewal, the owner empties the deleted files that the reader still has mapped. */
    public static final Duration LENGTH = Duration.ofSeconds(30);

    private static final int ATTEMPTS = 8;

    private final Path path;
    private @Nullable RandomAccessFile file;
    private @Nullable FileLock held;

    public ReaderLease(Path folder) {
        path = folder.resolve(FILE);
    }

    /** Says that this reader has no file that was deleted before that time. */
    public synchronized void renew(long epochMillis) {
        try {
            if (file == null && path.toFile().exists()) {
                file = new RandomAccessFile(path.toFile(), "r");
            }
            for (int i = 0; file != null && i < ATTEMPTS; i++) {
                FileLock next = tryLock(file, Math.max(0, epochMillis - i));
                if (next != null) {
                    try (FileLock unusedOld = held) {
                        held = next;
                    }
                    return;
                }
            }
        } catch (IOException noLocksHere) {
            // The next renewal tries again.
        }
    }

    /** Null while the owner looks at that byte, or another reader in this process has it. */
    private static @Nullable FileLock tryLock(RandomAccessFile file, long offset) throws IOException {
        try {
            return file.getChannel().tryLock(offset, 1, true);
        } catch (OverlappingFileLockException e) {
            return null;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try (RandomAccessFile unused = file) {
            file = null;
            held = null;
        }
    }
}
