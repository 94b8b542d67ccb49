package dev.tapekv.internal.types;

import dev.tapekv.LimitExceededException;

/** Counts the bytes that a command, batch or transaction goes through, and stops it before it stalls the actor. */
public final class WorkLimit {
    /** A second or so. Work is counted and not timed, so that every replica draws the line in the same place. */
    public static final long MAX_BYTES = 4L << 30;

    private long spentBytes;

    public void spend(long bytes) {
        spentBytes += bytes;
        if (spentBytes > MAX_BYTES) {
            throw new LimitExceededException(
                    "a command, batch or transaction is limited to the work of reading " + (MAX_BYTES >> 30) + " GiB");
        }
    }

    public long spentBytes() {
        return spentBytes;
    }

    public void reset() {
        spentBytes = 0;
    }
}
