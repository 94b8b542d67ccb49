package dev.tapekv.internal.store.cleaner;

import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.log.SegmentUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What cleaning each segment would cost and gain, at one moment. Made under the store's lock. */
final class SegmentSurvey {
    /** A segment is cheap to clean if at most one byte in so many has to move. */
    private static final int CHEAP_RATIO = 16;

    /**
     * @param costBytes the most that cleaning it writes
     * @param gainBytes the garbage that cleaning it is expected to free
     * @param stuckBytes garbage that stays until earlier segments have been cleaned
     */
    record Candidate(Segment segment, int costBytes, int gainBytes, int stuckBytes) {
        boolean isCheap() {
            return stuckBytes == 0 && costBytes <= segment.recordBytes() / CHEAP_RATIO;
        }
    }

    /** The sealed segments outside the history, in the order of replay. */
    final List<Candidate> candidates = new ArrayList<>();

    long gainBytes;
    long stuckBytes;
    /** The part of the gain that cheap candidates have. */
    long cheapBytes;
    /** The garbage in the sealed segments that are left alone as history. */
    long historyDeadBytes;

    SegmentSurvey(Log log, long historyBytes, Set<Segment> doubtful) {
        long historyStart = historyStart(log, historyBytes);
        long leastFiltered = Long.MAX_VALUE;
        for (Segment segment : log.segments()) {
            if (!segment.isSealed()) {
                continue;
            }
            SegmentUsage usage = segment.usage();
            int liveBytes = Math.max(0, usage.liveBytes());
            int deadBytes = Math.max(0, segment.recordBytes() - liveBytes);
            boolean blocked = leastFiltered <= segment.place();
            if (!segment.isSurvivor() && segment.start() >= historyStart) {
                historyDeadBytes += deadBytes;
            } else if (doubtful.contains(segment)) {
                add(new Candidate(segment, segment.recordBytes(), 0, deadBytes));
            } else {
                // The deletes in a written segment may well have been overtaken by later puts. Those of a survivor had
                // not.
                int stuck = blocked && segment.isSurvivor() ? Math.min(deadBytes, usage.deleteBytes()) : 0;
                int cost = Math.min(segment.recordBytes(), liveBytes + (blocked ? usage.maxTombstoneBytes() : 0));
                add(new Candidate(segment, cost, deadBytes - stuck, stuck));
            }
            if (mayHoldDeadPuts(segment)) {
                leastFiltered = Math.min(leastFiltered, segment.filteredAt());
            }
        }
    }

    private void add(Candidate candidate) {
        candidates.add(candidate);
        gainBytes += candidate.gainBytes;
        stuckBytes += candidate.stuckBytes;
        cheapBytes += candidate.isCheap() ? candidate.gainBytes : 0;
    }

    private static long historyStart(Log log, long historyBytes) {
        Segment oldest = log.tail();
        for (long bytes = oldest.recordBytes(); bytes < historyBytes; bytes += oldest.recordBytes()) {
            Segment before = log.predecessorOf(oldest);
            if (before == null) {
                break;
            }
            oldest = before;
        }
        return oldest.start();
    }

    static boolean mayHoldDeadPuts(Segment segment) {
        SegmentUsage usage = segment.usage();
        return segment.recordBytes() != usage.liveBytes() + usage.deleteBytes();
    }

    /** Whether a put in {@code earlier} could come back if {@code later} lost a tombstone. */
    static boolean blocks(Segment earlier, Segment later) {
        return earlier.filteredAt() <= later.place() && mayHoldDeadPuts(earlier);
    }
}
