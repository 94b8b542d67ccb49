package dev.tapekv.internal.command.session;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.protocol.CommandException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code TRYAGAIN} true of a whole pipeline, since clients such as go-redis send all of it again if its first reply
 * says so. Once a request has failed for want of a cluster, the rest fail too; and once a write is in doubt, no reply says
 * "certainly not applied". A pipeline ends when all that has arrived is answered.
 */
public final class PipelineFailure {
    private @Nullable String errorLine;

    /** Takes {@code TRYAGAIN} or {@code UNKNOWN}, which outweighs it. */
    public void note(String line) {
        if (errorLine == null || isTryAgain(errorLine)) {
            errorLine = line;
        }
    }

    /** Returns what to send for an error line. */
    public String screen(String line) {
        if (isTryAgain(line)) {
            note(line);
            return requireNonNull(errorLine);
        }
        return line;
    }

    /** Call it before anything that may write. */
    public void check() {
        if (errorLine != null) {
            throw new CommandException(errorLine);
        }
    }

    public void clear() {
        errorLine = null;
    }

    private static boolean isTryAgain(String line) {
        return line.startsWith("TRYAGAIN ");
    }
}
