package dev.tapekv.internal.remote;
import dev.tapekv.internal.FailureKind;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;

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
