package dev.tapekv.internal;

import dev.tapekv.StoreUnavailableException;

/** A bounded queue was full, so the work was not started. Trying again is safe. */
public final class BusyException extends StoreUnavailableException {
    private static final long serialVersionUID = 1;

    public BusyException(String message) {
        super(message);
    }
}
