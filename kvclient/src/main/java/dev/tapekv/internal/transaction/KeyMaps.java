package dev.tapekv.internal.transaction;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.bytes.Iterators;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;

/** Ranges of a map on the heap whose keys are in {@link KeyRange#KEY_ORDER}. */
final class KeyMaps {
    private KeyMaps() {}

    static <V> NavigableMap<byte[], V> within(NavigableMap<byte[], V> map, KeyRange range) {
        if (range.isEmpty()) {
            return Collections.emptyNavigableMap();
        }
        byte[] to = range.to();
        NavigableMap<byte[], V> part =
                to == null ? map.tailMap(range.from(), true) : map.subMap(range.from(), true, to, false);
        return range.isReversed() ? part.descendingMap() : part;
    }

    /** Not through the view's own stream, which would count all of it first. */
    static <V> List<V> first(NavigableMap<byte[], V> map, KeyRange range, int limit) {
        return Iterators.<V>stream(within(map, range).values().iterator())
                .limit(limit)
                .toList();
    }
}
