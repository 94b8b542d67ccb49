package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import org.jspecify.annotations.Nullable;

/** The id of a stream's entry. Both of its numbers are unsigned. */
public record StreamId(long millis, long sequence) implements Comparable<StreamId> {
    public static final StreamId MIN = new StreamId(0, 0);
    public static final StreamId MAX = new StreamId(-1, -1);

    private static final int MAX_TEXT_BYTES = 127;

    /** Reads {@code millis-sequence}, or {@code millis} alone. */
    public static StreamId parse(Slice text, long missingSequence) {
        StreamId id = parseOrNull(text, missingSequence);
        if (id == null) {
            throw new CommandException("ERR Invalid stream ID specified as stream command argument");
        }
        return id;
    }

    public static @Nullable StreamId parseOrNull(Slice bytes, long missingSequence) {
        if (bytes.length() > MAX_TEXT_BYTES) {
            return null;
        }
        for (int i = 0; i < bytes.length(); i++) {
            if (bytes.byteAt(i) < 0) { // Java would read the digits of any script.
                return null;
            }
        }
        String text = bytes.toString();
        int dash = text.indexOf('-');
        try {
            return dash < 0
                    ? new StreamId(Long.parseUnsignedLong(text), missingSequence)
                    : new StreamId(
                            Long.parseUnsignedLong(text, 0, dash, 10),
                            Long.parseUnsignedLong(text, dash + 1, text.length(), 10));
        } catch (NumberFormatException malformed) {
            return null;
        }
    }

    /** Reads the id that a part's key ends with. */
    static StreamId endOf(Slice key) {
        return new StreamId(
                PartKey.longAt(key, key.length() - 2 * Long.BYTES), PartKey.longAt(key, key.length() - Long.BYTES));
    }

    PartKey addTo(PartKey key) {
        return key.addLong(millis).addLong(sequence);
    }

    /** Not for {@link #MAX}. */
    public StreamId next() {
        return new StreamId(sequence == -1 ? millis + 1 : millis, sequence + 1);
    }

    /** Not for {@link #MIN}. */
    public StreamId previous() {
        return new StreamId(sequence == 0 ? millis - 1 : millis, sequence - 1);
    }

    public boolean isAfter(StreamId other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(StreamId other) {
        int order = Long.compareUnsigned(millis, other.millis);
        return order != 0 ? order : Long.compareUnsigned(sequence, other.sequence);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
}
