package dev.tapekv.internal.protocol;

import dev.tapekv.TapeKvException;
import dev.tapekv.internal.FailureKind;
import dev.tapekv.internal.Futures;
import java.lang.System.Logger.Level;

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
