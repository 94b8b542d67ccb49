package dev.tapekv.internal.map;

import static java.util.Objects.requireNonNull;

import dev.tapekv.Change;
import dev.tapekv.Codec;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.StoreMap;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.Versioned;
import dev.tapekv.Watch;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.BulkWriter;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Iterators;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.watch.WatchQuery;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A store as a map. Whatever depends on the present value reads it with its version, decides outside the store, and
 * writes on condition that the version still stands; if it does not, someone else made progress, and it starts again.
 */
public sealed class MapView<K, V> extends AbstractMap<K, V> implements StoreMap<K, V> permits SortedMapView {
    final ByteStore store;
    final MapKeyPrefix<K> keys;
    final Codec<V> values;

    public MapView(ByteStore store, MapKeyPrefix<K> keys, Codec<V> values) {
        this.store = store;
        this.keys = keys;
        this.values = requireNonNull(values, "valueCodec");
    }

    public boolean isOn(ByteStore other) {
        return store == other;
    }

    /** The same keys and codecs, over another store. */
    public MapView<K, V> on(ByteStore other) {
        return new MapView<>(other, keys, values);
    }

    /** Whether a key that this map has encoded is within its range. */
    boolean shows(byte[] storedKey) {
        return true;
    }

    Iterator<Row> rows(Content content) {
        return store.rowsStartingWith(keys.prefix(), content);
    }

    KeyRange range() {
        return KeyRange.startingWith(keys.prefix());
    }

    long count() {
        try {
            return keys.isWhole() ? store.size() : store.count(range());
        } catch (OrderUnsupportedException e) {
            return Iterators.stream(rows(Content.KEYS)).count();
        }
    }

    @Override
    public @Nullable V get(Object key) {
        byte[] storedKey = storedKey(key);
        return shows(storedKey) ? store.get(storedKey, values) : null;
    }

    @Override
    public @Nullable Versioned<V> getVersioned(K key) {
        byte[] storedKey = storedKey(key);
        Item item = shows(storedKey) ? store.getItem(storedKey) : null;
        return item == null ? null : new Versioned<>(values.decode(item.value()), item.version(), item.expiresAt());
    }

    @Override
    public CompletableFuture<@Nullable V> getAsync(K key) {
        byte[] storedKey = storedKey(key);
        return shows(storedKey)
                ? store.async().get(storedKey, values)
                : CompletableFuture.<@Nullable V>completedFuture(null);
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> wanted) {
        List<K> inOrder = new ArrayList<>(wanted);
        List<byte[]> storedKeys = inOrder.stream().map(this::storedKey).toList();
        List<byte @Nullable []> found = store.getAll(storedKeys);
        Map<K, V> present = new LinkedHashMap<>();
        for (int i = 0; i < inOrder.size(); i++) {
            byte[] value = found.get(i);
            if (value != null && shows(storedKeys.get(i))) {
                present.put(inOrder.get(i), values.decode(value));
            }
        }
        return present;
    }

    @Override
    public Watch watch(WatchStart start, Consumer<? super Change<K, V>> listener) {
        WatchQuery query = new WatchQuery(range(), start, WatchQuery.Values.REQUIRED);
        return store.<K, V>watch(query, keys::decode, values::decode, listener);
    }

    @Override
    public boolean containsKey(Object key) {
        byte[] storedKey = storedKey(key);
        return shows(storedKey) && store.contains(storedKey);
    }

    @Override
    public boolean containsValue(Object value) {
        requireNonNull(value, "value");
        return values().stream().anyMatch(present -> Objects.deepEquals(present, value));
    }

    @Override
    public void set(K key, V value) {
        store.put(keyToStore(key), encode(value));
    }

    @Override
    public void set(K key, V value, Duration ttl) {
        store.put(keyToStore(key), encode(value), ttl);
    }

    @Override
    public CompletableFuture<Void> setAsync(K key, V value) {
        return store.async().put(keyToStore(key), encode(value));
    }

    @Override
    public boolean delete(K key) {
        byte[] storedKey = storedKey(key);
        return shows(storedKey) && store.delete(storedKey);
    }

    @Override
    public boolean expire(K key, Duration ttl) {
        Operation expire = Operations.expire(storedKey(key), ttl);
        return shows(expire.key()) && Operations.existed(store.applyOne(expire));
    }

    @Override
    public @Nullable V put(K key, V value) {
        return getAndApply(Operations.put(keyToStore(key), encode(value)));
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        BulkWriter.run(
                store,
                writer -> entries.forEach((key, value) -> writer.add(Operations.put(keyToStore(key), encode(value)))));
    }

    @Override
    public @Nullable V remove(Object key) {
        byte[] storedKey = storedKey(key);
        return shows(storedKey) ? getAndApply(Operations.delete(storedKey)) : null;
    }

