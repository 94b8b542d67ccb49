package dev.tapekv.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An open file, for one thread at a time. */
public interface DiskFile extends Closeable {
    long size() throws IOException;

    /** Fills {@code target}, or throws {@link java.io.EOFException}. */
    void read(long offset, ByteBuffer target) throws IOException;

    /** Writes all of {@code source}. */
    void write(long offset, ByteBuffer source) throws IOException;

    /** Takes real disk space for a range, {@code pieceBytes} a call. The page cache keeps each piece as one unit. */
    default void writeZeros(long from, long to, int pieceBytes) throws IOException {
        for (long offset = from; offset < to; ) {
            int count = (int) Math.min(pieceBytes - offset % pieceBytes, to - offset);
            write(offset, Zeros.take(count));
            offset += count;
        }
    }

    void truncate(long size) throws IOException;

    void force() throws IOException;

    /** Maps the first {@code bytes}, lengthening the file with a hole if need be. The mapping outlives this handle. */
    Mapping map(int bytes) throws IOException;

    /** Maps a range whose changes stay in memory. Null if this file cannot be mapped so; then read it instead. */
    default @Nullable Mapping mapPrivately(long offset, int bytes) throws IOException {
        return null;
    }
}
