package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;

/**
 * A member of a {@link ConsumerGroup}.
 *
 * @param number stands for it in the keys of its pending entries
 * @param seenMillis when it last asked for entries
 * @param activeMillis when it last got any, or {@link #NEVER}
 */
public record StreamConsumer(Slice name, long number, long seenMillis, long activeMillis) {
    public static final long NEVER = -1;

    static StreamConsumer decode(Slice name, byte[] value) {
        ByteBuffer bytes = ByteBuffer.wrap(value);
        return new StreamConsumer(name, bytes.getLong(), bytes.getLong(), bytes.getLong());
    }

    Slice encode() {
        return Slice.of(ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(number)
                .putLong(seenMillis)
                .putLong(activeMillis)
                .array());
    }
}
