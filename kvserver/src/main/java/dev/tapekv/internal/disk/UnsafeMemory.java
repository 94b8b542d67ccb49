package dev.tapekv.internal.disk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/** All use of {@code sun.misc.Unsafe}, by handles so that no compiler warns. Java 24 and later warn when it is first called. */
final class UnsafeMemory {
    private static final MethodHandle GET_BYTE;
    private static final MethodHandle GET_LONG_FIELD;
    private static final MethodHandle PUT_LONG_FIELD;
    private static final MethodHandle PUT_INT_FIELD;
    private static final MethodHandle ALLOCATE;
    private static final MethodHandle FILL;
    private static final MethodHandle FREE;
    private static final MethodHandle INVOKE_CLEANER;
    private static final long ADDRESS_FIELD;
    private static final long CAPACITY_FIELD;
    private static final ByteBuffer EMPTY = ByteBuffer.allocateDirect(0);

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            GET_BYTE = lookup.bind(unsafe, "getByte", methodType(byte.class, long.class));
            GET_LONG_FIELD = lookup.bind(unsafe, "getLong", methodType(long.class, Object.class, long.class));
            PUT_LONG_FIELD =
                    lookup.bind(unsafe, "putLong", methodType(void.class, Object.class, long.class, long.class));
            PUT_INT_FIELD = lookup.bind(unsafe, "putInt", methodType(void.class, Object.class, long.class, int.class));
            ALLOCATE = lookup.bind(unsafe, "allocateMemory", methodType(long.class, long.class));
            FILL = lookup.bind(unsafe, "setMemory", methodType(void.class, long.class, long.class, byte.class));
            FREE = lookup.bind(unsafe, "freeMemory", methodType(void.class, long.class));
            INVOKE_CLEANER = lookup.bind(unsafe, "invokeCleaner", methodType(void.class, ByteBuffer.class));
            var offsetOf = type.getMethod("objectFieldOffset", Field.class);
            ADDRESS_FIELD = (long) offsetOf.invoke(unsafe, Buffer.class.getDeclaredField("address"));
            CAPACITY_FIELD = (long) offsetOf.invoke(unsafe, Buffer.class.getDeclaredField("capacity"));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private UnsafeMemory() {}

    static long addressOf(Object buffer) {
        try {
            return (long) GET_LONG_FIELD.invokeExact(buffer, ADDRESS_FIELD);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static byte byteAt(long address) {
        try {
            return (byte) GET_BYTE.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Unlike a direct buffer's, this memory does not count against a limit of the JVM. */
    static long allocate(long bytes) {
        try {
            return (long) ALLOCATE.invokeExact(bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** Fills a range with zeros, and returns a buffer that does not own it. */
    static ByteBuffer zeroed(long address, int bytes) {
        ByteBuffer view = EMPTY.duplicate();
        try {
            FILL.invokeExact(address, (long) bytes, (byte) 0);
            PUT_LONG_FIELD.invokeExact((Object) view, ADDRESS_FIELD, address);
            PUT_INT_FIELD.invokeExact((Object) view, CAPACITY_FIELD, bytes);
        } catch (Throwable e) {
            throw unchecked(e);
        }
        return view.clear();
    }

    static void free(long address) {
        try {
            FREE.invokeExact(address);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static void unmap(ByteBuffer mapping) {
        try {
            INVOKE_CLEANER.invokeExact(mapping);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    /** A fault in a mapping is an {@link InternalError}, just as through a buffer. */
    private static Error unchecked(Throwable thrown) {
        return thrown instanceof Error error ? error : new LinkageError(thrown.getMessage(), thrown);
    }
}
