package dev.tapekv;

import java.util.concurrent.ConcurrentNavigableMap;

/**
 * A {@link StoreMap} in the order of its {@link OrderedCodec}. On it and on each of its views, finding a key's neighbour,
 * starting an iteration and {@code size} take logarithmic time. {@code pollFirstEntry} and {@code pollLastEntry} are
 * atomic, so that each entry goes to one caller.
 *
 * <p>A view throws {@link IllegalArgumentException} at an attempt to store a key outside its range.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface SortedStoreMap<K, V> extends StoreMap<K, V>, ConcurrentNavigableMap<K, V> {
    /** Views the entries of this map whose keys begin as given; see {@link OrderedCodec#prefix}. */
    SortedStoreMap<K, V> startingWith(Object... leading);

    @Override
    SortedStoreMap<K, V> descendingMap();

    @Override
    SortedStoreMap<K, V> subMap(K fromKey, boolean fromInclusive, K toKey, boolean toInclusive);

    @Override
    SortedStoreMap<K, V> headMap(K toKey, boolean inclusive);

    @Override
    SortedStoreMap<K, V> tailMap(K fromKey, boolean inclusive);

    @Override
    default SortedStoreMap<K, V> subMap(K fromKey, K toKey) {
        return subMap(fromKey, true, toKey, false);
    }

    @Override
    default SortedStoreMap<K, V> headMap(K toKey) {
        return headMap(toKey, false);
    }

    @Override
    default SortedStoreMap<K, V> tailMap(K fromKey) {
        return tailMap(fromKey, true);
    }
}
