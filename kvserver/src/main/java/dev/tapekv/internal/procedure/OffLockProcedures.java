package dev.tapekv.internal.procedure;

import dev.tapekv.Batch;
import dev.tapekv.DamagedDataException;
import dev.tapekv.Item;
import dev.tapekv.Procedure;
import dev.tapekv.ProcedureException;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.store.access.ReadAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the kinds of procedure that hold no lock, on the calling thread. */
public final class OffLockProcedures {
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
            String name, Procedure.Scanning procedure, Visits visits, long cursor, List<byte[]> arguments) {
        Reading store = new Reading(visits);
        byte[] prefix = UserCode.run(name, procedure::prefix);
        List<byte[]> matches = new ArrayList<>();
        long matchedBytes = 0;
        long deadline = System.nanoTime() + SLICE_NANOS;
        long next = cursor;
        do {
            ScanPage page = store.unorderedPage(next, prefix == null ? new byte[0] : prefix, true);
            if (page.damagedSkipped() > 0) {
                throw new DamagedDataException(name + " met a damaged record; 'tapekv verify' finds it");
            }
            for (int i = 0; i < page.keys().size(); i++) {
                Item item = store.itemOf(page.keys().get(i), page.outcomes().get(i));
                byte[] match = item == null ? null : UserCode.run(name, () -> procedure.match(item, arguments));
                if (match != null) {
                    matches.add(match);
                    matchedBytes += match.length;
                }
            }
            next = page.cursor();
        } while (next != 0
                && matches.size() < SLICE_MATCHES
                && matchedBytes < SLICE_BYTES
                && System.nanoTime() - deadline < 0);
        return new Matches(next, matches);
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
            return operations.isEmpty() ? BatchOutcome.applied(List.of()) : super.apply(operations);
        }

        @Override
        <T> T read(Function<ReadAccess, T> query) {
            return visits.query(query);
        }

        @Override
        BatchOutcome write(List<Operation> operations) {
            if (committer != Thread.currentThread()) {
                throw new UnsupportedOperationException(
                        "a blocking procedure adds its writes to the batch that it is given, and does not commit it");
            }
            return visits.apply(operations);
        }
    }
}
