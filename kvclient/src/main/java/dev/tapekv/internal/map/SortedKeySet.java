package dev.tapekv.internal.map;

import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** A sorted map's keys, as a live view. */
final class SortedKeySet<K, V> extends MapCollections.Keys<K, V> implements NavigableSet<K> {
    private final SortedMapView<K, V> sorted;

    SortedKeySet(SortedMapView<K, V> sorted) {
        super(sorted);
        this.sorted = sorted;
    }

    @Override
    public Comparator<? super K> comparator() {
        return sorted.comparator();
    }

    @Override
    public K first() {
        return sorted.firstKey();
    }

    @Override
    public K last() {
        return sorted.lastKey();
    }

    @Override
    public @Nullable K lower(K key) {
        return sorted.lowerKey(key);
    }

    @Override
    public @Nullable K floor(K key) {
        return sorted.floorKey(key);
    }

    @Override
    public @Nullable K ceiling(K key) {
        return sorted.ceilingKey(key);
    }

    @Override
    public @Nullable K higher(K key) {
        return sorted.higherKey(key);
    }

    @Override
    public @Nullable K pollFirst() {
        return keyOf(sorted.pollFirstEntry());
    }

    @Override
    public @Nullable K pollLast() {
        return keyOf(sorted.pollLastEntry());
    }

    @Override
    public NavigableSet<K> descendingSet() {
        return sorted.descendingKeySet();
    }

    @Override
    public Iterator<K> descendingIterator() {
        return descendingSet().iterator();
    }

    @Override
    public NavigableSet<K> subSet(K from, boolean fromInclusive, K to, boolean toInclusive) {
        return sorted.subMap(from, fromInclusive, to, toInclusive).keySet();
    }

    @Override
    public NavigableSet<K> headSet(K to, boolean inclusive) {
        return sorted.headMap(to, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from, boolean inclusive) {
        return sorted.tailMap(from, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> subSet(K from, K to) {
        return sorted.subMap(from, to).keySet();
    }

    @Override
    public NavigableSet<K> headSet(K to) {
        return sorted.headMap(to).keySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from) {
        return sorted.tailMap(from).keySet();
    }

    private @Nullable K keyOf(Map.@Nullable Entry<K, V> entry) {
        return entry == null ? null : entry.getKey();
    }
}
