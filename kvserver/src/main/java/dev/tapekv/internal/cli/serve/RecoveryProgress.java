package dev.tapekv.internal.cli.serve;

import dev.tapekv.internal.store.support.StoreOptions;
import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Says once a second how a recovery is going, and nothing about a quick one. */
public final class RecoveryProgress implements StoreOptions.Progress {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final PrintWriter out;
    private final LongSupplier nanoClock;
    private long lastNanos;

    public RecoveryProgress(PrintWriter out, LongSupplier nanoClock) {
        this.out = out;
        this.nanoClock = nanoClock;
        lastNanos = nanoClock.getAsLong();
    }

    @Override
    public void replayed(long doneBytes, long totalBytes) {
        long nowNanos = nanoClock.getAsLong();
        if (nowNanos - lastNanos >= INTERVAL_NANOS && doneBytes < totalBytes) {
            lastNanos = nowNanos;
            out.println("Recovering: " + 100 * doneBytes / totalBytes + "% of " + (totalBytes >> 20) + " MiB");
        }
    }
}
