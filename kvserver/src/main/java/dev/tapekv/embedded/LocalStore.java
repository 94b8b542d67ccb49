package dev.tapekv.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.Item;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.disk.DiskErrors;
import dev.tapekv.internal.feed.BlockingChanges;
import dev.tapekv.internal.operation.ForceWait;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.backup.Snapshot;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.support.DataNotReadyException;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.WatchQuery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store that this process owns. Each blocking call waits until what it wrote or saw is as durable as the store promises. */
final class LocalStore extends DirectStore {
    private final Path folder;
    private final Store store;
    private final AsyncRuntime asyncRuntime;

    LocalStore(Path folder, Store store, Procedures procedures) {
        super(procedures);
        this.folder = folder;
        this.store = store;
        asyncRuntime = new AsyncRuntime(store, procedures);
    }

    @Override
    ReadAccess openAccess() {
        return store.read();
    }

    @Override
    void afterRead() {
        ForceWait.await(store, false);
    }

    @Override
    boolean mayBeCold() {
        return store.mayBeCold();
    }

    @Override
    public Stream<Item> scanUnordered(byte[] prefix) {
        byte[] own = Operations.checkedKey(prefix).clone();
        return UnorderedItems.stream(this, store.scanLog(), own);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        awaitDisk(key);
        Slice keySlice = Slice.of(Operations.checkedKey(key));
        Slice valueSlice = Slice.of(Operations.checkedValue(value));
        store.backOffIfCrowded();
        store.put(keySlice, valueSlice);
        ForceWait.await(store, true);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        return asyncRuntime.apply(operations, answer);
    }

    @Override
    public CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments) {
        return asyncRuntime.call(name, arguments);
    }

    @Override
    public ChangeSource changes(WatchQuery query) {
        return new BlockingChanges(asyncRuntime.feed().subscribe(query));
    }

    @Override
    public Publication publish(int port, int httpPort) {
        return asyncRuntime.publish(new ServerOptions(), port, httpPort);
    }

    @Override
    public Publication publish(String bind, int port, int httpPort, String password) {
        if (password.isEmpty()) {
            throw new IllegalArgumentException("the password must not be empty");
        }
        return asyncRuntime.publish(
                new ServerOptions().bind(bind).password(new Password(password.getBytes(UTF_8))), port, httpPort);
    }

    @Override
    public void backup(Path target) {
        try (Snapshot snapshot = store.snapshot()) {
            snapshot.copyTo(target, folder);
        } catch (IOException e) {
            throw new TapeKvException(
                    "the backup did not finish, and " + target + " holds none: " + DiskErrors.explain(e), e);
        }
    }

    @Override
    public void sync() {
        store.read().close(); // A closed store says so.
        store.force();
    }

    @Override
    public Stats stats() {
        try (ReadAccess unused = store.read()) {
            return StatsView.of(store.stats());
        }
    }

    @Override
    public void close() {
        try (store) {
            asyncRuntime.close();
        }
    }

    @Override
    protected <T extends @Nullable Object> T change(Function<WriteAccess, T> change) {
        while (true) {
            T result;
            store.backOffIfCrowded();
            try (WriteAccess access = store.write()) {
                result = change.apply(access);
            } catch (DataNotReadyException e) {
                e.ready().join();
                continue;
            }
            ForceWait.await(store, true);
            return result;
        }
    }
}
