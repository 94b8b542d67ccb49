package dev.tapekv.internal.command.dispatch;

import dev.tapekv.internal.command.Activity;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandStats;
import dev.tapekv.internal.command.SlowLog;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.protocol.Request;

/**
 * Times the commands of a batch. Reading the clock would slow a GET, so quick commands that follow each other are timed
 * together, and share the time equally. A command is timed alone if its keys do not tell its cost, and bears the time of
 * the quick ones before it if it turns out to have done much.
 */
final class BatchTimer {
    private static final long MUCH_WORK_BYTES = 16 << 10;

    private final CommandStats stats;
    private final SlowLog slowLog;
    private final int[] slots = new int[Dispatcher.MAX_BATCH_REQUESTS];
    private int count;
    private int firstIndex;
    private boolean running;
    private boolean alone;
    private long readingNanos;

    BatchTimer(Activity activity) {
        stats = activity.stats();
        slowLog = activity.slowLog();
    }

    void beforeCommand(Session session, Request[] requests, Command command) {
        alone = !command.keys().areFixed() || slowLog.wantsEachTimed();
        if (!running) {
            running = true;
            readingNanos = System.nanoTime();
        } else if (alone) {
            share(session, requests);
        }
    }

    void afterCommand(Session session, Request[] requests, int index, int slot, long workBytes) {
        if (alone || workBytes >= MUCH_WORK_BYTES) {
            long nanos = lap();
            count = 0;
            stats.nanos[slot] += nanos;
            slowLog.offer(session, requests[index], 0, nanos);
        } else {
            if (count == 0) {
                firstIndex = index;
            }
            slots[count++] = slot;
        }
    }

    void afterBatch(Session session, Request[] requests) {
        running = false;
        share(session, requests);
    }

    /** When the clock was last read. */
    long readingNanos() {
        return readingNanos;
    }

    private void share(Session session, Request[] requests) {
        int sharers = count;
        if (sharers > 0) {
            count = 0;
            long nanos = lap();
            long each = nanos / sharers;
            for (int from = 0, to = 1; from < sharers; from = to++) {
                while (to < sharers && slots[to] == slots[from]) {
                    to++;
                }
                stats.nanos[slots[from]] += each * (to - from);
            }
            slowLog.offer(session, requests[firstIndex], sharers - 1, nanos);
        }
    }

    private long lap() {
        long startNanos = readingNanos;
        readingNanos = System.nanoTime();
        return readingNanos - startNanos;
    }
}
