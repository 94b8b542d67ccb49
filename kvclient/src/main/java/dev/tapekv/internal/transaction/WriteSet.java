package dev.tapekv.internal.transaction;

import dev.tapekv.KeyRange;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.Row;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last write of each key in one attempt. It keeps copies, since a codec may hand on the caller's own array. */
final class WriteSet {
    private static final long UNCOMMITTED_VERSION = 0;

    /** A put, and how it looks until the commit, which is when its time to live starts. */
    private record Put(Operation operation, Row row) {}

    private final NavigableMap<byte[], Put> puts = new TreeMap<>(KeyRange.KEY_ORDER);
    private final NavigableMap<byte[], Operation> deletes = new TreeMap<>(KeyRange.KEY_ORDER);

    void put(Operation put) {
        byte[] key = put.key().clone();
        byte[] value = put.value().clone();
        Operation own = new Operation(
                put.kind(), key, value, put.ttlMillis(), put.expiresAtMillis(), put.mediaType(), Condition.NONE);
        long expiresAt = put.ttlMillis() == 0 ? put.expiresAtMillis() : System.currentTimeMillis() + put.ttlMillis();
        Put earlier = puts.get(key);
        if (earlier != null
                && earlier.operation.ttlMillis() != 0
                && put.expiresAtMillis() == earlier.row.expiresAtMillis()) {
            own = own.withTtl(earlier.operation.ttlMillis()); // It keeps the expiry, and this clock is not the store's.
        }
        deletes.remove(key);
        puts.put(key, new Put(own, new Row(key, value, value.length, UNCOMMITTED_VERSION, expiresAt, put.mediaType())));
    }

    void delete(byte[] key) {
        byte[] own = key.clone();
        puts.remove(own);
        deletes.put(own, Operations.delete(own));
    }

    boolean isEmpty() {
        return puts.isEmpty() && deletes.isEmpty();
    }

    boolean has(byte[] key) {
        return puts.containsKey(key) || deletes.containsKey(key);
    }

    /** Returns null if the key has not been written. */
    @Nullable
    Outcome get(byte[] key) {
        Put put = puts.get(key);
        if (put != null) {
            return put.row.toOutcome();
        }
        return deletes.containsKey(key) ? Outcome.ABSENT : null;
    }

    List<Row> firstPuts(KeyRange range, int limit) {
        return KeyMaps.first(puts, range, limit).stream().map(Put::row).toList();
    }

    List<byte[]> keys(KeyRange range) {
        return Stream.concat(
                        KeyMaps.within(puts, range).keySet().stream(), KeyMaps.within(deletes, range).keySet().stream())
                .toList();
    }

    List<Operation> operations() {
        return Stream.concat(deletes.values().stream(), puts.values().stream().map(Put::operation))
                .toList();
    }
}