    @Override
    public boolean remove(Object key, @Nullable Object expected) {
        Operation delete = Operations.delete(storedKey(key));
        return expected != null && shows(delete.key()) && applyIfHolding(expected, delete);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        return getAndApply(Operations.put(keyToStore(key), encode(value)).onlyIf(Condition.PRESENT));
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return applyIfHolding(requireNonNull(expected, "oldValue"), Operations.put(keyToStore(key), encode(value)));
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return putIfAbsent(Operations.put(keyToStore(key), encode(value)));
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value, Duration ttl) {
        return putIfAbsent(Operations.put(keyToStore(key), encode(value), ttl));
    }

    private @Nullable V putIfAbsent(Operation put) {
        while (!store.applyOne(put.onlyIf(Condition.ABSENT)).isApplied()) {
            V present = store.get(put.key(), values);
            if (present != null) {
                return present;
            }
        }
        return null;
    }

    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        byte[] storedKey = storedKey(key);
        while (true) {
            Outcome before = shows(storedKey) ? read(storedKey) : Outcome.ABSENT;
            V value = function.apply(key, decode(before));
            if (value == null && !before.existed()) {
                return null;
            }
            Operation write = value == null
                    ? Operations.delete(storedKey)
                    : Operations.put(requireShown(storedKey, key), encode(value))
                            .withExpiryAt(before.expiresAtMillis())
                            .withMediaType(before.mediaType());
            if (applyIfUnchanged(before, write)) {
                return value;
            }
        }
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        requireNonNull(function, "function");
        return compute(key, (unused, present) -> present == null ? null : function.apply(key, present));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        requireNonNull(value, "value");
        requireNonNull(function, "function");
        return compute(key, (unused, present) -> present == null ? value : function.apply(present, value));
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        requireNonNull(function, "function");
        AtomicBoolean changed = new AtomicBoolean();
        try {
            rows(Content.METADATA).forEachRemaining(row -> {
                if (!row.isCollection()
                        && computeIfPresent(keyOf(row), function.andThen(Objects::requireNonNull)) != null) {
                    changed.set(true);
                }
            });
        } catch (StoreUnavailableException e) {
            throw changed.get() ? BulkWriter.stoppedPartWay(e) : e;
        }
    }

    @Override
    public void clear() {
        store.deleteAll(rows(Content.KEYS));
    }

    @Override
    public int size() {
        return (int) Math.min(count(), Integer.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return !rows(Content.KEYS).hasNext();
    }

    @Override
    public Set<K> keySet() {
        return new MapCollections.Keys<>(this);
    }

    @Override
    public Collection<V> values() {
        return new MapCollections.Values<>(this);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new MapCollections.Entries<>(this);
    }

    K keyOf(Row row) {
        return keys.decode(row.key());
    }

    V valueOf(Row row) {
        return values.decode(row.value());
    }

    static IllegalArgumentException outOfRange(Object key) {
        return new IllegalArgumentException("the key " + key + " is outside the range of this view");
    }

    private byte[] storedKey(Object key) {
        return keys.encode(key, store);
    }

    private byte[] keyToStore(K key) {
        return requireShown(storedKey(key), key);
    }

    private byte[] requireShown(byte[] storedKey, K key) {
        if (!shows(storedKey)) {
            throw outOfRange(key);
        }
        return storedKey;
    }

    private @Nullable V getAndApply(Operation write) {
        BatchOutcome result = store.apply(List.of(Operations.get(write.key()), write));
        return result.isApplied() ? decode(Operations.first(result)) : null;
    }

    private boolean applyIfHolding(Object expected, Operation write) {
        while (true) {
            Outcome before = read(write.key());
            V present = decode(before);
            if (present == null || !same(present, expected)) {
                return false;
            }
            if (applyIfUnchanged(before, write)) {
                return true;
            }
        }
    }

    /** Every get makes a new copy, so a class without {@code equals} can only be recognized by its bytes. */
    @SuppressWarnings("unchecked") // It is of the same class as a V.
    private boolean same(V present, Object expected) {
        return Objects.deepEquals(present, expected)
                || (present.getClass() == expected.getClass()
                        && Arrays.equals(values.encode(present), values.encode((V) expected)));
    }

    private boolean applyIfUnchanged(Outcome before, Operation write) {
        return store.applyOne(write.onlyIf(Operations.unchanged(before))).isApplied();
    }

    private Outcome read(byte[] storedKey) {
        return Operations.first(store.applyOne(Operations.get(storedKey)));
    }

    private byte[] encode(V value) {
        return values.encode(requireNonNull(value, "value"));
    }

    private @Nullable V decode(Outcome outcome) {
        byte[] value = outcome.value();
        return value == null ? null : values.decode(value);
    }
}
