package dev.tapekv;

import java.util.Comparator;

/** A string or bytes that make up the whole key. Nothing follows them, so they need no end mark. */
record WholeKeyCodec<T>(Class<T> type, Codec<T> codec, Comparator<T> comparator) implements OrderedCodec<T> {
    @Override
    public byte[] encode(T key) {
        return codec.encode(key);
    }

    @Override
    public T decode(byte[] bytes, int offset, int length) {
        return codec.decode(bytes, offset, length);
    }

    @Override
    public byte[] prefix(Object... leading) {
        if (leading.length > 1 || (leading.length == 1 && !type.isInstance(leading[0]))) {
            throw new IllegalArgumentException("the prefix of these keys is one " + type.getSimpleName());
        }
        return leading.length == 0 ? new byte[0] : encode(type.cast(leading[0]));
    }
}
