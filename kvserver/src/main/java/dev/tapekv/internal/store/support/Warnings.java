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
    private final Map<String, Long> toldNanos = new HashMap<>();

    Warnings(Consumer<String> listener) {
        this.listener = listener;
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
