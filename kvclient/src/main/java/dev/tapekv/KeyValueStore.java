package dev.tapekv;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A persistent map from bytes to bytes, in this process ({@code EmbeddedStore}) or on a server ({@code RemoteStore}).
 * For your own types, take a {@link #map(Codec, Codec) map}.
 *
 * <p>Any number of threads may call a store at once. Each call is atomic and linearizable, unless it
 * goes through a range page by page. A key has at most
 * 64 KiB and a value at most 64 MiB; either may be empty, neither null. A missing key is an ordinary result; failures
 * are {@link TapeKvException}s. Applications call this interface but do not implement it: it may gain methods.
 */
public interface KeyValueStore extends AutoCloseable {
    /** Views the whole store as a map, the keys of named maps included. */
    <K, V> StoreMap<K, V> map(Codec<K> keyCodec, Codec<V> valueCodec);

    /**
     * Views the keys that start with {@code name} and a colon as a map of their own.
     *
     * @param name not empty and without a colon, so that no two maps overlap
     */
    <K, V> StoreMap<K, V> map(String name, Codec<K> keyCodec, Codec<V> valueCodec);

    /** As {@link #map(String, Codec, Codec)}, in the order of the keys; {@link OrderedCodecs} has codecs for them. */
    <K, V> SortedStoreMap<K, V> sortedMap(String name, OrderedCodec<K> keyCodec, Codec<V> valueCodec);

    /**
     * Returns the names of the maps that have entries, sorted: each text that a key has before its first colon. It leaps
     * over the keys of each map, and passes through those without a colon.
     */
    List<String> mapNames();

    /**
     * Runs {@code work} as if it had the store to itself, commits all its writes or none, and returns its result. It
     * holds up nobody's reads or plain writes: if they have changed a key or a range that it read, it runs again, up to
     * 100 times in all, so it should have no other effects. An attempt that will be repeated may see a mix of moments.
     * If {@code work} throws, nothing is changed, and the exception is passed on unless such a mix may have caused it.
     *
     * @throws TransactionConflictException if every attempt met a conflict
     * @throws OutcomeUnknownException if the commit may or may not have been applied; it is not repeated
     */
    <T extends @Nullable Object> T transaction(Function<? super Transaction, ? extends T> work);

    /** Returns the key's value, or null if it is absent. */
    byte @Nullable [] get(byte[] key);

    /**
     * Returns what {@code decoder} makes of the key's value, or null if it is absent. An embedded store lends the decoder
     * a reused buffer, so the read allocates only what the decoder does.
     */
    <T> @Nullable T get(byte[] key, Decoder<T> decoder);

    /** Returns the values that these keys had at one moment, in order, with null for each absent one. */
    List<byte @Nullable []> getAll(List<byte[]> keys);

    /** Returns the key's value with its version and expiry, or null if it is absent. */
    @Nullable
    Item getItem(byte[] key);

    /** Returns whether the key is present. */
    boolean contains(byte[] key);

    /** Stores a value that never expires. */
    void put(byte[] key, byte[] value);

    /** Stores a value that expires after {@code ttl}, which must be positive. */
    void put(byte[] key, byte[] value, Duration ttl);

    /** Deletes the key, and returns whether it was present. */
    boolean delete(byte[] key);

    /** Lets the key expire after {@code ttl}, which must be positive. Returns whether it was present. */
    boolean expire(byte[] key, Duration ttl);

    /** Takes away the key's expiry. Returns whether the key was present. */
    boolean persist(byte[] key);

    /**
     * Stores {@code update}, with no expiry, if the key holds {@code expected}, and returns whether it did.
     *
     * @param expected the bytes that the key must hold, or null if it must be absent
     * @param update the bytes to store, or null to delete the key
     */
    boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update);

    /** Starts an atomic batch. Nothing happens until it is committed. */
    Batch batch();

    /**
     * Streams the items whose keys start with {@code prefix}, in key order, a page at a time. Every key that is present
     * throughout is shown; one that comes or goes meanwhile may be. The stream holds nothing that needs closing. If it
     * passed over damaged records, it ends with a {@link DamagedDataException}.
     */
    Stream<Item> scan(byte[] prefix);

    /** As {@link #scan(byte[])}, for a range and in its direction. */
    Stream<Item> scan(KeyRange range);

    /**
     * As {@link #scan(byte[])}, in no order. It is the fastest way through most of an embedded store, whose owner reads its log
     * from end to end, on several threads if the stream is made {@linkplain Stream#parallel parallel}. Close the stream if you
     * leave it unfinished, since it keeps the disk space of what it has yet to read.
     */
    Stream<Item> scanUnordered(byte[] prefix);

    /** As {@link #scan(byte[])}, without fetching the values. */
    Stream<byte[]> keys(byte[] prefix);

    /** As {@link #scan(KeyRange)}, but it reads no record, so it lists a key whose value is damaged like any other. */
    Stream<byte[]> keys(KeyRange range);

    /**
     * Returns the first {@code limit} items of a range, or all if it has fewer, and fetches no more than those. Up to
     * 1 MiB of them are as they were at one moment; more are read as by a scan.
     *
     * @throws DamagedDataException if it met a damaged record
     */
    List<Item> range(KeyRange range, int limit);

    /** As {@link #range}, for the keys alone. It reads no record, so it is faster, and lists damaged ones too. */
    List<byte[]> rangeKeys(KeyRange range, int limit);

    /** Returns the number of keys in a range, in logarithmic time. */
    long count(KeyRange range);

    /**
     * Deletes the keys of a range, and returns how many. It goes a batch at a time while others are served, so it is not
     * atomic: a key that is added meanwhile may stay, and if it fails, some keys may be gone.
     */
    long deleteRange(KeyRange range);

    /** Returns the number of keys. One that has just expired may count until the store has swept it away. */
    long size();

    /**
     * Calls an atomic or a blocking {@link Procedure}, and returns its result.
     *
     * @throws ProcedureException if it threw
     */
    byte @Nullable [] call(String procedure, byte[]... arguments);

    /** Streams the matches of a scanning {@link Procedure}. It works only as far ahead as the stream is consumed. */
    Stream<byte[]> matches(String procedure, byte[]... arguments);

    /** As {@link #watch(byte[], WatchStart, Consumer)}, from now on. */
    default Watch watch(byte[] prefix, Consumer<? super Change<byte[], byte[]>> listener) {
        return watch(prefix, WatchStart.now(), listener);
    }

    /**
     * Passes the changes of the keys that start with {@code prefix} to {@code listener}, until the watch or the store is
     * closed. Whatever is written after this returns is among them.
     *
     * @throws HistoryLostException if the store no longer has all that followed {@code start}
     */
    Watch watch(byte[] prefix, WatchStart start, Consumer<? super Change<byte[], byte[]>> listener);

    /** Returns the form of this store whose calls return futures. */
    AsyncStore async();

    /** Closes the store. Later calls throw {@link StoreClosedException}; closing again does nothing. */
    @Override
    void close();
}
