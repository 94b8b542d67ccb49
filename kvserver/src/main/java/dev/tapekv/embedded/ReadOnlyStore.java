package dev.tapekv.embedded;

import dev.tapekv.Decoder;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.reader.StoreReader;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.WatchQuery;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A folder that another process may own. It has no actor, so asynchronous calls are done by the time they return. */
final class ReadOnlyStore extends DirectStore {
    private final StoreReader reader;

    ReadOnlyStore(StoreReader reader, Procedures procedures) {
        super(procedures);
        this.reader = reader;
    }

    @Override
    ReadAccess openAccess() {
        return reader.read();
    }

    @Override
    void afterRead() {}

    /** No writer in this process would wait meanwhile. */
    @Override
    boolean mayBeCold() {
        return false;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return this.<byte @Nullable []>validated(() -> super.get(key));
    }

    @Override
    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        return this.<@Nullable T>validated(() -> super.get(key, decoder));
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return validated(() -> super.getAll(keys));
    }

    @Override
    public <T> T query(Function<ReadAccess, T> query) {
        return validated(() -> super.query(query));
    }

    /** Spelled out, like the next, because a lambda would be an allocation. */
    @Override
    public int read(byte[] key, byte[] buffer) {
        while (true) {
            long emptied = reader.emptiedFiles();
            try {
                int length = super.read(key, buffer);
                if (!reader.mustRepeat(emptied)) {
                    return length;
                }
            } catch (RuntimeException | InternalError e) {
                if (!reader.mustRepeat(emptied)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void readAll(byte[][] keys, byte[][] buffers, int[] lengths) {
        while (true) {
            long emptied = reader.emptiedFiles();
            try {
                super.readAll(keys, buffers, lengths);
                if (!reader.mustRepeat(emptied)) {
                    return;
                }
            } catch (RuntimeException | InternalError e) {
                if (!reader.mustRepeat(emptied)) {
                    throw e;
                }
            }
        }
    }

    private <T extends @Nullable Object> T validated(Supplier<T> read) {
        while (true) {
            long emptied = reader.emptiedFiles();
            try {
                T result = read.get();
                if (!reader.mustRepeat(emptied)) {
                    return result;
                }
            } catch (RuntimeException | InternalError e) {
                if (!reader.mustRepeat(emptied)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        return CompletableFuture.supplyAsync(() -> answer.apply(apply(operations)), Runnable::run);
    }

    @Override
    public CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments) {
        return CompletableFuture.<byte @Nullable []>supplyAsync(() -> callProcedure(name, arguments), Runnable::run);
    }

    @Override
    protected <T extends @Nullable Object> T change(Function<WriteAccess, T> change) {
        throw refusal("write");
    }

    @Override
    public void put(byte[] key, byte[] value) {
        throw refusal("write");
    }

    @Override
    public Publication publish(int port, int httpPort) {
        throw refusal("publish it");
    }

    @Override
    public Publication publish(String bind, int port, int httpPort, String password) {
        throw refusal("publish it");
    }

    @Override
    public ChangeSource changes(WatchQuery query) {
        throw refusal("watch it");
    }

    @Override
    public void backup(Path folder) {
        throw refusal("back it up");
    }

    @Override
    public void sync() {
        throw refusal("sync it");
    }

    private static UnsupportedOperationException refusal(String deed) {
        return new UnsupportedOperationException("the store is open for reading only; only its owner can " + deed);
    }

    @Override
    public Stats stats() {
        return StatsView.of(reader.sizes());
    }

    @Override
    public void close() {
        reader.close();
    }
}
