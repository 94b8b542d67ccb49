package dev.tapekv.internal.watch;

import java.util.List;

/**
 * The next changes of a watch. There may be none: a page comes every few seconds, to show that the watch is alive.
 *
 * @param version where to resume after this page; {@link #NO_VERSION} if that is not possible yet, after it or within it
 * @param caughtUp whether the watch has had all that was committed before it began
 */
public record ChangePage(List<RawChange> changes, long version, boolean caughtUp) {
    public static final long NO_VERSION = -1;

    /** The longest time between two pages. */
    public static final long HEARTBEAT_MILLIS = 2_000;

    public boolean isResumable() {
        return version != NO_VERSION;
    }

    public long heapBytes() {
        long bytes = 0;
        for (RawChange change : changes) {
            bytes += change.heapBytes();
        }
        return bytes;
    }
}
