package dev.tapekv.internal.compat;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.UpgradePendingException;
import dev.tapekv.internal.store.access.ReadAccess;

/**
 * A step in what the entries of a cluster's log can hold. A cluster moves to a level only once all of its members know it,
 * and an entry keeps the meaning of the level that it was written at. A single store is always at the latest. Levels are
 * stored by number: add new ones at the end.
 */
public enum FeatureLevel {
    /** The first release, where every member executes every write. */
    INITIAL,

    /** Only the leader executes, and its records are replicated. So any write that the first release lacks can be taken. */
    EFFECTS;

    public static final FeatureLevel LATEST = EFFECTS;

    /** Throws a {@link TapeKvException} if only a newer TapeKV knows it. */
    public static FeatureLevel numbered(long number) {
        if (number < 1 || number > LATEST.number()) {
            throw new TapeKvException("the cluster is at feature level " + number + ", and this TapeKV knows 1 to "
                    + LATEST.number() + "; upgrade TapeKV");
        }
        return values()[(int) number - 1];
    }

    public static FeatureLevel of(ReadAccess access) {
        return access instanceof ReplicatedAccess replicated ? replicated.featureLevel() : LATEST;
    }

    @SuppressWarnings("EnumOrdinal") // The order is the meaning.
    public int number() {
        return ordinal() + 1;
    }

    public boolean includes(FeatureLevel other) {
        return compareTo(other) >= 0;
    }

    /** Whether what is done through {@code access} follows this level's rules, and not older ones. */
    public boolean appliesTo(ReadAccess access) {
        return of(access).includes(this);
    }

    /**
     * Call it where an older member would find the request malformed: before any write, and before a group begins.
     *
     * @param what the subject of the error's sentence
     * @throws UpgradePendingException unless this level includes {@code needed}
     */
    public void require(FeatureLevel needed, String what) {
        if (!includes(needed)) {
            throw new UpgradePendingException(what + " needs feature level " + needed.number()
                    + ", and the cluster stays at " + number()
                    + " until every member is upgraded and running; see 'tapekv cluster status'");
        }
    }
}
