package dev.tapekv.internal;

import dev.tapekv.TapeKvException;

/** A write needs code that this server lacks. Other members of its cluster may have it, and so may apply the write. */
public final class NotInstalledException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public NotInstalledException(String message) {
        super(message);
    }
}
