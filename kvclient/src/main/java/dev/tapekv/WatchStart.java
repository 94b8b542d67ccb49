package dev.tapekv;

import java.util.OptionalLong;

/** Where a {@link Watch} begins. Any thread may use one. */
public final class WatchStart {
    private static final WatchStart NOW = new WatchStart(OptionalLong.empty(), false);
    private static final WatchStart CONTENTS = new WatchStart(OptionalLong.empty(), true);

    private final OptionalLong version;
    private final boolean contents;

    private WatchStart(OptionalLong version, boolean contents) {
        this.version = version;
        this.contents = contents;
    }

    /** With the next change. */
    public static WatchStart now() {
        return NOW;
    }

    /**
     * With the change that follows a version, which must be one that the store has given out, or 0 for the first change that
     * it ever had. If the store no longer has all that followed, the watch fails with a {@link HistoryLostException}.
     */
    public static WatchStart after(long version) {
        if (version < 0) {
            throw new IllegalArgumentException("a version must not be negative, but is " + version);
        }
        return new WatchStart(OptionalLong.of(version), false);
    }

    /**
     * With a put for each present key, in key order, and then the changes since the watch began. A key that changes before
     * its turn comes only among those. If a remote watch loses its connection this early, it gives a clear and starts over.
     */
    public static WatchStart contents() {
        return CONTENTS;
    }

    /** Returns the version that was given to {@link #after}, if any. */
    public OptionalLong version() {
        return version;
    }

    /** Returns whether this is {@link #contents}. */
    public boolean includesContents() {
        return contents;
    }

    @Override
    public String toString() {
        return version.isPresent() ? "after " + version.getAsLong() : contents ? "contents" : "now";
    }
}
