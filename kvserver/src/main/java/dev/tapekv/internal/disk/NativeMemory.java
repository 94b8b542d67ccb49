package dev.tapekv.internal.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import org.jspecify.annotations.Nullable;

/**
 * Memory that is given back at once, not when the collector gets to it. That takes {@code Arena} from Java 22 on, by
 * reflection because we compile for 17, and {@link UnsafeMemory} before.
 */
final class NativeMemory implements Mapping {
    private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;
    private static final long ALIGNMENT = 64;

    private final ByteBuffer buffer;
    private final Runnable release;
    private boolean closed;

    private NativeMemory(ByteBuffer buffer, Runnable release) {
        this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
        this.release = release;
    }

    static Mapping map(FileChannel channel, MapMode mode, long offset, int bytes) throws IOException {
        if (!HAS_ARENAS) {
            ByteBuffer mapped = channel.map(mode, offset, bytes);
            return new NativeMemory(mapped, () -> UnsafeMemory.unmap(mapped));
        }
        Object arena = call(Arenas.OF_SHARED, null);
        try {
            return Arenas.wrap(call(Arenas.MAP, channel, mode, offset, (long) bytes, arena), arena);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Zeroed. It is not aligned to huge pages: the kernel would in time fill the padding with them too. */
    static Mapping allocate(int bytes) {
        if (!HAS_ARENAS) {
            long address = UnsafeMemory.allocate(bytes + ALIGNMENT);
            ByteBuffer aligned = UnsafeMemory.zeroed((address + ALIGNMENT) & -ALIGNMENT, bytes);
            return new NativeMemory(aligned, () -> UnsafeMemory.free(address));
        }
        Object arena = call(Arenas.OF_SHARED, null);
        return Arenas.wrap(call(Arenas.ALLOCATE, arena, (long) bytes, ALIGNMENT), arena);
    }

    @Override
    public ByteBuffer buffer() {
        return buffer;
    }

    @Override
    public void force(int from, int to) throws IOException {
        try {
            ((MappedByteBuffer) buffer).force(from, to - from);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            release.run();
        }
    }

    private static Object call(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IOException cause) {
                throw new UncheckedIOException(cause);
            }
            throw new IllegalStateException(method.getName() + " failed: " + e.getCause(), e);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static final class Arenas {
        static final Method OF_SHARED;
        static final Method ALLOCATE;
        static final Method CLOSE;
        static final Method MAP;
        static final Method AS_BYTE_BUFFER;

        static {
            try {
                Class<?> arena = Class.forName("java.lang.foreign.Arena");
                OF_SHARED = arena.getMethod("ofShared");
                ALLOCATE = arena.getMethod("allocate", long.class, long.class);
                CLOSE = arena.getMethod("close");
                MAP = FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arena);
                AS_BYTE_BUFFER = MAP.getReturnType().getMethod("asByteBuffer");
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }

        static Mapping wrap(Object segment, Object arena) {
            return new NativeMemory((ByteBuffer) call(AS_BYTE_BUFFER, segment), () -> call(CLOSE, arena));
        }
    }
}
