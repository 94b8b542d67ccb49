package dev.tapekv.internal;

import dev.tapekv.TapeKvException;

/** The cluster has yet to change over to the feature level that a request needs. Nothing was changed. */
public final class UpgradePendingException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public UpgradePendingException(String message) {
        super(message);
    }
}
