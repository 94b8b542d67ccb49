package dev.tapekv.internal.server;

import dev.tapekv.TapeKvException;

/** The server cannot start as asked. The message is one line for the operator, and nothing was changed. */
final class StartupException extends TapeKvException {
    private static final long serialVersionUID = 1;

    StartupException(String message) {
        super(message);
    }

    StartupException(String message, Throwable cause) {
        super(message, cause);
    }
}
