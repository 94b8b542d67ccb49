package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.concurrent.CompletableFuture;

/** A record is being read from the disk. Only a thread that has {@linkplain ColdReads#allowWaiting asked} gets this. */
public final class ColdRecordException extends DataNotReadyException {
    private static final long serialVersionUID = 1;

    ColdRecordException(CompletableFuture<Void> ready) {
        super("a record is being read from the disk", ready);
    }
}
