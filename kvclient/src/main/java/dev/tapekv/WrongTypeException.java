package dev.tapekv;

/** The key holds another type than the call needs, such as a hash that a Redis client made where bytes are expected. */
public final class WrongTypeException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public WrongTypeException(String message) {
        super(message);
    }
}
