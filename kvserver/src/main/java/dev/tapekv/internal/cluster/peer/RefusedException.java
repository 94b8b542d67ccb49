package dev.tapekv.internal.cluster.peer;

import dev.tapekv.TapeKvException;
import java.util.concurrent.CompletionException;

/** A member was not reached, or declined: the call has certainly had no effect. */
public final class RefusedException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public RefusedException(String message) {
        super(message);
    }

    public static boolean isCauseOf(Throwable failure) {
        return unwrap(failure) instanceof RefusedException;
    }

    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
