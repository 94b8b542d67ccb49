package dev.tapekv.internal.command;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a {@link Blocking} command waits for. */
public interface Wait {
    long FOREVER = 0;

    List<Slice> keys();

    /** Or {@link #FOREVER}. */
    long timeoutMillis();

    /** About how many clients like this one a key could answer now. Unless that is 0, an attempt is made. */
    long supply(Keys store, int keyIndex);

    /** Whether a key that is absent can have a {@link #supply}. */
    default boolean endsWithKey() {
        return false;
    }

    /** For a request that speaks of the moment of its arrival: makes one that means the same later. */
    default @Nullable Function<Keys, Request> pinning() {
        return null;
    }

    /** Waits until one of the keys holds a collection of this type. */
    static Wait forElements(ValueType type, List<Slice> keys, long timeoutMillis) {
        record ForElements(ValueType type, List<Slice> keys, long timeoutMillis) implements Wait {
            @Override
            public long supply(Keys store, int keyIndex) {
                return store.findAny(keys.get(keyIndex)) && store.entry().type() == type
                        ? CollectionHeader.countOf(store.entry())
                        : 0;
            }
        }
        return new ForElements(type, keys, timeoutMillis);
    }

    /** Reads a timeout in seconds, which may have a fraction, as milliseconds. */
    static long parseSeconds(Slice text) {
        double seconds = Doubles.parseOrNaN(text);
        if (Double.isNaN(seconds)) {
            throw new CommandException("ERR timeout is not a float or out of range");
        }
        return checkMillis((long) Math.ceil(1000 * seconds));
    }

    static long checkMillis(long millis) {
        if (millis < 0) {
            throw new CommandException("ERR timeout is negative");
        }
        if (millis > Long.MAX_VALUE - System.currentTimeMillis()) {
            throw new CommandException("ERR timeout is out of range");
        }
        return millis;
    }
}
