package dev.tapekv.internal.procedure;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.support.DataNotReadyException;
import org.jspecify.annotations.Nullable;

/** The border between the store and a procedure's own code. */
final class UserCode {
    private static final int MAX_MESSAGE_LENGTH = 1000;

    interface Body {
        byte @Nullable [] run() throws Exception;
    }

    private UserCode() {}

    /** The store's own failures pass through as they are; all else is the procedure's. */
    static byte @Nullable [] run(String name, Body body) {
        try {
            byte[] result = body.run();
            Limits.checkValue(result == null ? 0 : result.length);
            return result;
        } catch (DiskFullException
                | DamagedDataException
                | LimitExceededException
                | StoreClosedException
                | StoreUnavailableException
                | DataNotReadyException
                | OutOfMemoryError e) {
            throw e;
        } catch (Throwable e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            String error = e.toString();
            throw new ProcedureException(
                    name + " threw " + error.substring(0, Math.min(error.length(), MAX_MESSAGE_LENGTH)), e);
        }
    }
}
