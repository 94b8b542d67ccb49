package dev.tapekv.internal.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import org.jspecify.annotations.Nullable;

/**
 * Memory that is given back at once, not when the collector gets to it. That takes {@code Arena} from Java 22 on, and
 * {@code Unsafe.invokeCleaner} before; both by reflection, because we compile for 17.
 */
final class NativeMemory implements Mapping {
    static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

    private final ByteBuffer buffer;
    private final @Nullable Object arena;

    private NativeMemory(ByteBuffer buffer, @Nullable Object arena) {
        this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
        this.arena = arena;
    }

    static Mapping map(FileChannel channel, MapMode mode, long offset, int bytes) throws IOException {
        if (!HAS_ARENAS) {
            return new NativeMemory(channel.map(mode, offset, bytes), null);
        }
        Object arena = call(Arenas.OF_SHARED, null);
        try {
            return Arenas.wrap(call(Arenas.MAP, channel, mode, offset, (long) bytes, arena), arena);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Without arenas this counts against the JVM's limit on direct buffers. */
    static Mapping allocate(int bytes) {
        if (!HAS_ARENAS) {
            return new NativeMemory(ByteBuffer.allocateDirect(bytes), null);
        }
        Object arena = call(Arenas.OF_SHARED, null);
        return Arenas.wrap(call(Arenas.ALLOCATE, arena, (long) bytes, 64L), arena);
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
    public void close() {
        if (arena != null) {
            call(Arenas.CLOSE, arena);
        } else {
            call(Cleaner.INVOKE, Cleaner.UNSAFE, buffer);
        }
    }

    /** The one {@code sun.misc.Unsafe}. */
    static Object unsafe() {
        return Cleaner.UNSAFE;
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
            return new NativeMemory((ByteBuffer) call(AS_BYTE_BUFFER, segment), arena);
        }
    }

    private static final class Cleaner {
        static final Object UNSAFE;
        static final Method INVOKE;

        static {
            try {
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                Field instance = unsafe.getDeclaredField("theUnsafe");
                instance.setAccessible(true);
                UNSAFE = instance.get(null);
                INVOKE = unsafe.getMethod("invokeCleaner", ByteBuffer.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
    }
}
