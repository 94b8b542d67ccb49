package dev.tapekv.internal.store.repair;

/**
 * What a {@link StoreChecker} came to.
 *
 * @param damages how many damaged places it named
 * @param keys those that can be saved, stale ones included
 * @param unnamedLostKeys those known to be lost whose names are lost too
 * @param moreMayBeLost whether a stretch of the log is unreadable, and nothing tells which keys it held
 */
public record CheckResult(long damages, long keys, long unnamedLostKeys, boolean moreMayBeLost) {
    public boolean isSound() {
        return damages == 0;
    }
}
