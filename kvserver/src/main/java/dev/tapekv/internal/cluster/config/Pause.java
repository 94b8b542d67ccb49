package dev.tapekv.internal.cluster.config;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.locks.LockSupport;

/** The wait between two attempts. It may end early, which only makes the next one sooner. */
public final class Pause {
    private Pause() {}

    public static void millis(long millis) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(millis));
    }
}
