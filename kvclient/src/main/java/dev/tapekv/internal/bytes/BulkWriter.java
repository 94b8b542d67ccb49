package dev.tapekv.internal.bytes;

import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.StoreUnavailableException;
import dev.tapekv.internal.batch.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Applies any number of writes in batches of a modest size, to save round trips and forces. */
public final class BulkWriter implements AutoCloseable {
    public static final int BATCH_OPERATIONS = 512;
    private static final int BATCH_BYTES = 1 << 20;

    private final ByteStore store;
    private List<Operation> batch = new ArrayList<>();
    private long batchBytes;
    private long existed;
    private boolean mayHaveWritten;

    private BulkWriter(ByteStore store) {
        this.store = store;
    }

    /** Applies all that {@code writes} adds, and returns how many of the keys were present before. */
    public static long run(ByteStore store, Consumer<BulkWriter> writes) {
        BulkWriter writer = new BulkWriter(store);
        try (writer) {
            writes.accept(writer);
        } catch (StoreUnavailableException e) {
            throw writer.mayHaveWritten ? stoppedPartWay(e) : e;
        }
        return writer.existed;
    }

    /** The cause promises that nothing was changed, which holds only for the last request. */
    public static OutcomeUnknownException stoppedPartWay(Throwable cause) {
        return new OutcomeUnknownException(
                "the store became unavailable part of the way through; some keys may have been changed", cause);
    }

    public void add(Operation write) {
        batch.add(write);
        batchBytes += write.key().length + write.value().length;
        if (batch.size() >= BATCH_OPERATIONS || batchBytes >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void close() {
        if (!batch.isEmpty()) {
            flush();
        }
    }

    private void flush() {
        List<Operation> full = batch;
        batch = new ArrayList<>(); // First, so that close does not repeat a batch that failed.
        batchBytes = 0;
        try {
            existed += Operations.countExisted(store.apply(full));
            mayHaveWritten = true;
        } catch (OutcomeUnknownException e) {
            mayHaveWritten = true;
            throw e;
        }
    }
}
