package dev.tapekv.internal.store.order;

import java.util.concurrent.CompletableFuture;

/**
 * An ordered read would have held the store's lock for too long, because the tree of keys is yet to be built or is far
 * behind. Undo the request, close the access, wait until {@link #ready}, and run the request again.
 */
public class OrderNotReadyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient CompletableFuture<Void> ready;

    public OrderNotReadyException(CompletableFuture<Void> ready) {
        this("the keys are being put in order", ready);
    }

    protected OrderNotReadyException(String message, CompletableFuture<Void> ready) {
        super(message, null, false, false);
        this.ready = ready;
    }

    /** Completes on a thread of the store, when another try is worthwhile. It never fails. */
    public CompletableFuture<Void> ready() {
        return ready;
    }
}
