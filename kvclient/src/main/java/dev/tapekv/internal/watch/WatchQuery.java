package dev.tapekv.internal.watch;

import dev.tapekv.KeyRange;
import dev.tapekv.WatchStart;
import java.util.Objects;

/** Which keys a watch follows, from when, and what it is told of their values. */
public record WatchQuery(KeyRange range, WatchStart start, Values values) {
    /** The order is part of the protocol. */
    public enum Values {
        NONE,
        WHERE_KNOWN,
        /** A put that has none is left out. */
        REQUIRED
    }

    public WatchQuery {
        Objects.requireNonNull(start, "start");
        range = range.isReversed() ? range.reversed() : range;
    }

    public WatchQuery after(long version) {
        return new WatchQuery(range, WatchStart.after(version), values);
    }
}
