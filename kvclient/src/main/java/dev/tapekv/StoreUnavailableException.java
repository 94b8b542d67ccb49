package dev.tapekv;

import org.jspecify.annotations.Nullable;

/**
 * The store could not be reached in time, or was too busy. The call certainly changed nothing, so it is safe to repeat.
 * A bulk removal through a map's key, value or entry view is one call for each key. Any thread may use an instance.
 */
public class StoreUnavailableException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public StoreUnavailableException(String message) {
        super(message);
    }

    public StoreUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
