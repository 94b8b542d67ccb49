package dev.tapekv.internal.remote;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.FailureKind;

/** A server's error. Its first word says what kind it is. */
public record ErrorReply(String line) {
    boolean is(String kind) {
        return line.equals(kind) || line.startsWith(kind + " ");
    }

    /** The exception that an embedded store throws for the same cause. */
    public TapeKvException toException() {
        return FailureKind.exceptionFor(line);
    }
}
