package dev.tapekv.internal.script;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Knows whether the running script must stop, and why. The reason stays on this side, where {@code pcall} cannot catch it, and
 * is thrown once Lua has returned.
 */
final class ScriptGuard {
    private final ScriptLimits limits;
    private final long maxNanos;
    private boolean running;
    private long startNanos;
    private @Nullable Throwable reason;

    ScriptGuard(ScriptLimits limits) {
        this.limits = limits;
        maxNanos = TimeUnit.MILLISECONDS.toNanos(limits.timeMillis());
    }

    void start() {
        running = true;
        startNanos = System.nanoTime();
    }

    void finish() {
        running = false;
        reason = null;
    }

    /** The first reason counts. */
    void stop(Throwable uncheckedReason) {
        if (running && reason == null) {
            reason = uncheckedReason;
        }
    }

    /** Reads the clock. */
    boolean mustStop() {
        if (running && reason == null && System.nanoTime() - startNanos > maxNanos) {
            reason = limits.timeExceeded();
        }
        return reason != null;
    }

    void throwIfStopped() {
        if (reason instanceof RuntimeException exception) {
            throw exception;
        }
        if (reason instanceof Error error) {
            throw error;
        }
    }
}
