package dev.tapekv;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.function.Function;

/**
 * How one type is stored within an ordered key. No value's bytes start with another's, so components can follow each
 * other and still sort one by one. The reader takes only what the writer gives, so that a key has one form.
 */
record KeyComponent<T>(Class<T> type, Comparator<T> order, Function<T, byte[]> writer, Function<ByteBuffer, T> reader) {
    byte[] write(Object value) {
        return writer.apply(type.cast(value));
    }

    int compare(Object left, Object right) {
        return order.compare(type.cast(left), type.cast(right));
    }

    static byte[] join(byte[]... parts) {
        int length = 0;
        for (byte[] part : parts) {
            length += part.length;
        }
        ByteBuffer joined = ByteBuffer.allocate(length);
        for (byte[] part : parts) {
            joined.put(part);
        }
        return joined.array();
    }
}
