package dev.tapekv.bench.ranges;

import dev.tapekv.bench.engines.Engine;
import dev.tapekv.bench.engines.EngineFolder;
import dev.tapekv.bench.engines.OrderedEngine;
import dev.tapekv.bench.engines.OrderedEngine.OrderedSession;
import dev.tapekv.bench.engines.Shape;
import dev.tapekv.bench.harness.BenchFailure;
import dev.tapekv.bench.harness.Entries;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Worker;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** One contender's JVM. It loads its store as it starts, before it answers its first request. */
public final class RangeWorker {
    static final int VERIFIED_RANGES = 1000;
    /** As a limit: the whole store, in any order. */
    static final int UNORDERED = -1;

    private static final int RANGES_A_STEP = 16;

    /** A limit of {@link OrderedEngine#NO_LIMIT} reads the whole store, and counts entries in place of ranges. */
    record Request(int limit, boolean withValues, long nanos) {}

    private final OrderedSession session;
    private final int entries;
    private final RangeCheck check;
    private final long firstHead;
    private final long sumOfHeads;
    private final SplittableRandom random = new SplittableRandom(1);
    private final byte[] from = new byte[Engine.KEY_BYTES];

    private RangeWorker(EngineFolder folder, int entries) throws IOException {
        this.entries = entries;
        folder.create(Shape.standard(entries));
        folder.orderedEngine().load(entries);
        folder.reopen();
        session = folder.orderedEngine().newSession();
        check = new RangeCheck(entries);
        long[] heads = Entries.heads(entries).sorted().toArray();
        firstHead = heads[0];
        sumOfHeads = Arrays.stream(heads).sum();
        verifyNoGaps(heads);
    }

    public static void main(String[] arguments) throws IOException {
        Worker.serve(
                Request.class, new RangeWorker(new EngineFolder(arguments), Integer.parseInt(arguments[2]))::handle);
    }

    private Lap handle(Request request) throws Exception {
        return Lap.repeat(request.nanos(), () -> switch (request.limit()) {
            case UNORDERED -> readUnordered();
            case OrderedEngine.NO_LIMIT -> readAll(request);
            default -> readRanges(request);
        });
    }

    private long readUnordered() {
        long[] sum = {0};
        session.visitAll((key, value) -> {
            Entries.check(Entries.longAt(key, Long.BYTES), true, value);
            sum[0] += Entries.head(key);
        });
        BenchFailure.check(sum[0] == sumOfHeads, "a pass missed or repeated entries");
        return entries;
    }

    private long readRanges(Request request) {
        for (int count = 0; count < RANGES_A_STEP; count++) {
            Entries.key(random.nextInt(entries), from);
            check.begin(Entries.head(from), request.withValues());
            session.range(from, request.limit(), request.withValues(), check);
            check.end(request.limit());
        }
        return RANGES_A_STEP;
    }

    private long readAll(Request request) {
        check.begin(firstHead, request.withValues());
        session.range(new byte[Engine.KEY_BYTES], request.limit(), request.withValues(), check);
        BenchFailure.check(check.end(request.limit()) == entries, "a scan of the whole store missed entries");
        return entries;
    }

    /** The timed check cannot see a key that is left out, which takes the sorted keys. */
    private void verifyNoGaps(long[] heads) {
        for (int count = 0; count < VERIFIED_RANGES; count++) {
            Entries.key(random.nextInt(entries), from);
            int[] rank = {Arrays.binarySearch(heads, Entries.head(from))};
            session.range(
                    from,
                    100,
                    count % 2 == 0,
                    (key, value) -> BenchFailure.check(Entries.head(key) == heads[rank[0]++], "a range skipped a key"));
        }
    }
}
