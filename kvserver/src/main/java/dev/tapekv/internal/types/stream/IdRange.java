package dev.tapekv.internal.types.stream;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.PartCursor;
import org.jspecify.annotations.Nullable;

/** The parts whose keys are a prefix and a stream id, from one id to another, both included. */
final class IdRange {
    private final Keys keys;
    private final Slice from;
    private final Slice to;

    IdRange(Keys keys, PartKey prefix, StreamId first, StreamId last) {
        this.keys = keys;
        from = first.addTo(new PartKey().add(prefix.slice())).slice();
        to = first.isAfter(last)
                ? from
                : last.addTo(new PartKey().add(prefix.slice())).addByte(0).slice();
    }

    long count() {
        keys.work().spend(PartCursor.SEEK_WORK_BYTES);
        return keys.reader().count(from, to);
    }

    PartCursor cursor(boolean reverse, long expected) {
        return new PartCursor(keys, from, to, reverse, expected);
    }

    /** Null if the range is empty. */
    @Nullable
    StreamId edge(boolean last) {
        PartCursor cursor = cursor(last, 1);
        return cursor.next() ? StreamId.endOf(cursor.key()) : null;
    }
}
