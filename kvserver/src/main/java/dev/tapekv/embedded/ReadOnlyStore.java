package dev.tapekv.embedded;

import dev.tapekv.DamagedDataException;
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
        return this.<byte @Nullable []>recovering(() -> super.get(key));
    }

    @Override
    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        return this.<@Nullable T>recovering(() -> super.get(key, decoder));
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return recovering(() -> super.getAll(keys));
    }

    @Override
    public <T> T query(Function<ReadAccess, T> query) {
        return recovering(() -> super.query(query));
    }

    /** Spelled out, like the next, because a lambda would be an allocation. */
    @Override
    public int read(byte[] key, byte[] buffer) {
        long views = reader.viewsOpened();
        try {
            return super.read(key, buffer);
        } catch (DamagedDataException | InternalError e) {
            if (!reader.recover(views)) {
                throw e;
            }
            return super.read(key, buffer);
        }
    }

    @Override
    public void readAll(byte[][] keys, byte[][] buffers, int[] lengths) {
        long views = reader.viewsOpened();
        try {
            super.readAll(keys, buffers, lengths);
        } catch (DamagedDataException | InternalError e) {
            if (!reader.recover(views)) {
                throw e;
            }
            super.readAll(keys, buffers, lengths);
        }
    }

    private <T extends @Nullable Object> T recovering(Supplier<T> read) {
        long views = reader.viewsOpened();
        try {
            return read.get();
        } catch (DamagedDataException | InternalError e) {
            if (!reader.recover(views)) {
                throw e;
            }
            return read.get();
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
