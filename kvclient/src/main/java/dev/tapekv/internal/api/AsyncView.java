package dev.tapekv.internal.api;

import dev.tapekv.AsyncStore;
import dev.tapekv.Decoder;
import dev.tapekv.Item;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.ByteStore;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.range.Row;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The asynchronous calls, on {@link AbstractStore#applyAsync}. */
public class AsyncView implements AsyncStore {
    private final AbstractStore store;

    protected AsyncView(AbstractStore store) {
        this.store = store;
    }

    @Override
    public CompletableFuture<byte @Nullable []> get(byte[] key) {
        return this.<byte @Nullable []>apply(
                Operations.get(key), result -> Operations.first(result).value());
    }

    @Override
    public <T> CompletableFuture<@Nullable T> get(byte[] key, Decoder<T> decoder) {
        return this.<@Nullable T>apply(
                Operations.get(key),
                result -> ByteStore.decode(Operations.first(result).value(), decoder));
    }

    @Override
    public CompletableFuture<List<byte @Nullable []>> getAll(List<byte[]> keys) {
        return store.applyAsync(Operations.getAll(keys), Operations::values);
    }

    @Override
    public CompletableFuture<@Nullable Item> getItem(byte[] key) {
        return this.<@Nullable Item>apply(Operations.get(key), result -> Row.of(key, Operations.first(result)));
    }

    @Override
    public CompletableFuture<Boolean> contains(byte[] key) {
        return apply(Operations.head(key), Operations::existed);
    }

    @Override
    public CompletableFuture<Void> put(byte[] key, byte[] value) {
        return apply(Operations.put(key, value), AsyncView::nothing);
    }

    @Override
    public CompletableFuture<Void> put(byte[] key, byte[] value, Duration ttl) {
        return apply(Operations.put(key, value, ttl), AsyncView::nothing);
    }

    @Override
    public CompletableFuture<Boolean> delete(byte[] key) {
        return apply(Operations.delete(key), Operations::existed);
    }

    @Override
    public CompletableFuture<Boolean> expire(byte[] key, Duration ttl) {
        return apply(Operations.expire(key, ttl), Operations::existed);
    }

    @Override
    public CompletableFuture<Boolean> persist(byte[] key) {
        return apply(Operations.persist(key), Operations::existed);
    }

    @Override
    public CompletableFuture<Boolean> compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        return apply(Operations.compareAndSet(key, expected, update), BatchOutcome::isApplied);
    }

    @Override
    public CompletableFuture<byte @Nullable []> call(String procedure, byte[]... arguments) {
        return store.callProcedureAsync(procedure, AbstractStore.checkedArguments(arguments));
    }

    /** The answer of a call that has none. */
    @SuppressWarnings("NullAway") // Null is the one value of Void.
    protected static Void nothing(@Nullable Object ignored) {
        return null;
    }

    private <T extends @Nullable Object> CompletableFuture<T> apply(
            Operation operation, Function<BatchOutcome, T> answer) {
        return store.applyAsync(List.of(operation), answer);
    }
}
