package dev.tapekv.internal.api;

import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.map.MapKeyPrefix;
import dev.tapekv.internal.map.MapView;

import dev.tapekv.AsyncStore;
import dev.tapekv.Batch;
import dev.tapekv.Codec;
import dev.tapekv.Decoder;
import dev.tapekv.Item;
import dev.tapekv.KeyValueStore;
import dev.tapekv.StoreMap;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole API, written once on atomic lists of operations and pages of a scan. The embedded and the remote store
 * supply those, and override the commonest calls with shorter paths to the same result.
 */
public abstract class AbstractStore implements KeyValueStore {
    /** Applies all of the operations or none, and waits until that may be acknowledged. */
    public abstract BatchOutcome apply(List<Operation> operations);

    /** Starts to apply the operations. {@code answer} runs, and the future completes, on a callback thread. */
    public abstract <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer);

    /** Takes one step of a scan, which starts and ends at cursor 0. */
    public abstract ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues);

    public abstract byte @Nullable [] callProcedure(String name, List<byte[]> arguments);

    public abstract CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments);

    /** Takes one step of a scanning procedure, which starts and ends at cursor 0. */
    public abstract Matches matchSlice(String name, long cursor, List<byte[]> arguments);

    @Override
    public <K, V> StoreMap<K, V> map(Codec<K> keyCodec, Codec<V> valueCodec) {
        return new MapView<>(this, MapKeyPrefix.whole(keyCodec), valueCodec);
    }

    @Override
    public <K, V> StoreMap<K, V> map(String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        return new MapView<>(this, MapKeyPrefix.named(name, keyCodec), valueCodec);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return Operations.first(applyOne(Operations.get(key))).value();
    }

    @Override
    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        return decode(get(key), decoder);
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return Operations.values(apply(Operations.getAll(keys)));
    }

    @Override
    public @Nullable Item getItem(byte[] key) {
        return FoundItem.of(key, Operations.first(applyOne(Operations.get(key))));
    }

    @Override
    public boolean contains(byte[] key) {
        return Operations.existed(applyOne(Operations.head(key)));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        applyOne(Operations.put(key, value));
    }

    @Override
    public void put(byte[] key, byte[] value, Duration ttl) {
        applyOne(Operations.put(key, value, ttl));
    }

    @Override
    public boolean delete(byte[] key) {
        return Operations.existed(applyOne(Operations.delete(key)));
    }

    @Override
    public boolean expire(byte[] key, Duration ttl) {
        return Operations.existed(applyOne(Operations.expire(key, ttl)));
    }

    @Override
    public boolean persist(byte[] key) {
        return Operations.existed(applyOne(Operations.persist(key)));
    }

    @Override
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        return applyOne(Operations.compareAndSet(key, expected, update)).isApplied();
    }

    @Override
    public Batch batch() {
        return new BatchBuilder(this);
    }

    @Override
    public Stream<Item> scan(byte[] prefix) {
        return Scan.stream(this, prefix, true)
                .map(row -> itemOf(row.key(), row.outcome()))
                .filter(Objects::nonNull);
    }

    /** A value that did not fit its page is fetched by itself, and may be gone by then. */
    public @Nullable Item itemOf(byte[] key, Outcome scanned) {
        return scanned.value() == null ? getItem(key) : FoundItem.of(key, scanned);
    }

    @Override
    public byte @Nullable [] call(String procedure, byte[]... arguments) {
        return callProcedure(procedure, checkedArguments(arguments));
    }

    @Override
    public Stream<byte[]> matches(String procedure, byte[]... arguments) {
        List<byte[]> checked = checkedArguments(arguments);
        return Matches.stream(cursor -> matchSlice(procedure, cursor, checked));
    }

    static List<byte[]> checkedArguments(byte[][] arguments) {
        return Stream.of(arguments).map(Operations::checkedValue).toList();
    }

    @Override
    public Stream<byte[]> keys(byte[] prefix) {
        return Scan.stream(this, prefix, false).map(Scan.Row::key);
    }

    @Override
    public AsyncStore async() {
        return new AsyncView(this);
    }

    protected static <T> @Nullable T decode(byte @Nullable [] value, Decoder<T> decoder) {
        return value == null ? null : decoder.decode(value, 0, value.length);
    }

    public BatchOutcome applyOne(Operation operation) {
        return apply(List.of(operation));
    }
}
