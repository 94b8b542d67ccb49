package dev.tapekv.internal;

import dev.tapekv.DamagedDataException;
import dev.tapekv.DiskFullException;
import dev.tapekv.HistoryLostException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.ProcedureException;
import dev.tapekv.StoreClosedException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.TapeKvException;
import dev.tapekv.WrongTypeException;
import java.util.Arrays;
import java.util.function.Function;

/** How each kind of failure shows: as an exception, as the first word of a RESP error, and as an HTTP status. */
@SuppressWarnings("ImmutableEnumChecker") // The functions are constructors.
public enum FailureKind {
    BUSY(BusyException.class, "BUSY", 503, StoreUnavailableException::new),
    UNAVAILABLE(StoreUnavailableException.class, "TRYAGAIN", 503, StoreUnavailableException::new),
    OUTCOME_UNKNOWN(OutcomeUnknownException.class, "UNKNOWN", 504, OutcomeUnknownException::new),
    DISK_FULL(DiskFullException.class, "DISKFULL", 507, DiskFullException::new),
    DAMAGED(DamagedDataException.class, "DAMAGED", 500, DamagedDataException::new),
    LIMIT(LimitExceededException.class, "LIMIT", 413, LimitExceededException::new),
    WRONG_TYPE(WrongTypeException.class, "WRONGTYPE", 409, WrongTypeException::new),
    HISTORY_LOST(HistoryLostException.class, "HISTORYLOST", 410, HistoryLostException::new),
    PROCEDURE(ProcedureException.class, "PROCEDURE", 422, message -> new ProcedureException(message, null)),
    NOT_INSTALLED(NotInstalledException.class, "ERR", 404, TapeKvException::new),
    UPGRADE_PENDING(UpgradePendingException.class, "ERR", 501, TapeKvException::new),
    CLOSED(StoreClosedException.class, "ERR", 503, TapeKvException::new),
    OTHER(Throwable.class, "ERR", 500, TapeKvException::new);

    private final Class<? extends Throwable> type;
    private final String respPrefix;
    private final int httpStatus;
    private final Function<String, TapeKvException> received;

    FailureKind(
            Class<? extends Throwable> type,
            String respPrefix,
            int httpStatus,
            Function<String, TapeKvException> received) {
        this.type = type;
        this.respPrefix = respPrefix;
        this.httpStatus = httpStatus;
        this.received = received;
    }

    /** The first that fits, so a subclass must be listed before its parent. */
    public static FailureKind of(Throwable failure) {
        return Arrays.stream(values())
                .filter(kind -> kind.type.isInstance(failure))
                .findFirst()
                .orElseThrow();
    }

    /** What a RESP error line becomes for a caller in Java. */
    public static TapeKvException exceptionFor(String errorLine) {
        String[] words = errorLine.split(" ", 2);
        return Arrays.stream(values())
                .filter(kind -> kind.respPrefix.equals(words[0]))
                .findFirst()
                .map(kind -> kind.received.apply(words[words.length - 1]))
                .orElseGet(() -> new TapeKvException(errorLine));
    }

    public String respPrefix() {
        return respPrefix;
    }

    public int httpStatus() {
        return httpStatus;
    }
}
