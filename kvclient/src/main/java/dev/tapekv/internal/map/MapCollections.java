package dev.tapekv.internal.map;

import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Iterators;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map.Entry;
import java.util.Objects;
import java.util.Spliterator;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A map's live views. Their spliterators promise no size, since other threads change it during a pass. */
final class MapCollections {
    private MapCollections() {}

    /** A set with one element for each of the map's entries. */
    abstract static class MapSet<K, V, E> extends AbstractSet<E> {
        final MapView<K, V> map;

        MapSet(MapView<K, V> map) {
            this.map = map;
        }

        @Override
        public Spliterator<E> spliterator() {
            return Iterators.spliterator(iterator());
        }

        @Override
        public int size() {
            return map.size();
        }

        @Override
        public boolean isEmpty() {
            return map.isEmpty();
        }

        @Override
        public void clear() {
            map.clear();
        }
    }

    static class Keys<K, V> extends MapSet<K, V, K> {
        Keys(MapView<K, V> map) {
            super(map);
        }

        @Override
        public Iterator<K> iterator() {
            return new RemovingIterator<>(map, Content.KEYS, map::keyOf);
        }

        @Override
        public boolean contains(Object key) {
            return map.containsKey(key);
        }

        @Override
        @SuppressWarnings("unchecked") // The codec throws ClassCastException, as Set allows.
        public boolean remove(Object key) {
            return map.delete((K) key);
        }
    }

    static final class Values<K, V> extends AbstractCollection<V> {
        private final MapView<K, V> map;

        Values(MapView<K, V> map) {
            this.map = map;
        }

        @Override
        public Iterator<V> iterator() {
            return new RemovingIterator<>(map, Content.VALUES, map::valueOf);
        }

        @Override
        public Spliterator<V> spliterator() {
            return Iterators.spliterator(iterator());
        }

        @Override
        public boolean contains(Object value) {
            return map.containsValue(value);
        }

        @Override
        public boolean removeIf(Predicate<? super V> filter) {
            Objects.requireNonNull(filter, "filter");
            return map.entrySet().removeIf(entry -> filter.test(entry.getValue()));
        }

        @Override
        public int size() {
            return map.size();
        }

        @Override
        public boolean isEmpty() {
            return map.isEmpty();
        }

        @Override
        public void clear() {
            map.clear();
        }
    }

    static final class Entries<K, V> extends MapSet<K, V, Entry<K, V>> {
        Entries(MapView<K, V> map) {
            super(map);
        }

        @Override
        public Iterator<Entry<K, V>> iterator() {
            return new RemovingIterator<>(
                    map, Content.VALUES, row -> new WritingEntry<>(map, map.keyOf(row), map.valueOf(row)));
        }

        @Override
        public boolean contains(@Nullable Object other) {
            return other instanceof Entry<?, ?> entry
                    && entry.getKey() != null
                    && entry.getValue() != null
                    && Objects.deepEquals(map.get(entry.getKey()), entry.getValue());
        }

        @Override
        public boolean remove(@Nullable Object other) {
            return other instanceof Entry<?, ?> entry
                    && entry.getKey() != null
                    && map.remove(entry.getKey(), entry.getValue());
        }

        /** Spares an entry that someone replaced after the filter saw it. */
        @Override
        public boolean removeIf(Predicate<? super Entry<K, V>> filter) {
            return stream().filter(filter).filter(this::remove).count() > 0;
        }
    }

    /** An entry whose {@code setValue} reaches the store. */
    @SuppressWarnings("serial") // Inherited; the map is not serializable.
    static final class WritingEntry<K, V> extends AbstractMap.SimpleEntry<K, V> {
        private final MapView<K, V> map;

        WritingEntry(MapView<K, V> map, K key, V value) {
            super(key, value);
            this.map = map;
        }

        @Override
        public V setValue(V value) {
            map.set(getKey(), value);
            return super.setValue(value);
        }
    }

    private static final class RemovingIterator<T> implements Iterator<T> {
        private final ByteStore store;
        private final Iterator<Row> source;
        private final Function<Row, T> shown;
        private @Nullable Row last;

        RemovingIterator(MapView<?, ?> map, Content content, Function<Row, T> shown) {
            this.store = map.store;
            this.source = map.rows(content);
            this.shown = shown;
        }

        @Override
        public boolean hasNext() {
            return source.hasNext();
        }

        @Override
        public T next() {
            Row next = source.next();
            last = next;
            return shown.apply(next);
        }

        @Override
        public void remove() {
            if (last == null) {
                throw new IllegalStateException("remove must follow next");
            }
            store.delete(last.key());
            last = null;
        }
    }
}
