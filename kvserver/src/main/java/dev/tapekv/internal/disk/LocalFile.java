package dev.tapekv.internal.disk;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A real file. An interrupt closes a {@link FileChannel}, so each call reopens it and tries again if that happens. */
final class LocalFile implements DiskFile {
    /** The JDK copies a heap buffer through a direct one of the same size, and keeps that for the thread. */
    private static final int MAX_HEAP_TRANSFER_BYTES = 256 << 10;

    private final Path path;
    private final OpenOption[] options;
    private FileChannel channel;
    private boolean closed;

    private interface Call<T> {
        T on(FileChannel channel) throws IOException;
    }

    LocalFile(Path path, OpenOption... options) throws IOException {
        this.path = path;
        this.options = options;
        this.channel = FileChannel.open(path, options);
    }

    @Override
    public long size() throws IOException {
        return uninterruptibly(FileChannel::size);
    }

    @Override
    public void read(long offset, ByteBuffer target) throws IOException {
        transfer(offset, target, false);
    }

    @Override
    public void write(long offset, ByteBuffer source) throws IOException {
        transfer(offset, source, true);
    }

    /** Spelled out without a lambda, because appending comes through here and must not allocate. */
    private void transfer(long offset, ByteBuffer buffer, boolean writing) throws IOException {
        long origin = offset - buffer.position();
        int limit = buffer.limit();
        boolean interrupted = Thread.interrupted();
        try {
            while (buffer.position() < limit) {
                buffer.limit(buffer.isDirect() ? limit : Math.min(limit, buffer.position() + MAX_HEAP_TRANSFER_BYTES));
                long at = origin + buffer.position();
                try {
                    if ((writing ? channel.write(buffer, at) : channel.read(buffer, at)) < 0) {
                        throw new EOFException(path + " ends at offset " + at);
                    }
                } catch (ClosedChannelException e) {
                    interrupted |= reopen(e);
                }
            }
        } finally {
            buffer.limit(limit);
            restore(interrupted);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        uninterruptibly(open -> open.truncate(size));
    }

    @Override
    public void force() throws IOException {
        uninterruptibly(open -> {
            open.force(false);
            return open;
        });
    }

    @Override
    public Mapping map(int bytes) throws IOException {
        MapMode mode = isWritable() ? MapMode.READ_WRITE : MapMode.READ_ONLY;
        return uninterruptibly(open -> NativeMemory.map(open, mode, 0, bytes));
    }

    /** The JDK asks for the right to write, and Windows would keep the file from being replaced. */
    @Override
    public @Nullable Mapping mapPrivately(long offset, int bytes) throws IOException {
        return isWritable() && File.separatorChar == '/'
                ? uninterruptibly(open -> NativeMemory.map(open, MapMode.PRIVATE, offset, bytes))
                : null;
    }

    private boolean isWritable() {
        return List.of(options).contains(StandardOpenOption.WRITE);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        channel.close();
    }

    private <T> T uninterruptibly(Call<T> call) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            while (true) {
                try {
                    return call.on(channel);
                } catch (ClosedChannelException e) {
                    interrupted |= reopen(e);
                }
            }
        } finally {
            restore(interrupted);
        }
    }

    /** If this fails, the next call finds the channel closed, and comes here again. */
    private boolean reopen(ClosedChannelException cause) throws IOException {
        if (closed) {
            throw cause;
        }
        channel = FileChannel.open(path, options);
        return Thread.interrupted();
    }

    private static void restore(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
