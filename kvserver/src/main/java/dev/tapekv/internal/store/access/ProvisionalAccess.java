package dev.tapekv.internal.store.access;

import dev.tapekv.StoreUnavailableException;

/**
 * A replica's store as it is at a time that its cluster has not yet agreed on. That time must not decide that a key has
 * expired, because a leader with a slower clock would bring the key back. So a read that comes to this is broken off.
 */
public final class ProvisionalAccess extends AbstractReadAccess {
    private final long agreedMillis;
    private final long nowMillis;
    private boolean brokenOff;

    /** It shares the hold of the lock with {@code held}. */
    public ProvisionalAccess(ReadAccess held, long millis) {
        super((AbstractReadAccess) held);
        agreedMillis = held.now();
        nowMillis = Math.max(agreedMillis, millis);
    }

    /** Whether a read was broken off, even if it caught the exception. Its result is then worthless. */
    public boolean isBrokenOff() {
        return brokenOff;
    }

    @Override
    void noticeExpiry(long expiredByMillis) {
        if (expiredByMillis > agreedMillis) {
            brokenOff = true;
            throw new StoreUnavailableException("the cluster has yet to agree that a key has expired");
        }
    }

    @Override
    public long now() {
        return nowMillis;
    }

    @Override
    public void close() {}
}
