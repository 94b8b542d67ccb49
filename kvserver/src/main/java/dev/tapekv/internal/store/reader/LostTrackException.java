package dev.tapekv.internal.store.reader;

import java.io.IOException;

/** A view cannot be brought up to date, as when the owner has deleted what it had yet to read. A new one can. */
final class LostTrackException extends IOException {
    private static final long serialVersionUID = 1;

    LostTrackException(String message) {
        super(message);
    }
}
