package dev.tapekv.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells a folder's owner when a reader last let go of the files that had been deleted. It is a shared lock on the byte of
 * a file whose offset is that time, so it needs no right to write, and ends with its process. Without it, as on a file
 * system that has no locks, the reader is as safe, but keeps its files' space for as long as it is stopped.
 *
 * <p>The owner writes the file, big-endian: {@code [emptiedFiles:8][lengthNanos:8]}.
 */
public final class ReaderLease implements Closeable {
    public static final String FILE = "readers";
    /** Ends the name of a deleted file that a reader may still have mapped. */
    public static final String KEPT_SUFFIX = ".deleted";
    /** The owner empties such a file after this long, unless all leases have been renewed. */
    public static final Duration LENGTH = Duration.ofSeconds(30);

    static final int LENGTH_OFFSET = Long.BYTES;
    static final int FILE_BYTES = LENGTH_OFFSET + Long.BYTES;

    private static final int ATTEMPTS = 8;
    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final Path path;
    private @Nullable RandomAccessFile file;
    private @Nullable FileLock held;
    /** The file's contents. The collector unmaps it, since any thread may be looking. */
    private volatile @Nullable ByteBuffer contents;

    public ReaderLease(Path folder) {
        path = folder.resolve(FILE);
    }

    /** How many files the owners have emptied. It goes up just before each, and costs one load from memory. */
    public long emptiedFiles() {
        ByteBuffer mapped = contents;
        VarHandle.acquireFence();
        return mapped == null ? 0 : (long) LONGS.getAcquire(mapped, 0);
    }

    /** How long the owner waits before it empties a deleted file. */
    public long lengthNanos() {
        ByteBuffer mapped = contents;
        return mapped == null ? LENGTH.toNanos() : mapped.getLong(LENGTH_OFFSET);
    }

    /** Says that this reader has no file that was deleted before that time. */
    public synchronized void renew(long epochMillis) {
        try {
            if (file == null && path.toFile().length() >= FILE_BYTES) {
                open();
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

    private void open() throws IOException {
        RandomAccessFile opened = new RandomAccessFile(path.toFile(), "r");
        try {
            contents = opened.getChannel().map(MapMode.READ_ONLY, 0, FILE_BYTES);
            file = opened;
        } catch (IOException asByAnInterrupt) {
            opened.close();
            throw asByAnInterrupt;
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

    /** A renewal after this opens the file by its name again. */
    @Override
    public synchronized void close() throws IOException {
        try (RandomAccessFile unused = file) {
            file = null;
            held = null;
        }
    }
}
