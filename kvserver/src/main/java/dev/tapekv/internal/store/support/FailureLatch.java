package dev.tapekv.internal.store.support;

import dev.tapekv.TapeKvException;
import org.jspecify.annotations.Nullable;

/** Whether the store may still write. After a failed force it may not: a second force could falsely succeed. */
public final class FailureLatch {
    private final Warnings warnings;
    private volatile @Nullable Throwable failure;

    public FailureLatch(Warnings warnings) {
        this.warnings = warnings;
    }

    public Warnings warnings() {
        return warnings;
    }

    /** Returns the exception to throw. */
    public synchronized TapeKvException fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
            warnings.warn("the store refuses writes until it is reopened: " + cause);
        }
        return refusal(cause);
    }

    public boolean hasFailed() {
        return failure != null;
    }

    public void check() {
        Throwable cause = failure;
        if (cause != null) {
            throw refusal(cause);
        }
    }

    private static TapeKvException refusal(Throwable cause) {
        return new TapeKvException(
                "the store refuses writes until it is reopened, after this failure: " + cause, cause);
    }
}
