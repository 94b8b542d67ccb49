package dev.tapekv.bench.ranges;

import dev.tapekv.bench.engines.Kind;
import dev.tapekv.bench.engines.Subject;
import dev.tapekv.bench.harness.Folders;
import dev.tapekv.bench.harness.Lap;
import dev.tapekv.bench.harness.Run;
import dev.tapekv.bench.map.MapWorker;
import dev.tapekv.bench.map.MapWorker.Operation;
import dev.tapekv.bench.map.MapWorker.Request;
import dev.tapekv.bench.report.Metric;
import dev.tapekv.bench.report.Unit;
import java.util.List;

/** The loads, gets and overwrites of {@code map}, on a store whose order is in use and on one that is never asked. */
final class PointCosts {
    private static final String LOAD = "point-load";
    private static final String GET = "point-get";
    private static final String OVERWRITE = "point-overwrite";
    static final List<String> CASES = List.of(LOAD, GET, OVERWRITE);
    static final List<Kind> KINDS =
            List.of(Kind.TAPEKV, Kind.TAPEKV_ORDERED, Kind.TAPEKV_SELDOM_ORDERED, Kind.CHRONICLE_MAP);

    private static final String PLAIN = Kind.TAPEKV.title;
    private static final String ORDERED = Kind.TAPEKV_ORDERED.title;
    private static final double SHARE_KEPT = 0.95;

    private PointCosts() {}

    static void measure(Run run, int entries) throws Exception {
        if (CASES.stream().noneMatch(run.options()::wantsCase)) {
            return;
        }
        run.report()
                .note(
                        "With order in use, a range is read at the start and after every 65,536 puts; seldom, after every million.");
        List<Subject> subjects = Subject.startAll(run, KINDS, entries, MapWorker.class);
        load(run, subjects, entries);
        List<Subject> ours = subjects.stream()
                .filter(subject -> subject.kind() == Kind.TAPEKV || subject.kind() == Kind.TAPEKV_ORDERED)
                .toList();
        if (run.options().wantsCase(GET)) {
            repeat(run, ours, "Get", new Request(Operation.GET, entries, 1, nanos(run, 1)), entries / 5);
        }
        if (run.options().wantsCase(OVERWRITE)) {
            Request request = new Request(Operation.OVERWRITE, entries, 1, nanos(run, 2.5));
            repeat(run, ours, "Overwrite", request, (long) (entries * Kind.TAPEKV.warmUpOverwrites()));
        }
        for (Subject subject : subjects) {
            subject.discard();
        }
    }

    private static void load(Run run, List<Subject> subjects, int entries) throws Exception {
        boolean isTimed = run.options().wantsCase(LOAD);
        for (Subject subject : subjects) {
            subject.callAndSettle(new Request(Operation.LOAD, isTimed ? Math.max(1, entries / 10) : entries, 1, 0));
            Folders.force(subject.folder());
        }
        Metric rate = run.report()
                .metric("Load", Unit.PER_SECOND)
                .target(ORDERED, 1.5, Kind.CHRONICLE_MAP.title)
                .target(Kind.TAPEKV_SELDOM_ORDERED.title, 1.5, Kind.CHRONICLE_MAP.title);
        run.takeColdTurns(rate.title(), isTimed ? subjects : List.of(), (subject, turn) -> {
            turn.record(
                    rate,
                    subject.callAndSettle(new Request(Operation.LOAD, entries, 1, 0))
                            .perSecond());
            Folders.force(subject.folder()); // Or the kernel would write it during the next one's turn.
        });
    }

    private static void repeat(Run run, List<Subject> subjects, String title, Request request, long warmUpOperations)
            throws Exception {
        Metric rate = run.report().metric(title, Unit.PER_SECOND).target(ORDERED, SHARE_KEPT, PLAIN);
        run.takeTurns(title, subjects, (subject, turn) -> {
            Folders.cache(subject.folder());
            Lap lap = subject.call(request);
            for (long done = lap.operations(); turn.isWarmUp() && done < warmUpOperations; ) {
                done += subject.call(request).operations();
            }
            turn.record(rate, lap.perSecond());
        });
    }

    private static long nanos(Run run, double fullSeconds) {
        return run.options().turnLength(fullSeconds, 0.03).toNanos();
    }
}
