package dev.tapekv;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ConcurrentMap} whose entries live in a {@link KeyValueStore}. Any number of threads, and of processes, may
 * use it at once. Keys and values are never null.
 *
 * <p>A value that you get is a copy: to change the stored one, put it back or use {@code compute}. {@code compute} and
 * {@code merge} are atomic and take no lock, so their function runs again if someone else wrote the key meanwhile. They
 * keep the key's expiry; {@code put} and {@code replace} take it away.
 *
 * <p>Iteration goes in the order of the keys' bytes, a page at a time, as {@link KeyValueStore#scan} does. It is not
 * atomic, and neither are {@code clear}, {@code putAll} and {@code replaceAll}: a call that changes many keys and fails
 * may have changed some of them. In a {@link Transaction} they all are.
 *
 * <p>A store's maps support every method; the defaults that throw are for other implementations.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public interface StoreMap<K, V> extends ConcurrentMap<K, V> {
    /** As {@code put}, but faster: it does not fetch or decode the old value. */
    void set(K key, V value);

    /** Stores a value that expires after {@code ttl}, which must be positive. */
    void set(K key, V value, Duration ttl);

    /** As {@code putIfAbsent}, for a value that expires after {@code ttl}, which must be positive. */
    default @Nullable V putIfAbsent(K key, V value, Duration ttl) {
        throw new UnsupportedOperationException("putIfAbsent with an expiry");
    }

    /** Lets the key expire after {@code ttl}, which must be positive. Returns whether it was present. */
    default boolean expire(K key, Duration ttl) {
        throw new UnsupportedOperationException("expire");
    }

    /** Returns the key's value with its version and expiry, or null if it is absent. */
    default @Nullable Versioned<V> getVersioned(K key) {
        throw new UnsupportedOperationException("getVersioned");
    }

    /** As {@code remove}, without fetching or decoding the old value. Returns whether there was one. */
    boolean delete(K key);

    /** Returns those of the keys that were present at one moment, with their values, in the order given. */
    Map<K, V> getAll(Collection<? extends K> keys);

    /** As {@link #watch(WatchStart, Consumer)}, from now on. */
    default Watch watch(Consumer<? super Change<K, V>> listener) {
        return watch(WatchStart.now(), listener);
    }

    /** As {@link KeyValueStore#watch(byte[], WatchStart, Consumer)}, for this map's keys. Not in a transaction. */
    default Watch watch(WatchStart start, Consumer<? super Change<K, V>> listener) {
        throw new UnsupportedOperationException("watch");
    }

    /** As {@code get}, under the rules of {@link AsyncStore}. */
    CompletableFuture<@Nullable V> getAsync(K key);

    /** As {@link #set(Object, Object)}, under the rules of {@link AsyncStore}. */
    CompletableFuture<Void> setAsync(K key, V value);
}
