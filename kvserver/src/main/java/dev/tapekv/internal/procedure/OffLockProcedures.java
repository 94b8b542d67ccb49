package dev.tapekv.internal.procedure;

import dev.tapekv.Batch;
import dev.tapekv.DamagedDataException;
import dev.tapekv.Item;
import dev.tapekv.KeyRange;
import dev.tapekv.Procedure;
import dev.tapekv.ProcedureException;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.range.RangeQuery.Content;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the kinds of procedure that hold no lock, on the calling thread. */
public final class OffLockProcedures {
    private static final int PAGE_ROWS = 512;
    private static final int SLICE_MATCHES = 1000;
    private static final int SLICE_BYTES = 1 << 20;
    private static final long SLICE_NANOS = 50_000_000;

    /** Short, blocking visits to the store. */
    public interface Visits {
        <T> T query(Function<ReadAccess, T> query);

        BatchOutcome apply(List<Operation> operations);
    }

    private OffLockProcedures() {}

    public static byte @Nullable [] runBlocking(
            String name, Procedure.Blocking procedure, Visits visits, List<byte[]> arguments) {
        Reading store = new Reading(visits);
        try {
            Batch writes = store.batch();
            byte[] result = UserCode.run(name, () -> procedure.run(store, writes, arguments));
            store.committer = Thread.currentThread();
            Batch.Result outcome = writes.commit();
            if (!outcome.applied()) {
                throw new ProcedureException(
                        name + " changed nothing: step " + outcome.failedStep() + " of its writes no longer held",
                        null);
            }
            return result;
        } finally {
            store.end();
        }
    }

    /** Goes on from {@code cursor} until it has a fair number of matches, or has taken a while. */
    public static Matches matchSlice(
            String name, Procedure.Scanning procedure, Visits visits, ScanCursor cursor, List<byte[]> arguments) {
        Reading store = new Reading(visits);
        byte[] prefix = UserCode.run(name, procedure::prefix);
        List<byte[]> matches = new ArrayList<>();
        long matchedBytes = 0;
        long deadline = System.nanoTime() + SLICE_NANOS;
        ScanCursor next = cursor;
        do {
            Step step = Step.take(store, prefix == null ? new byte[0] : prefix, next);
            if (step.damagedSkipped > 0) {
                throw new DamagedDataException(name + " met a damaged record; 'tapekv verify' finds it");
            }
            for (Row row : step.rows) {
                Item item = store.withValue(row);
                byte[] match = item == null ? null : UserCode.run(name, () -> procedure.match(item, arguments));
                if (match != null) {
                    matches.add(match);
                    matchedBytes += match.length;
                }
            }
            next = step.next;
        } while (next != null
                && matches.size() < SLICE_MATCHES
                && matchedBytes < SLICE_BYTES
                && System.nanoTime() - deadline < 0);
        return new Matches(next, matches);
    }

    private record Step(List<Row> rows, @Nullable ScanCursor next, long damagedSkipped) {
        static Step take(ByteStore store, byte[] prefix, ScanCursor cursor) {
            byte[] fromKey = cursor.fromKey();
            if (fromKey == null) {
                ScanPage page = store.unorderedPage(cursor.unordered(), prefix, true);
                ScanCursor next = page.cursor() == 0 ? null : ScanCursor.unorderedAt(page.cursor());
                return new Step(Row.allOf(page), next, page.damagedSkipped());
            }
            KeyRange range = KeyRange.startingWith(prefix).intersect(KeyRange.atLeast(fromKey));
            RangePage page = store.page(new RangeQuery(range, PAGE_ROWS, Content.VALUES));
            KeyRange rest = page.rest(range);
            return new Step(page.rows(), rest == null ? null : ScanCursor.at(rest.from()), page.damagedSkipped());
        }
    }

    private static final class Reading extends ProcedureStore {
        private final Visits visits;
        /** Set once the procedure has returned. */
        private volatile @Nullable Thread committer;

        Reading(Visits visits) {
            this.visits = visits;
        }

        @Override
        public BatchOutcome apply(List<Operation> operations) {
            if (!Operations.anyWrites(operations)) {
                return operations.isEmpty() ? BatchOutcome.applied(List.of()) : super.apply(operations);
            }
            checkNotEnded();
            if (committer != Thread.currentThread()) {
                throw notForWriting();
            }
            return visits.apply(operations);
        }

        @Override
        protected <T> T query(Function<ReadAccess, T> query) {
            checkNotEnded();
            return visits.query(query);
        }

        @Override
        protected <T extends @Nullable Object> T change(Function<WriteAccess, T> change) {
            checkNotEnded();
            throw notForWriting();
        }

        private static UnsupportedOperationException notForWriting() {
            return new UnsupportedOperationException(
                    "a blocking procedure adds its writes to the batch that it is given, and does not commit it");
        }
    }
}
