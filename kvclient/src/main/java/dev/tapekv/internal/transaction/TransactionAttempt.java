package dev.tapekv.internal.transaction;

import dev.tapekv.AsyncStore;
import dev.tapekv.KeyRange;
import dev.tapekv.SortedStoreMap;
import dev.tapekv.StoreMap;
import dev.tapekv.Transaction;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Operation.Kind;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.bytes.OrderUnsupportedException;
import dev.tapekv.internal.map.MapView;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The store as one attempt sees it: its own writes, over what it reads. Maps work on it as on any other store. */
final class TransactionAttempt extends ByteStore implements Transaction {
    private static final long CALLS_BEFORE_FIRST_CHECK = 1 << 14;

    private final ByteStore store;
    private final ReadSet reads;
    private final WriteSet writes = new WriteSet();
    /** For a range, the part beyond the stored keys that are known to be overwritten, lest each poll read those again. */
    private final Map<KeyRange, KeyRange> unwrittenParts = new HashMap<>();

    private long calls;
    private long nextCheck = CALLS_BEFORE_FIRST_CHECK;
    private volatile boolean ended;

    TransactionAttempt(ByteStore store, ReadSet reads) {
        this.store = store;
        this.reads = reads;
    }

    @Override
    public <K, V> StoreMap<K, V> of(StoreMap<K, V> map) {
        checkUsable();
        if (map instanceof MapView<K, V> view && (view.isOn(store) || view.isOn(this))) {
            return view.on(this);
        }
        throw new IllegalArgumentException("a transaction takes only maps that its own store made");
    }

    @Override
    public <K, V> SortedStoreMap<K, V> of(SortedStoreMap<K, V> map) {
        StoreMap<K, V> plain = map;
        return (SortedStoreMap<K, V>) of(plain);
    }

    boolean hasWrites() {
        return !writes.isEmpty();
    }

    void commit() {
        if (!(hasWrites() ? reads.applyIfUnchanged(writes.operations()) : reads.isConsistent())) {
            throw new ReadSet.Conflict();
        }
    }

    void end() {
        ended = true;
    }

    /** Maps put no condition after a write, so there is nothing to undo, and they use no outcome of a plain put. */
    @Override
    public BatchOutcome apply(List<Operation> operations) {
        checkUsable();
        reads.load(operations.stream()
                .filter(operation -> !isBlind(operation) && !writes.has(operation.key()))
                .map(TransactionAttempt::readFor)
                .toList());
        List<Outcome> outcomes = new ArrayList<>();
        for (Operation operation : operations) {
            Outcome before = isBlind(operation) ? Outcome.ABSENT : find(operation.key());
            if (!holds(operation.condition(), before)) {
                return BatchOutcome.failedAt(outcomes.size());
            }
            write(operation, before);
            outcomes.add(operation.kind() == Kind.GET ? copyOf(operation.key(), before) : before);
        }
        return BatchOutcome.applied(outcomes);
    }

    @Override
    public RangePage page(RangeQuery query) {
        checkUsable();
        KeyRange range = query.range();
        KeyRange asked = unwrittenParts.getOrDefault(range, range);
        while (true) {
            RangePage stored = reads.page(new RangeQuery(asked, query.limit(), query.content(), query.maxBytes()));
            List<Row> rows = new ArrayList<>(stored.rows());
            rows.removeIf(row -> writes.has(row.key()));
            KeyRange rest = stored.rest(asked);
            if (rest != null && rows.isEmpty()) {
                unwrittenParts.put(range, rest);
            }
            rows.addAll(writes.firstPuts(rest == null ? range : range.through(stored.lastKey()), query.limit()));
            if (rest == null || !rows.isEmpty()) {
                rows.sort(Comparator.comparing(
                        Row::key, range.isReversed() ? KeyRange.KEY_ORDER.reversed() : KeyRange.KEY_ORDER));
                return new RangePage(
                        rows.stream()
                                .limit(query.limit())
                                .map(TransactionAttempt::copyOf)
                                .collect(Collectors.toCollection(ArrayList::new)),
                        rest != null || rows.size() >= query.limit(),
                        0);
            }
            asked = rest;
        }
    }

    @Override
    public long count(KeyRange range) {
        checkUsable();
        List<byte[]> written = writes.keys(range);
        reads.load(written.stream().map(Operations::head).toList());
        long count = reads.count(range);
        for (byte[] key : written) {
            count += (find(key).existed() ? 1 : 0) - (reads.get(key).existed() ? 1 : 0);
        }
        return count;
    }

    @Override
    public @Nullable Row poll(KeyRange range) {
        List<Row> first = firstRows(range, 1, Content.VALUES);
        if (first.isEmpty()) {
            return null;
        }
        writes.delete(first.get(0).key());
        return first.get(0);
    }

    @Override
    public long size() {
        return count(KeyRange.all());
    }

    /** A commit could not tell whether such a page still holds. */
    @Override
    public ScanPage unorderedPage(long cursor, byte[] prefix, boolean withValues) {
        throw new OrderUnsupportedException(null);
    }

    @Override
    public AsyncStore async() {
        throw new UnsupportedOperationException("a transaction has no asynchronous calls");
    }

    /** A mix of moments can send a function round in circles, so a long attempt is checked now and then. */
    private void checkUsable() {
        if (ended) {
            throw new IllegalStateException("a transaction cannot be used after its function has returned");
        }
        if (++calls == nextCheck) {
            nextCheck *= 4;
            if (!reads.isConsistent()) {
                throw new ReadSet.Conflict();
            }
        }
    }

    private Outcome find(byte[] key) {
        Outcome written = writes.get(key);
        return written == null ? reads.get(key) : written;
    }

    private void write(Operation operation, Outcome before) {
        if (operation.kind() == Kind.PUT) {
            writes.put(operation);
        } else if (operation.kind() == Kind.DELETE && before.existed()) {
            writes.delete(operation.key());
        } else if (operation.kind() == Kind.EXPIRE && before.existed()) {
            writes.put(Operation.put(operation.key(), Objects.requireNonNull(before.value()))
                    .withTtl(operation.ttlMillis())
                    .withMediaType(before.mediaType()));
        }
    }

    private static boolean isBlind(Operation operation) {
        return operation.kind() == Kind.PUT && operation.condition() instanceof Condition.None;
    }

    private static Operation readFor(Operation operation) {
        boolean needsValue = operation.kind() == Kind.GET || operation.kind() == Kind.EXPIRE;
        return Operation.of(needsValue ? Kind.GET : Kind.HEAD, operation.key());
    }

    /** Knows the conditions that maps use. */
    private static boolean holds(Condition condition, Outcome key) {
        return condition instanceof Condition.None
                || (condition instanceof Condition.Present && key.existed())
                || condition.equals(Operations.unchanged(key));
    }

    private static Outcome copyOf(byte[] key, Outcome outcome) {
        Row row = Row.of(key, outcome);
        return row == null ? outcome : copyOf(row).toOutcome();
    }

    /** A codec may keep the array that it decodes, and the attempt may have to show the value again. */
    private static Row copyOf(Row row) {
        byte[] value = row.loadedValue();
        return value == null
                ? row
                : new Row(row.key(), value.clone(), value.length, row.version(), row.expiresAtMillis(), row.type());
    }
}
