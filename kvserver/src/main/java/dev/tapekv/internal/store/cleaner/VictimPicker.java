package dev.tapekv.internal.store.cleaner;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;

import dev.tapekv.internal.store.cleaner.SegmentSurvey.Candidate;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Chooses the victims of one pass, by cost and benefit. Guarded by the store's lock. */
final class VictimPicker {
    /** Once there are more small segments than this, passes take some along. */
    private static final int MAX_SMALL_SEGMENTS = 16;

    /**
     * @param victims in the order of replay
     * @param costBytes the most that their survivors take
     */
    record Plan(List<Victim> victims, int costBytes) {}

    private final Log log;
    private final int smallSegmentBytes;
    private final Set<Segment> doubtful = new HashSet<>();

    VictimPicker(Log log, int smallSegmentBytes) {
        this.log = log;
        this.smallSegmentBytes = smallSegmentBytes;
    }

    /**
     * For a segment that a pass could not get through. What it cannot read may be a tombstone or a commit, so it is cleaned
     * only once no earlier segment depends on either.
     */
    void doubt(Segment segment) {
        doubtful.add(segment);
    }

    SegmentSurvey survey(long historyBytes) {
        doubtful.removeIf(Segment::isRetired);
        return new SegmentSurvey(log, historyBytes, doubtful);
    }

    /** A doubtful segment that nothing holds up. */
    @Nullable
    Plan salvage(SegmentSurvey survey) {
        return survey.candidates.stream()
                .filter(candidate -> doubtful.contains(candidate.segment()) && blockerOf(candidate, survey) == null)
                .findFirst()
                .map(this::alone)
                .orElse(null);
    }

    /** The segments that are almost all garbage. */
    @Nullable
    Plan cheap(SegmentSurvey survey, long maxCostBytes) {
        List<Candidate> ranked = survey.candidates.stream()
                .filter(candidate -> candidate.isCheap() && !doubtful.contains(candidate.segment()))
                .sorted(comparingInt(Candidate::costBytes))
                .toList();
        return fill(ranked, survey, maxCostBytes);
    }

    /**
     * The most garbage for the fewest bytes moved. Unless room is short, old data counts for more: its segment will hardly get
     * emptier by waiting, while a young one will.
     */
    @Nullable
    Plan best(SegmentSurvey survey, boolean roomIsShort, long maxCostBytes) {
        ToDoubleFunction<Candidate> score = candidate -> {
            Segment segment = candidate.segment();
            double age = roomIsShort ? 1 : Math.sqrt((double) log.tail().start() - segment.place());
            return age * candidate.gainBytes() / (segment.recordBytes() - candidate.gainBytes() + 1.0);
        };
        List<Candidate> ranked = survey.candidates.stream()
                .filter(candidate -> candidate.gainBytes() > 0)
                .sorted(comparingDouble(score).reversed())
                .toList();
        double least = ranked.isEmpty() ? 0 : score.applyAsDouble(ranked.get(0)) / 2;
        return fill(
                ranked.stream()
                        .takeWhile(each -> score.applyAsDouble(each) >= least)
                        .toList(),
                survey,
                maxCostBytes);
    }

    /** For a cache, which would rather evict than move much: the segments of which a quarter or more surely goes. */
    @Nullable
    Plan worthwhile(SegmentSurvey survey, long maxCostBytes) {
        ToDoubleFunction<Candidate> freed = candidate -> {
            Segment segment = candidate.segment();
            int deleteBytes = segment.isSurvivor() ? 0 : segment.usage().deleteBytes();
            return (candidate.gainBytes() - deleteBytes) / (segment.recordBytes() + 1.0);
        };
        List<Candidate> ranked = survey.candidates.stream()
                .filter(candidate -> freed.applyAsDouble(candidate) >= 0.25)
                .sorted(comparingDouble(freed).reversed())
                .toList();
        return fill(ranked, survey, maxCostBytes);
    }

