package dev.tapekv.internal.protocol;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.FailureKind;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.BusyException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletionException;

/** The error line that each kind of failure gets. Clients tell the kinds apart by the first word. */
public final class ErrorReplies {
    private ErrorReplies() {}

    public static String lineFor(Throwable thrown) {
Throwable failure = Futures.unwrap(thrown);
if (failure instanceof CommandException) {
            return String.valueOf(failure.getMessage());
        }
        if (failure instanceof TapeKvException known) {
            return FailureKind.of(known).respPrefix() + " " + known.getMessage();
        }
        if (failure instanceof OutOfMemoryError) {
            return "LIMIT the server's heap is too small for this request; give it more (-Xmx)";
        }
        System.getLogger(ErrorReplies.class.getName()).log(Level.ERROR, "A command failed unexpectedly", failure);
        return "ERR internal error: " + failure;
    }

    }
