package dev.tapekv.internal.store.support;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Time that never goes backwards, and versions. A version is the time, shifted left, plus a count. So the log itself
 * remembers the time, and the version of a write that a power cut took is not given out again.
 */
public final class StoreClock {
    private static final int COUNT_BITS = 20;

    private final LongSupplier source;
    private final AtomicLong latestMillis;
    /** Guarded by the store's lock. */
    private long lastVersion;

    private volatile boolean expiryNoticed;

    public StoreClock(LongSupplier source, long timeMillis, long lastVersion) {
        this.source = source;
        this.latestMillis = new AtomicLong(timeMillis);
        this.lastVersion = lastVersion;
    }

    public long now() {
        long latest = latestMillis.get();
        long current = Math.max(source.getAsLong(), lastVersion >>> COUNT_BITS);
        return current <= latest ? latest : latestMillis.accumulateAndGet(current, Math::max);
    }

    public long nextVersion(long nowMillis) {
        lastVersion = Math.max(lastVersion + 1, nowMillis << COUNT_BITS);
        return lastVersion;
    }

    public long lastVersion() {
        return lastVersion;
    }

    public void set(long nowMillis, long version) {
        latestMillis.accumulateAndGet(nowMillis, Math::max);
        lastVersion = version;
    }

    public void replayed(long version) {
        lastVersion = Math.max(lastVersion, version);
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
