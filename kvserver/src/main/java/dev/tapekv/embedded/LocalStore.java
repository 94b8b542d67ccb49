package dev.tapekv.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.Decoder;
import dev.tapekv.Procedure;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.config.Password;
import dev.tapekv.internal.feed.BlockingChanges;
import dev.tapekv.internal.operation.ForceWait;
import dev.tapekv.internal.operation.LockingStore;
import dev.tapekv.internal.operation.RangePager;
import dev.tapekv.internal.procedure.AtomicRun;
import dev.tapekv.internal.procedure.OffLockProcedures;
import dev.tapekv.internal.procedure.ProcedureRunner;
import dev.tapekv.internal.procedure.Procedures;
import dev.tapekv.internal.range.RangePage;
import dev.tapekv.internal.range.RangeQuery;
import dev.tapekv.internal.server.ServerOptions;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.order.OrderNotReadyException;
import dev.tapekv.internal.watch.ChangeSource;
import dev.tapekv.internal.watch.WatchQuery;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Blocking calls take the store's lock themselves. No caller's code runs under it, and each call then waits until what
 * it wrote or saw is as durable as the store promises.
 */
final class LocalStore extends LockingStore implements EmbeddedStore, OffLockProcedures.Visits {
    private final Store store;
    private final Procedures procedures;
    private final AsyncRuntime asyncRuntime;

    @SuppressWarnings("ThreadLocalUsage") // Not static: it refers to this store's files, and should go when they do.
    private final ThreadLocal<Scratch> scratches = ThreadLocal.withInitial(Scratch::new);

    LocalStore(Store store, Procedures procedures) {
        this.procedures = procedures;
        this.store = store;
        asyncRuntime = new AsyncRuntime(store, procedures);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        awaitDisk(key);
        Scratch scratch = scratch();
        byte[] value;
        try (ReadAccess access = store.read()) {
            value = scratch.lookUp(access, key) ? scratch.entry.copyValue() : null;
        }
        ForceWait.await(store, false);
        return value;
    }

    @Override
    public <T> @Nullable T get(byte[] key, Decoder<T> decoder) {
        awaitDisk(key);
        Scratch scratch = scratch();
        Slice value = null;
        try (ReadAccess access = store.read()) {
            if (scratch.lookUp(access, key)) {
                value = scratch.entry.isLarge() ? Slice.of(scratch.entry.copyValue()) : scratch.entry.value();
            }
        }
        ForceWait.await(store, false);
        scratch.inUse = true;
        try {
            return value == null ? null : decoder.decode(value.array(), value.offset(), value.length());
        } finally {
            scratch.inUse = false;
        }
    }

    @Override
    public int read(byte[] key, byte[] buffer) {
        awaitDisk(key);
        Scratch scratch = scratch();
        int length;
        try (ReadAccess access = store.read()) {
            length = scratch.lookUp(access, key) ? scratch.copyValueTo(buffer) : ABSENT;
        }
        ForceWait.await(store, false);
        return length;
    }

    @Override
    public void readAll(byte[][] keys, byte[][] buffers, int[] lengths) {
        if (buffers.length < keys.length || lengths.length < keys.length) {
            throw new IllegalArgumentException(keys.length + " keys need as many buffers and lengths");
        }
        awaitDisk(keys);
        Scratch scratch = scratch();
        try (ReadAccess access = store.read()) {
            for (int i = 0; i < keys.length; i++) {
                lengths[i] = scratch.lookUp(access, keys, i) ? scratch.copyValueTo(buffers[i]) : ABSENT;
            }
        }
        ForceWait.await(store, false);
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> wanted) {
        byte[][] keys = wanted.toArray(new byte[0][]);
        Operations.checkCount(keys.length);
        byte[][] values = new byte[keys.length][];
        awaitDisk(keys);
        Scratch scratch = scratch();
        try (ReadAccess access = store.read()) {
            for (int i = 0; i < keys.length; i++) {
                if (scratch.lookUp(access, keys, i)) {
                    values[i] = scratch.entry.copyValue();
                }
            }
        }
        ForceWait.await(store, false);
        return Collections.unmodifiableList(Arrays.asList(values));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        awaitDisk(key);
        Slice keySlice = Slice.of(Operations.checkedKey(key));
        Slice valueSlice = Slice.of(Operations.checkedValue(value));
        store.put(keySlice, valueSlice);
        ForceWait.await(store, true);
    }

    @Override
    public RangePage page(RangeQuery query) {
        Scratch scratch = scratch();
        return query(access -> RangePager.page(access, query, scratch.entry));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> applyAsync(
            List<Operation> operations, Function<BatchOutcome, T> answer) {
        return asyncRuntime.apply(operations, answer);
    }

    @Override
    public byte @Nullable [] callProcedure(String name, List<byte[]> arguments) {
        Procedure procedure = procedures.get(name);
        if (!(procedure instanceof Procedure.Atomic atomic)) {
            return OffLockProcedures.runBlocking(name, ProcedureRunner.asBlocking(name, procedure), this, arguments);
        }
        return this.<byte @Nullable []>change(access -> AtomicRun.run(name, atomic, access, arguments));
    }

    @Override
    public CompletableFuture<byte @Nullable []> callProcedureAsync(String name, List<byte[]> arguments) {
        return asyncRuntime.call(name, arguments);
    }

    @Override
    public Matches matchSlice(String name, ScanCursor cursor, List<byte[]> arguments) {
        return OffLockProcedures.matchSlice(
                name, ProcedureRunner.asScanning(name, procedures.get(name)), this, cursor, arguments);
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
    public void close() {
        try (store) {
            asyncRuntime.close();
        }
    }

    @Override
    public BatchOutcome apply(List<Operation> operations) {
        if (store.mayBeCold()) {
            awaitDisk(operations.stream().map(Operation::key).toArray(byte[][]::new));
        }
        return super.apply(operations);
    }

    private void awaitDisk(byte[] key) {
        if (store.mayBeCold()) {
            awaitDisk(new byte[][] {key});
        }
    }

    /** So that no other thread waits for the lock while these keys' records are read. */
    private void awaitDisk(byte[][] keys) {
        for (int first = 0; first < keys.length && store.mayBeCold(); first += PrefetchKeys.CAPACITY) {
            int from = first;
            query(access -> access.waiting(() -> scratch().prefetch(access, keys, from)));
        }
    }

    private Scratch scratch() {
        Scratch scratch = scratches.get();
        return scratch.inUse ? new Scratch() : scratch;
    }

    @Override
    public <T> T query(Function<ReadAccess, T> query) {
        while (true) {
            T result;
            try (ReadAccess access = store.read()) {
                result = query.apply(access);
            } catch (OrderNotReadyException e) {
                e.ready().join();
                continue;
            }
            ForceWait.await(store, false);
            return result;
        }
    }

    @Override
    protected <T extends @Nullable Object> T change(Function<WriteAccess, T> change) {
        while (true) {
            T result;
            try (WriteAccess access = store.write()) {
                result = change.apply(access);
            } catch (OrderNotReadyException e) {
                e.ready().join();
                continue;
            }
            ForceWait.await(store, true);
            return result;
        }
    }
}
