package dev.tapekv.internal.map;

import dev.tapekv.internal.api.AbstractStore;
import dev.tapekv.internal.bytes.BulkWriter;
import dev.tapekv.internal.bytes.Operations;

import static java.util.Objects.requireNonNull;

import dev.tapekv.Codec;
import dev.tapekv.StoreMap;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store as a map. Whatever depends on the present value reads it with its version, decides outside the store, and
 * writes on condition that the version still stands; if it does not, someone else made progress, and it starts again.
 */
public final class MapView<K, V> extends AbstractMap<K, V> implements StoreMap<K, V> {
    private final AbstractStore store;
    private final MapKeyPrefix<K> keys;
    private final Codec<V> values;

    public MapView(AbstractStore store, MapKeyPrefix<K> keys, Codec<V> values) {
        this.store = store;
        this.keys = keys;
        this.values = requireNonNull(values, "valueCodec");
    }

    @Override
    public @Nullable V get(Object key) {
        return store.get(keys.encode(key), values);
    }

    @Override
    public CompletableFuture<@Nullable V> getAsync(K key) {
        return store.async().get(keys.encode(key), values);
    }

    @Override
    public Map<K, V> getAll(Collection<? extends K> wanted) {
        List<K> inOrder = new ArrayList<>(wanted);
        List<byte @Nullable []> found =
                store.getAll(inOrder.stream().map(keys::encode).toList());
        Map<K, V> present = new LinkedHashMap<>();
        for (int i = 0; i < inOrder.size(); i++) {
            byte[] value = found.get(i);
            if (value != null) {
                present.put(inOrder.get(i), values.decode(value));
            }
        }
        return present;
    }

    @Override
    public boolean containsKey(Object key) {
        return store.contains(keys.encode(key));
    }

    @Override
    public boolean containsValue(Object value) {
        requireNonNull(value, "value");
        return entries().anyMatch(entry -> Objects.deepEquals(entry.getValue(), value));
    }

    @Override
    public void set(K key, V value) {
        store.put(keys.encode(key), encode(value));
    }

    @Override
    public void set(K key, V value, Duration ttl) {
        store.put(keys.encode(key), encode(value), ttl);
    }

    @Override
    public CompletableFuture<Void> setAsync(K key, V value) {
        return store.async().put(keys.encode(key), encode(value));
    }

    @Override
    public boolean delete(K key) {
        return store.delete(keys.encode(key));
    }

    @Override
    public @Nullable V put(K key, V value) {
        return getAndApply(Operations.put(keys.encode(key), encode(value)));
    }

    @Override
    public void putAll(Map<? extends K, ? extends V> entries) {
        BulkWriter.run(
                store,
                writer -> entries.forEach((key, value) -> writer.add(Operations.put(keys.encode(key), encode(value)))));
    }

    @Override
    public @Nullable V remove(Object key) {
        return getAndApply(Operations.delete(keys.encode(key)));
    }

    @Override
    public boolean remove(Object key, @Nullable Object expected) {
        Operation delete = Operations.delete(keys.encode(key));
        return expected != null && applyIfHolding(expected, delete);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        return getAndApply(Operations.put(keys.encode(key), encode(value)).onlyIf(Condition.PRESENT));
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return applyIfHolding(requireNonNull(expected, "oldValue"), Operations.put(keys.encode(key), encode(value)));
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        Operation put = Operations.put(keys.encode(key), encode(value)).onlyIf(Condition.ABSENT);
        while (!store.applyOne(put).isApplied()) {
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
        byte[] storedKey = keys.encode(key);
        while (true) {
            Outcome before = read(storedKey);
            V value = function.apply(key, decode(before));
            if (value == null && !before.existed()) {
                return null;
            }
            Operation write = value == null
                    ? Operations.delete(storedKey)
                    : Operations.put(storedKey, encode(value))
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
            keyStream().forEach(key -> {
                if (computeIfPresent(key, function.andThen(Objects::requireNonNull)) != null) {
                    changed.set(true);
                }
            });
        } catch (StoreUnavailableException e) {
            throw changed.get() ? BulkWriter.stoppedPartWay(e) : e;
        }
    }

    @Override
    public void clear() {
        BulkWriter.run(store, writer -> store.keys(keys.prefix()).forEach(key -> writer.add(Operations.delete(key))));
    }

    @Override
    public int size() {
        long count = keys.isWhole() ? store.size() : store.keys(keys.prefix()).count();
        return (int) Math.min(count, Integer.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return store.keys(keys.prefix()).findAny().isEmpty();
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

    Stream<K> keyStream() {
        return store.keys(keys.prefix()).map(keys::decode);
    }

    Stream<Entry<K, V>> entries() {
        return store.scan(keys.prefix())
                .map(item ->
                        new MapCollections.WritingEntry<>(this, keys.decode(item.key()), values.decode(item.value())));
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
        Condition unchanged = before.existed() ? Operations.atVersion(before.version()) : Condition.ABSENT;
        return store.applyOne(write.onlyIf(unchanged)).isApplied();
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
