package dev.tapekv.internal.cluster.peer;

import dev.tapekv.TapeKvException;

/** A member was not reached, or declined: the call has certainly had no effect. */
public final class RefusedException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public RefusedException(String message) {
        super(message);
    }
}
