package dev.tapekv;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keys that are one {@linkplain KeyComponents component}, or a record of several. */
final class ComponentKeyCodec<T> implements OrderedCodec<T> {
    private final KeyComponent<T> whole;
    private final List<KeyComponent<?>> components;

    private ComponentKeyCodec(KeyComponent<T> whole, List<KeyComponent<?>> components) {
        this.whole = whole;
        this.components = components;
    }

    @SuppressWarnings("unchecked") // The table of components is keyed by their types.
    static <T> OrderedCodec<T> of(Class<T> type) {
        if (type.isRecord()) {
            RecordKey<T> key = new RecordKey<>(type, List.of());
            return new ComponentKeyCodec<>(key.asComponent(), key.components());
        }
        KeyComponent<T> plain = (KeyComponent<T>) KeyComponents.of(type);
        if (plain == null) {
            throw new CodecException(type.getName() + " is not the class of a record");
        }
        return new ComponentKeyCodec<>(plain, List.of(plain));
    }

    @Override
    public byte[] encode(T key) {
        return whole.write(Objects.requireNonNull(key, "key"));
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
        try {
            T key = whole.reader().apply(in);
            if (in.hasRemaining()) {
                throw new CodecException("it is too long");
            }
            return key;
        } catch (BufferUnderflowException | DateTimeException | CodecException e) {
            throw new CodecException(
                    "the stored key is not an ordered " + whole.type().getName() + ": "
                            + (e instanceof BufferUnderflowException ? "it is too short" : e.getMessage()),
                    e);
        }
    }

    @Override
    public Comparator<T> comparator() {
        return whole.order();
    }

    @Override
    public byte[] prefix(Object... leading) {
        if (leading.length > components.size()) {
            throw new IllegalArgumentException("the prefix has " + leading.length + " components, but a "
                    + whole.type().getSimpleName() + " has only " + components.size());
        }
        byte[][] parts = new byte[leading.length][];
        for (int i = 0; i < parts.length; i++) {
            Class<?> expected = components.get(i).type();
            Object given = widen(leading[i], expected);
            if (given == null || !expected.isInstance(given)) {
                throw new IllegalArgumentException("component " + (i + 1) + " of the prefix must be of type "
                        + expected.getSimpleName() + ", not "
                        + (given == null ? "null" : given.getClass().getSimpleName()));
            }
            parts[i] = components.get(i).write(given);
        }
        return KeyComponent.join(parts);
    }

    /** A literal such as 42 arrives as an Integer, whatever kind of number the component is. */
    private static @Nullable Object widen(@Nullable Object given, Class<?> expected) {
        if (given instanceof Integer literal) {
            for (Number same : List.<Number>of(
                    literal.longValue(),
                    literal.shortValue(),
                    literal.byteValue(),
                    literal.doubleValue(),
                    literal.floatValue())) {
                if (expected.isInstance(same) && same.longValue() == literal) {
                    return same;
                }
            }
        }
        return given;
    }
}
