package dev.tapekv.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel.MapMode;
import org.jspecify.annotations.Nullable;

/**
 * Before Java 22 the only memory outside the JVM's limits is a mapping, so large blocks are private copies of one file of
 * zeros. They are real zeros: touching a hole on a full tmpfs is a bus error. Any thread may call.
 */
final class ZeroedMemory implements Closeable {
    private static final int FILE_BYTES = 4 << 20;

    interface Opener {
        LocalFile open() throws IOException;
    }

    private final Opener opener;
    private @Nullable LocalFile file;
    private volatile long fileBytes;

    ZeroedMemory(Opener opener) {
        this.opener = opener;
    }

    Mapping allocate(int bytes) {
        try {
            return NativeMemory.HAS_ARENAS || bytes != FILE_BYTES ? NativeMemory.allocate(bytes) : copyOfFile();
        } catch (IOException noRoomOrDescriptor) {
            return NativeMemory.allocate(bytes); // As good, up to the JVM's limit.
        }
    }

    private synchronized Mapping copyOfFile() throws IOException {
        file = file != null ? file : opener.open();
        file.writeZeros(file.size(), FILE_BYTES, Zeros.MAX_BYTES);
        fileBytes = FILE_BYTES;
        return file.map(MapMode.PRIVATE, FILE_BYTES);
    }

    long fileBytes() {
        return fileBytes;
    }

    @Override
    public synchronized void close() throws IOException {
        try (LocalFile unused = file) {
            file = null;
        }
    }
}
