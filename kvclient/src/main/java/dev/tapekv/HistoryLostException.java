package dev.tapekv;

/**
 * A {@link Watch} cannot go on without a gap: the store has cleaned away changes that it has not had, or does not know the
 * version that it has got to. Start again from the {@linkplain WatchStart#contents contents}. Any thread may use an instance.
 */
public final class HistoryLostException extends TapeKvException {
    private static final long serialVersionUID = 1;

    public HistoryLostException(String message) {
        super(message);
    }
}
