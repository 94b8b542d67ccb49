package dev.tapekv.internal.store.support;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * The store's time, and its versions. While the system's clock is behind it, the time stands still, until the clock
 * catches up or the time is {@linkplain #setBack set back}.
 *
 * <p>A version is the time, shifted left, plus a count. So the log itself remembers the time, and the version of a write
 * that a power cut took is not given out again. Once the time has been set back, versions lead it, and merely count.
 */
public final class StoreClock {
    /** A step back of up to this is waited out, which costs less. Members of a cluster must agree on it. */
    public static final long MAX_WAIT_MILLIS = 5_000;

    private static final int COUNT_BITS = 20;
    /** More versions than a power cut can take. */
    private static final long UNFORCED_VERSIONS = 1L << 33;

    private final LongSupplier source;
    private final AtomicLong latestMillis;
    /** Versions up to this time may have come of counting, and do not tell the time. */
    private final long countedMillis;
    /** Guarded by the store's lock. */
    private long lastVersion;
    /** Likewise. The greatest from which {@link #set} has gone back. */
    private long earlierVersion;

    private volatile boolean expiryNoticed;
    private volatile boolean seenAhead;

    /** @param source gives 0 if there is no clock, as on a replica */
    public StoreClock(LongSupplier source, long timeMillis, long lastVersion) {
        this.source = source;
        this.latestMillis = new AtomicLong(timeMillis);
        this.lastVersion = lastVersion;
        this.countedMillis = versionsLead() ? millisOf(lastVersion + 4 * UNFORCED_VERSIONS) : 0;
    }

    public long now() {
        long latest = latestMillis.get();
        long current = source.getAsLong();
        boolean ahead = isFarAhead(latest, current);
        if (ahead != seenAhead) {
            seenAhead = ahead;
        }
        return current <= latest ? latest : latestMillis.accumulateAndGet(current, Math::max);
    }

    /** Whether a time is to be set back to a clock's, rather than wait for it. A clock of 0 is none. */
    public static boolean isFarAhead(long timeMillis, long clockMillis) {
        return clockMillis > 0 && timeMillis - clockMillis > MAX_WAIT_MILLIS;
    }

    /** What the last {@link #now} found; it spares a second look at the clock. */
    public boolean wasFarAhead() {
        return seenAhead;
    }

    /** The time as it stands, without a look at the clock. */
    public long latestMillis() {
        return latestMillis.get();
    }

    public long sourceMillis() {
        return source.getAsLong();
    }

    /** How far the time is ahead of the clock, if there is one. */
    public long aheadMillis() {
        long latest = latestMillis.get();
        long current = source.getAsLong();
        return current > 0 ? Math.max(0, latest - current) : 0;
    }

    /** Under the write lock, once no expired record can come back. */
    public void setBack(long millis) {
        latestMillis.set(millis);
        seenAhead = false;
    }

    public long nextVersion(long nowMillis) {
        lastVersion = Math.max(lastVersion + 1, nowMillis << COUNT_BITS);
        return lastVersion;
    }

    public long lastVersion() {
        return lastVersion;
    }

    /** No record has a greater one. A replica's records of its own state can be far above {@link #lastVersion}. */
    public long highestVersion() {
        return Math.max(earlierVersion, lastVersion);
    }

    public void set(long nowMillis, long version) {
        earlierVersion = highestVersion();
        latestMillis.accumulateAndGet(nowMillis, Math::max);
        lastVersion = version;
    }

    /** Learns of a version in the log, and of the time that it tells. */
    public void replayed(long version) {
        noteVersion(version);
        if (millisOf(version) > Math.max(countedMillis, latestMillis.get())) {
            latestMillis.set(millisOf(version));
        }
    }

    public void noteVersion(long version) {
        lastVersion = Math.max(lastVersion, version);
    }

    /** After a replay: while versions merely count, only a gap avoids those that were lost. True if it made one. */
    public boolean skipLostVersions() {
        boolean counting = versionsLead();
        lastVersion += counting ? UNFORCED_VERSIONS : 0;
        return counting;
    }

    private boolean versionsLead() {
        return millisOf(lastVersion) > latestMillis.get();
    }

    private static long millisOf(long version) {
        return version >>> COUNT_BITS;
    }

    /** A key was seen to have expired, so the time is worth saving even if nothing is written. */
    public void noticeExpiry() {
        if (!expiryNoticed) {
            expiryNoticed = true;
        }
    }

    public boolean takeExpiryNotice() {
        boolean noticed = expiryNoticed;
        if (noticed) {
            expiryNoticed = false;
        }
        return noticed;
    }
}
