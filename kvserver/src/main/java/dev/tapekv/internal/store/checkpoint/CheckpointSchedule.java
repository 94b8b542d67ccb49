package dev.tapekv.internal.store.checkpoint;

/**
 * When a checkpoint is worth its bytes. While writes are heavy, one waits until the log has grown by as much as it will
 * take. Once they are light the disk has time to spare, and much less is enough; but not again and again, or a trickle of
 * writes would keep a large store saving itself.
 */
final class CheckpointSchedule {
    static final int MIN_SECONDS_BETWEEN = 10;
    static final int SECONDS_BETWEEN_LIGHT = 600;
    static final int QUIET_SECONDS = 3;

    private static final long LIGHT_BYTES_A_SECOND = 1 << 20;
    private static final int MIN_HEAVY_SEGMENTS = 16;
    private static final int MIN_LIGHT_SEGMENTS = 2;
    /** Replaying this share of a checkpoint's size takes about as long as loading it. */
    private static final int LIGHT_SHARE = 256;

    private static final int SHARE_AFTER_BURST = 8;

    private final long segmentBytes;
    private long lastStaleBytes;
    private int secondsSinceLast;
    private int quietSeconds;
    private boolean lastWasLight;
    private boolean hadBurst;

    /** @param segmentBytes a small store's, which scales the least that is worth a checkpoint */
    CheckpointSchedule(int segmentBytes) {
        this.segmentBytes = segmentBytes;
    }

    /**
     * Call it once a second. Returns whether to take a checkpoint now.
     *
     * @param replayBytes the log that the last checkpoint does not cover
     * @param staleBytes that, and whatever else it has fallen behind by
     */
    boolean tick(long checkpointBytes, long replayBytes, long staleBytes) {
        boolean isQuiet = Math.abs(staleBytes - lastStaleBytes) < LIGHT_BYTES_A_SECOND;
        lastStaleBytes = staleBytes;
        quietSeconds = isQuiet ? Math.min(QUIET_SECONDS, quietSeconds + 1) : 0;
        hadBurst |= !isQuiet && secondsSinceLast > 0;
        secondsSinceLast = Math.min(SECONDS_BETWEEN_LIGHT, secondsSinceLast + 1);
        boolean isLight = quietSeconds == QUIET_SECONDS;
        boolean isDue = replayBytes >= Math.max(checkpointBytes, MIN_HEAVY_SEGMENTS * segmentBytes)
                || (isLight && isDueWhileLight(checkpointBytes, staleBytes));
        if (!isDue || secondsSinceLast < MIN_SECONDS_BETWEEN) {
            return false;
        }
        lastWasLight = isLight;
        hadBurst = false;
        secondsSinceLast = 0;
        return true;
    }

    private boolean isDueWhileLight(long checkpointBytes, long staleBytes) {
        return staleBytes >= Math.max(checkpointBytes / LIGHT_SHARE, MIN_LIGHT_SEGMENTS * segmentBytes)
                && (!lastWasLight
                        || secondsSinceLast == SECONDS_BETWEEN_LIGHT
                        || (hadBurst && staleBytes >= checkpointBytes / SHARE_AFTER_BURST));
    }

    /** The checkpoint that was due did not come about, so the next need not wait long. */
    void missed() {
        lastWasLight = false;
    }
}
