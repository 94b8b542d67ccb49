package dev.tapekv.internal.script;

import dev.tapekv.LimitExceededException;

/** What one run of a script may take. Past either limit it is stopped and undone. */
public record ScriptLimits(long timeMillis, long memoryBytes) {
    public static final ScriptLimits DEFAULT = new ScriptLimits(5_000, 256 << 20);

    /** The interpreter and its libraries take a part of this themselves. */
    public static final long MIN_MEMORY_BYTES = 4 << 20;

    LimitExceededException timeExceeded() {
        return new LimitExceededException(
                "the script ran for more than " + timeMillis + " ms, and was undone; see --script-time");
    }

    LimitExceededException memoryExceeded() {
        return new LimitExceededException(
                "the script took more than " + (memoryBytes >> 20) + " MiB, and was undone; see --script-memory");
    }
}
