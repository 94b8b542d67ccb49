package dev.tapekv.internal.compat;

import dev.tapekv.TapeKvException;

/** The cluster has yet to change over to the {@link FeatureLevel} that a request needs. Nothing was changed. */
public final class UpgradePendingException extends TapeKvException {
    private static final long serialVersionUID = 1;

    UpgradePendingException(String message) {
        super(message);
    }
}
