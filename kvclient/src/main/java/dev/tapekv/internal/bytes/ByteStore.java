package dev.tapekv.internal.bytes;

import dev.tapekv.AsyncStore;
import dev.tapekv.Change;
import dev.tapekv.DamagedDataException;
import dev.tapekv.Decoder;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.Watch;
import dev.tapekv.WrongTypeException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.DecodedChange;
import dev.tapekv.internal.watch.WatchQuery;
import dev.tapekv.internal.watch.WatchThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * All that a map needs of a store or of a transaction. The calls that {@link KeyValueStore} has mean what they do there,
 * and are written on the abstract ones. A subclass overrides the commonest with shorter paths to the same result.
 */
public abstract class ByteStore {
    /** Applies all of the operations or none, and waits until that may be acknowledged. */
    public abstract BatchOutcome apply(List<Operation> operations);

    /** This and the next two throw {@link OrderUnsupportedException} where keys have no order. */
    public abstract RangePage page(RangeQuery query);

    public abstract long count(KeyRange range);

    /** Deletes the range's first key, and returns what it held at that moment, or null if there is none. */
    public abstract @Nullable Row poll(KeyRange range);

    /** Takes one step of a pass over all keys in the order of their hashes. It starts and ends at cursor 0. */
    public abstract ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues);

    public abstract long size();

    public abstract AsyncStore async();

    /** Begins a watch. */
    public ChangeSource changes(WatchQuery query) {
        throw new UnsupportedOperationException("a watch cannot be begun in a transaction or a procedure");
    }

    public <K, V> Watch watch(
            WatchQuery query,
            Function<byte[], K> keys,
            Function<byte[], V> values,
            Consumer<? super Change<K, V>> listener) {
        Objects.requireNonNull(listener, "listener");
        return WatchThread.start(changes(query), raw -> listener.accept(new DecodedChange<>(raw, keys, values)));
    }

    public BatchOutcome applyOne(Operation operation) {
        return apply(List.of(operation));
    }

    public byte @Nullable [] get(byte[] key) {
        return Operations.first(applyOne(Operations.get(key))).value();
    }

    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        return decode(get(key), decoder);
    }

    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return Operations.values(apply(Operations.getAll(keys)));
    }

    public @Nullable Item getItem(byte[] key) {
        return getRow(key);
    }

    public boolean contains(byte[] key) {
        return Operations.existed(applyOne(Operations.head(key)));
    }

    public void put(byte[] key, byte[] value) {
        applyOne(Operations.put(key, value));
    }

    public void put(byte[] key, byte[] value, Duration ttl) {
        applyOne(Operations.put(key, value, ttl));
    }

    public boolean delete(byte[] key) {
        return Operations.existed(applyOne(Operations.delete(key)));
    }

    public boolean expire(byte[] key, Duration ttl) {
        return Operations.existed(applyOne(Operations.expire(key, ttl)));
    }

    public long deleteRange(KeyRange range) {
        return deleteAll(rows(range, Content.KEYS));
    }

    /** Deletes the rows' keys in batches, so that others are served in between. Returns how many were present. */
    public long deleteAll(Iterator<Row> rows) {
        return BulkWriter.run(this, writer -> rows.forEachRemaining(row -> writer.add(Operations.delete(row.key()))));
    }

    /** The first rows of a range. Each that is asked for with its value has it. */
    public List<Row> firstRows(KeyRange range, int limit, Content content) {
        Objects.requireNonNull(range, "range");
        if (limit < 0) {
            throw new IllegalArgumentException("a limit must not be negative, but is " + limit);
        }
        List<Row> rows = List.of();
        for (KeyRange rest = limit == 0 ? null : range; rest != null; ) {
            RangePage page = page(new RangeQuery(rest, limit - rows.size(), content));
            requireSound(page.damagedSkipped());
            List<Row> found = content == Content.VALUES ? withValues(page.rows()) : page.rows();
            if (rows.isEmpty()) {
                rows = found;
            } else {
                rows.addAll(found);
            }
            rest = rows.size() == limit ? null : page.rest(rest);
        }
        return rows;
    }

    /** Ends with a {@link DamagedDataException} if it passed over damaged records. */
    public Iterator<Row> rows(KeyRange range, Content content) {
        return new Scan(this, Objects.requireNonNull(range, "range"), content, null);
    }

    /** As {@link #rows}, and where keys have no order it still finds them all. */
    public Iterator<Row> rowsStartingWith(byte[] prefix, Content content) {
        byte[] own = Operations.checkedKey(prefix).clone();
        return new Scan(this, KeyRange.startingWith(own), content, own);
    }

    /** For an export: each string with its value, and each collection without. */
    public Iterator<Row> rowsAndCollectionsStartingWith(byte[] prefix) {
        return new Scan(this, KeyRange.startingWith(Operations.checkedKey(prefix)), Content.VALUES, prefix)
                .withCollections();
    }

    /** Null for a collection. A value that did not fit its page is fetched by itself, and may be gone by then. */
    public final @Nullable Row withValue(Row row) {
        try {
            return row.isCollection() ? null : row.loadedValue() == null ? fetchValue(row) : row;
        } catch (WrongTypeException replaced) {
            return null;
        }
    }

    protected @Nullable Row fetchValue(Row row) {
        return getRow(row.key());
    }

    public static void requireSound(long damagedSkipped) {
        if (damagedSkipped > 0) {
            throw new DamagedDataException(
                    "the scan passed over " + damagedSkipped + " damaged records; `tapekv verify` finds them");
        }
    }

    public static <T> @Nullable T decode(byte @Nullable [] value, Decoder<T> decoder) {
        return value == null ? null : decoder.decode(value, 0, value.length);
    }

    private @Nullable Row getRow(byte[] key) {
        return Row.of(key, Operations.first(applyOne(Operations.get(key))));
    }

    private List<Row> withValues(List<Row> rows) {
        for (int i = 0; i < rows.size(); i++) {
            if (rows.get(i).loadedValue() == null) {
                return rows.stream()
                        .map(this::withValue)
                        .filter(Objects::nonNull)
                        .collect(Collectors.toCollection(ArrayList::new));
            }
        }
        return rows;
    }
}
