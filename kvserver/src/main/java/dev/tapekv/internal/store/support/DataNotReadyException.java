package dev.tapekv.internal.store.support;

import java.util.concurrent.CompletableFuture;

/**
 * A read would have held the store's lock for too long: the tree of keys is yet to be built or is far behind, or a record
 * is on the disk alone. Undo the request, close the access, wait until {@link #ready}, and run the request again.
 */
public class DataNotReadyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient CompletableFuture<Void> ready;

    public DataNotReadyException(String message, CompletableFuture<Void> ready) {
        super(message, null, false, false);
        this.ready = ready;
    }

    /** Completes on a thread of the store, when another try is worthwhile. It never fails. */
    public CompletableFuture<Void> ready() {
        return ready;
    }
}
