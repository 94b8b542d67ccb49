package dev.tapekv.internal.map;

import dev.tapekv.Codec;
import dev.tapekv.KeyRange;
import dev.tapekv.OrderedCodec;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A range of a named map, in either direction. Bytes sort as keys do, so all order is that of bytes. */
public final class SortedMapView<K, V> extends MapView<K, V> implements SortedStoreMap<K, V> {
    private final OrderedCodec<K> order;
    private final KeyRange range;

    private SortedMapView(
            ByteStore store, MapKeyPrefix<K> keys, OrderedCodec<K> order, Codec<V> values, KeyRange range) {
        super(store, keys, values);
        this.order = order;
        this.range = range;
    }

    public static <K, V> SortedMapView<K, V> named(
            ByteStore store, String name, OrderedCodec<K> order, Codec<V> values) {
        MapKeyPrefix<K> keys = MapKeyPrefix.named(name, order);
        return new SortedMapView<>(store, keys, order, values, KeyRange.startingWith(keys.prefix()));
    }

    @Override
    public SortedMapView<K, V> on(ByteStore other) {
        return new SortedMapView<>(other, keys, order, values, range);
    }

    @Override
    boolean shows(byte[] storedKey) {
        return range.contains(storedKey);
    }

    @Override
    Iterator<Row> rows(Content content) {
        return store.rows(range, content);
    }

    @Override
    KeyRange range() {
        return range;
    }

    @Override
    long count() {
        return store.count(range);
    }

    @Override
    public boolean isEmpty() {
        return firstRow(range, Content.KEYS) == null;
    }

    @Override
    public Comparator<? super K> comparator() {
        return range.isReversed() ? order.comparator().reversed() : order.comparator();
    }

    @Override
    public SortedStoreMap<K, V> startingWith(Object... leading) {
        return view(range.intersect(KeyRange.startingWith(keys.prefixed(order.prefix(leading)))));
    }

    @Override
    public SortedStoreMap<K, V> descendingMap() {
        return view(range.reversed());
    }

    @Override
    public SortedStoreMap<K, V> subMap(K fromKey, boolean fromInclusive, K toKey, boolean toInclusive) {
        byte[] from = checkedBound(fromKey, fromInclusive);
        byte[] to = checkedBound(toKey, toInclusive);
        int comparison = KeyRange.KEY_ORDER.compare(from, to);
        if (range.isReversed() ? comparison < 0 : comparison > 0) {
            throw new IllegalArgumentException("fromKey " + fromKey + " comes after toKey " + toKey);
        }
        return view(tail(from, fromInclusive).intersect(head(to, toInclusive)));
    }

    @Override
    public SortedStoreMap<K, V> headMap(K toKey, boolean inclusive) {
        return view(head(checkedBound(toKey, inclusive), inclusive));
    }

    @Override
    public SortedStoreMap<K, V> tailMap(K fromKey, boolean inclusive) {
        return view(tail(checkedBound(fromKey, inclusive), inclusive));
    }

    @Override
    public NavigableSet<K> keySet() {
        return new SortedKeySet<>(this);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
    }

    @Override
    public K firstKey() {
        return present(firstKeyOf(range));
    }

    @Override
    public K lastKey() {
        return present(firstKeyOf(range.reversed()));
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return firstKeyOf(head(keys.encode(key), false).reversed());
    }

    @Override
    public @Nullable K floorKey(K key) {
        return firstKeyOf(head(keys.encode(key), true).reversed());
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return firstKeyOf(tail(keys.encode(key), true));
    }

    @Override
    public @Nullable K higherKey(K key) {
        return firstKeyOf(tail(keys.encode(key), false));
    }

    @Override
    public @Nullable Entry<K, V> firstEntry() {
        return firstEntryOf(range);
    }

    @Override
    public @Nullable Entry<K, V> lastEntry() {
        return firstEntryOf(range.reversed());
    }

    @Override
    public @Nullable Entry<K, V> lowerEntry(K key) {
        return firstEntryOf(head(keys.encode(key), false).reversed());
    }

    @Override
    public @Nullable Entry<K, V> floorEntry(K key) {
        return firstEntryOf(head(keys.encode(key), true).reversed());
    }

    @Override
    public @Nullable Entry<K, V> ceilingEntry(K key) {
        return firstEntryOf(tail(keys.encode(key), true));
    }

    @Override
    public @Nullable Entry<K, V> higherEntry(K key) {
        return firstEntryOf(tail(keys.encode(key), false));
    }

    @Override
    public @Nullable Entry<K, V> pollFirstEntry() {
        return entryOf(store.poll(range));
    }

    @Override
    public @Nullable Entry<K, V> pollLastEntry() {
        return entryOf(store.poll(range.reversed()));
    }

    private SortedStoreMap<K, V> view(KeyRange part) {
        return new SortedMapView<>(store, keys, order, values, part);
    }

    private KeyRange head(byte[] key, boolean inclusive) {
        return inclusive ? range.through(key) : range.reversed().after(key).reversed();
    }

    private KeyRange tail(byte[] key, boolean inclusive) {
        return inclusive ? range.reversed().through(key).reversed() : range.after(key);
    }

    /** As in {@link TreeMap}, an exclusive bound may repeat one of this view's own. */
    private byte[] checkedBound(K key, boolean inclusive) {
        byte[] bound = keys.encode(key);
        boolean touches = Arrays.equals(bound, range.to())
                || Arrays.equals(KeyRange.all().after(bound).from(), range.from());
        if (!range.contains(bound) && (inclusive || !touches)) {
            throw outOfRange(key);
        }
        return bound;
    }

    private @Nullable K firstKeyOf(KeyRange part) {
        Row row = firstRow(part, Content.KEYS);
        return row == null ? null : keys.decode(row.key());
    }

    private @Nullable Entry<K, V> firstEntryOf(KeyRange part) {
        return entryOf(firstRow(part, Content.VALUES));
    }

    private @Nullable Row firstRow(KeyRange part, Content content) {
        List<Row> first = store.firstRows(part, 1, content);
        return first.isEmpty() ? null : first.get(0);
    }

    private @Nullable Entry<K, V> entryOf(@Nullable Row row) {
        return row == null ? null : Map.entry(keys.decode(row.key()), values.decode(row.value()));
    }

    private K present(@Nullable K key) {
        if (key == null) {
            throw new NoSuchElementException("the map is empty");
        }
        return key;
    }
}