    /** A segment to be rewritten, however little garbage it has, so that the stuck garbage of later ones can go. */
    @Nullable
    Plan unblocking(SegmentSurvey survey) {
        Candidate next = survey.candidates.stream()
                .max(comparingInt(Candidate::stuckBytes))
                .map(stuck -> blockerOf(stuck, survey))
                .orElse(null);
        for (Candidate blocker; next != null && doubtful.contains(next.segment()); next = blocker) {
            blocker = blockerOf(next, survey);
            if (blocker == null) {
                break;
            }
        }
        return next == null ? null : alone(next);
    }

    /** The one that has gone longest without cleaning, so that all get their turn. */
    private @Nullable Candidate blockerOf(Candidate stuck, SegmentSurvey survey) {
        Segment segment = stuck.segment();
        Segment predecessor = doubtful.contains(segment) && !segment.isSurvivor() ? log.predecessorOf(segment) : null;
        return survey.candidates.stream()
                .takeWhile(each -> each.segment() != segment)
                .filter(each -> each.segment() == predecessor || SegmentSurvey.blocks(each.segment(), segment))
                .min(comparingLong(each -> each.segment().filteredAt()))
                .orElse(null);
    }

    private Plan alone(Candidate candidate) {
        Plan plan = plan(List.of(candidate));
        // The record that stands for a lost key can be a little longer than the key's own.
        int extraBytes = doubtful.contains(candidate.segment()) ? smallSegmentBytes / 16 : 0;
        return new Plan(plan.victims, plan.costBytes + extraBytes);
    }

    /** The first, and as many more as fit. */
    private @Nullable Plan fill(List<Candidate> ranked, SegmentSurvey survey, long maxCostBytes) {
        List<Candidate> chosen = new ArrayList<>();
        long costBytes = 0;
        for (Candidate candidate : ranked) {
            if (chosen.isEmpty() || costBytes + candidate.costBytes() <= maxCostBytes) {
                chosen.add(candidate);
                costBytes += candidate.costBytes();
            }
        }
        if (costBytes > 0) {
            addSmall(chosen, costBytes, survey, maxCostBytes);
        }
        return chosen.isEmpty() ? null : plan(chosen);
    }

    /** Like sizes merge with like, so that a byte is not moved again with every pass. */
    private void addSmall(List<Candidate> chosen, long chosenBytes, SegmentSurvey survey, long maxCostBytes) {
        List<Candidate> small = survey.candidates.stream()
                .filter(each -> each.segment().recordBytes() < smallSegmentBytes / 2)
                .filter(each -> !doubtful.contains(each.segment()) && !chosen.contains(each))
                .sorted(comparingInt(Candidate::costBytes))
                .toList();
        long costBytes = chosenBytes;
        for (int i = 0; small.size() > MAX_SMALL_SEGMENTS && i < small.size(); i++) {
            int bytes = small.get(i).costBytes();
            if (costBytes + bytes > maxCostBytes || (i > 0 && bytes > 2 * costBytes)) {
                break;
            }
            chosen.add(small.get(i));
            costBytes += bytes;
        }
    }

    /** Victims that are cleaned together do not hold each other's tombstones back. */
    private Plan plan(List<Candidate> chosen) {
        List<Candidate> inOrder = chosen.stream()
                .sorted(comparing(Candidate::segment, Segment.REPLAY_ORDER))
                .toList();
        List<Victim> victims = new ArrayList<>();
        int costBytes = 0;
        long leastFiltered = Long.MAX_VALUE;
        for (Segment segment : log.segments()) {
            if (victims.size() < inOrder.size() && inOrder.get(victims.size()).segment() == segment) {
                boolean keeps =
                        leastFiltered <= segment.place() && segment.usage().maxTombstoneBytes() > 0;
                boolean isEmpty = !keeps && segment.usage().liveRecords() == 0;
                costBytes += isEmpty ? 0 : inOrder.get(victims.size()).costBytes();
                victims.add(new Victim(segment, keeps, doubtful.contains(segment)));
            } else if (SegmentSurvey.mayHoldDeadPuts(segment)) {
                leastFiltered = Math.min(leastFiltered, segment.filteredAt());
            }
        }
        return new Plan(victims, costBytes);
    }
}
