package dev.tapekv.internal.api;

import dev.tapekv.AsyncStore;
import dev.tapekv.Batch;
import dev.tapekv.Change;
import dev.tapekv.Codec;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.KeyValueStore;
import dev.tapekv.OrderedCodec;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreMap;
import dev.tapekv.Transaction;
import dev.tapekv.Watch;
import dev.tapekv.WatchStart;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Iterators;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.map.MapKeyPrefix;
import dev.tapekv.internal.map.MapView;
import dev.tapekv.internal.map.SortedMapView;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.transaction.TransactionRunner;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole API, written once on atomic lists of operations and pages of a range. The embedded and the remote store
 * supply those, and override the commonest calls with shorter paths to the same result.
 */
public abstract class AbstractStore extends ByteStore implements KeyValueStore {
    private final TransactionRunner transactions = new TransactionRunner();

    /** Applies a batch that {@link RangeBatch#hasRanges}, as {@link #apply} does one that has none. */
    public abstract RangeBatch.Result applyRanges(RangeBatch batch);

    /** Starts to apply the operations. {@code answer} runs, and the future completes, on a callback thread. */
    public abstract <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer);

    public abstract byte @Nullable [] callProcedure(String name, List<byte[]> arguments);

    public abstract CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments);

    /** Takes one step of a scanning procedure. */
    public abstract Matches matchSlice(String name, ScanCursor cursor, List<byte[]> arguments);

    @Override
    public <K, V> StoreMap<K, V> map(Codec<K> keyCodec, Codec<V> valueCodec) {
        return new MapView<>(this, MapKeyPrefix.whole(keyCodec), valueCodec);
    }

    @Override
    public <K, V> StoreMap<K, V> map(String name, Codec<K> keyCodec, Codec<V> valueCodec) {
        return new MapView<>(this, MapKeyPrefix.named(name, keyCodec), valueCodec);
    }

    @Override
    public <K, V> SortedStoreMap<K, V> sortedMap(String name, OrderedCodec<K> keyCodec, Codec<V> valueCodec) {
        return SortedMapView.named(this, name, keyCodec, valueCodec);
    }

    @Override
    public List<String> mapNames() {
        return MapNames.of(this);
    }

    @Override
    public <T extends @Nullable Object> T transaction(Function<? super Transaction, ? extends T> work) {
        return transactions.run(this, this::applyRanges, transactionAttempts(), work);
    }

    protected int transactionAttempts() {
        return TransactionRunner.MAX_ATTEMPTS;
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
        return Iterators.stream(rowsStartingWith(prefix, Content.VALUES));
    }

    @Override
    public Stream<Item> scan(KeyRange range) {
        return Iterators.stream(rows(range, Content.VALUES));
    }

    @Override
    public Stream<Item> scanUnordered(byte[] prefix) {
        return scan(prefix);
    }

    @Override
    public Stream<byte[]> keys(byte[] prefix) {
        return Iterators.stream(rowsStartingWith(prefix, Content.METADATA)).map(Row::key);
    }

    @Override
    public Stream<byte[]> keys(KeyRange range) {
        return Iterators.stream(rows(range, Content.KEYS)).map(Row::key);
    }

    @Override
    public List<Item> range(KeyRange range, int limit) {
        return Collections.unmodifiableList(firstRows(range, limit, Content.VALUES));
    }

    @Override
    public List<byte[]> rangeKeys(KeyRange range, int limit) {
        List<Row> rows = firstRows(range, limit, Content.KEYS);
        List<byte[]> keys = new ArrayList<>(rows.size());
        for (Row row : rows) {
            keys.add(row.key());
        }
        return Collections.unmodifiableList(keys);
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
    public Watch watch(byte[] prefix, WatchStart start, Consumer<? super Change<byte[], byte[]>> listener) {
        KeyRange range = KeyRange.startingWith(Operations.checkedKey(prefix).clone());
        return watch(
                new WatchQuery(range, start, WatchQuery.Values.WHERE_KNOWN), byte[]::clone, byte[]::clone, listener);
    }

    @Override
    public AsyncStore async() {
        return new AsyncView(this);
    }
}
