package dev.tapekv.internal.store.support;

import dev.tapekv.internal.disk.DiskErrors;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Lines for the operator. Any thread may call. */
public final class Warnings {
    private static final long REPEAT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Consumer<String> listener;
    private final Consumer<String> alertListener;
    private final Map<String, Long> toldNanos = new HashMap<>();

    Warnings(Consumer<String> listener, Consumer<String> alertListener) {
        this.listener = listener;
        this.alertListener = alertListener;
    }

    /** For what changes the store's answers though no call fails, so that only this line can tell of it. */
    public void alert(String line) {
        alertListener.accept(line);
    }

    public void warn(String line) {
        listener.accept(line);
    }

    /** For a failure that the store outlives, and may meet again at once. Each constant text is told once a minute. */
    public synchronized void warn(String consequence, IOException cause) {
        long now = System.nanoTime();
        Long told = toldNanos.get(consequence);
        if (told == null || now - told >= REPEAT_NANOS) {
            toldNanos.put(consequence, now);
            warn(consequence + ": " + DiskErrors.explain(cause));
        }
    }
}
