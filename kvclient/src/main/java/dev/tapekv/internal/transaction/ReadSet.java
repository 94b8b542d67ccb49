package dev.tapekv.internal.transaction;

import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeCheck;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the store for one attempt, and remembers what must still be true for the attempt to commit. */
final class ReadSet {
    /** What an attempt has read no longer holds. */
    static final class Conflict extends RuntimeException {
        private static final long serialVersionUID = 1;

        Conflict() {
            super("others have changed what this transaction read, so it will run again", null, false, false);
        }
    }

    private final ByteStore store;
    private final Function<RangeBatch, RangeBatch.Result> applyRanges;
    private final Map<byte[], Outcome> found = new TreeMap<>(KeyRange.KEY_ORDER);
    private final Map<KeyRange, Long> counts = new HashMap<>();
    private final List<Operation> conditions = new ArrayList<>();
    private final List<RangeCheck> checks = new ArrayList<>();
    private Prefetched prefetched = Prefetched.NOTHING;
    /** How many requests have read the store. What a single one saw is consistent as it is. */
    private int moments;

    private long rangeKeys;
    private long readBytes;
    private boolean conflicted;

    ReadSet(ByteStore store, Function<RangeBatch, RangeBatch.Result> applyRanges) {
        this.store = store;
        this.applyRanges = applyRanges;
    }

    /** Reads in one request what the attempt is likely to ask for. Only what it does ask for will have to hold. */
    void prefetch(RangeBatch likely) {
        moments++;
        prefetched = new Prefetched(likely, apply(likely));
    }

    /** A batch that reads all this again, or null if that would be too much for one. */
    @Nullable
    RangeBatch toRepeat() {
        return Prefetched.batchFor(found.keySet(), checks, readBytes);
    }

    /** Makes {@link #get} ready for the keys of these gets and heads, in one request at most. */
    void load(List<Operation> reads) {
        Map<byte[], Operation> wanted = new TreeMap<>(KeyRange.KEY_ORDER);
        for (Operation read : reads) {
            Outcome known = found.get(read.key());
            if (known == null || (known.existed() && known.value() == null && read.kind() == Operation.Kind.GET)) {
                Outcome early = prefetched.get(read.key());
                if (early == null) {
                    wanted.merge(read.key(), read, (one, other) -> one.kind() == Operation.Kind.GET ? one : other);
                } else {
                    note(read.key(), early);
                }
            }
        }
        if (!wanted.isEmpty()) {
            List<Operation> missing = List.copyOf(wanted.values());
            moments++;
            List<Outcome> outcomes = store.apply(missing).outcomes();
            for (int i = 0; i < missing.size(); i++) {
                note(missing.get(i).key(), outcomes.get(i));
            }
        }
    }

    Outcome get(byte[] loadedKey) {
        return Objects.requireNonNull(found.get(loadedKey));
    }

    RangePage page(RangeQuery query) {
        RangePage page = prefetched.page(query);
        if (page == null) {
            moments++;
            Content withVersions = query.content() == Content.KEYS ? Content.METADATA : query.content();
            page = store.page(new RangeQuery(query.range(), query.limit(), withVersions, query.maxBytes()));
        }
        if (page.damagedSkipped() > 0) {
            throw new DamagedDataException("the transaction met a damaged record; `tapekv verify` finds it");
        }
        checks.add(RangeCheck.of(page.covered(query.range()), page.rows()));
        for (Row row : page.rows()) {
            readBytes += row.pageBytes();
        }
        rangeKeys += page.rows().size();
        if (rangeKeys > RangeCheck.MAX_VISITED_KEYS) {
            throw new LimitExceededException(
                    "a transaction may go through at most " + RangeCheck.MAX_VISITED_KEYS + " keys of ranges");
        }
        return page;
    }

    long count(KeyRange range) {
        return counts.computeIfAbsent(range, unused -> {
            Long count = prefetched.count(range);
            if (count == null) {
                moments++;
                count = store.count(range);
            }
            checks.add(RangeCheck.ofCount(range, count));
            return count;
        });
    }

    /** Whether the store was, at some one moment, as all the reads so far found it. */
    boolean isConsistent() {
        return !conflicted && (moments <= 1 || applyIfUnchanged(List.of()));
    }

    /** Returns false, having changed nothing, if what was read no longer holds. */
    boolean applyIfUnchanged(List<Operation> writes) {
        List<Operation> operations = new ArrayList<>(conditions);
        operations.addAll(writes);
        Operations.checkCount(operations.size() + checks.size());
        conflicted = conflicted
                || !apply(new RangeBatch(checks, List.of(), List.of(), operations))
                        .outcome()
                        .isApplied();
        return !conflicted;
    }

    private void note(byte[] key, Outcome outcome) {
        byte[] own = key.clone();
        byte[] value = outcome.value();
        found.put(own, outcome);
        conditions.add(Operations.head(own).onlyIf(Operations.unchanged(outcome)));
        readBytes += RangeQuery.ROW_OVERHEAD_BYTES + own.length + (value == null ? 0 : value.length);
    }

    /** Without ranges it needs no order, so a store need not sort its keys for it, and any server will do. */
    private RangeBatch.Result apply(RangeBatch batch) {
        return batch.hasRanges() ? applyRanges.apply(batch) : RangeBatch.Result.of(store.apply(batch.operations()));
    }
}
