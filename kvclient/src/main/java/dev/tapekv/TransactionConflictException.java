package dev.tapekv;

/**
 * Others changed what a {@link Transaction} had read, each time that it was tried. Nothing was changed, so repeating it
 * is safe. Any thread may use an instance.
 */
public final class TransactionConflictException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public TransactionConflictException(String message) {
        super(message);
    }
}
