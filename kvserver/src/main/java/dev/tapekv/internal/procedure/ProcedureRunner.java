package dev.tapekv.internal.procedure;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tapekv.Procedure;
import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.BusyException;
import dev.tapekv.internal.DaemonThreads;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.store.access.ReadAccess;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs procedures for callers that must not wait: atomic ones on the actor, the others on bounded pools. */
public final class ProcedureRunner implements AutoCloseable {
    private static final int MAX_BLOCKING_CALLS = 256;
    private static final int MAX_WAITING_CALLS = 1024;

    private final Procedures procedures;
    private final Backend backend;
    private final ThreadPoolExecutor blocking = pool("tapekv-blocking", MAX_BLOCKING_CALLS);
    /** Apart, and few: scans compute all the time, and must leave the actor a core. */
    private final ThreadPoolExecutor scanning =
            pool("tapekv-scanning", Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

    private final OffLockProcedures.Visits visits = new OffLockProcedures.Visits() {
        @Override
        public <T> T query(Function<ReadAccess, T> query) {
            return Futures.join(backend.read(query));
        }

        @Override
        public BatchOutcome apply(List<Operation> operations) {
            return Futures.join(backend.apply(operations));
        }
    };

    public ProcedureRunner(Procedures procedures, Backend backend) {
        this.procedures = procedures;
        this.backend = backend;
    }

    public Procedures procedures() {
        return procedures;
    }

    /** Throws at once if there is no such atomic or blocking procedure. */
    public CompletableFuture<byte @Nullable []> call(String name, List<byte[]> arguments) {
        Procedure procedure = procedures.get(name);
        if (procedure instanceof Procedure.Atomic atomic) {
            return backend.call(name, atomic, arguments);
        }
        Procedure.Blocking body = asBlocking(name, procedure);
        return this.<byte @Nullable []>submit(
                blocking, () -> OffLockProcedures.runBlocking(name, body, visits, arguments));
    }

    /** Throws at once if there is no such scanning procedure. */
    public CompletableFuture<Matches> matchSlice(String name, ScanCursor cursor, List<byte[]> arguments) {
        Procedure.Scanning body = asScanning(name, procedures.get(name));
        return submit(scanning, () -> OffLockProcedures.matchSlice(name, body, visits, cursor, arguments));
    }

    /** For a procedure that is not atomic. */
    public static Procedure.Blocking asBlocking(String name, Procedure procedure) {
        if (procedure instanceof Procedure.Blocking body) {
            return body;
        }
        throw Matches.notCallable(name);
    }

    public static Procedure.Scanning asScanning(String name, Procedure procedure) {
        if (procedure instanceof Procedure.Scanning body) {
            return body;
        }
        throw new TapeKvException(name + " is not a scanning procedure: call it for its result");
    }

    private <T extends @Nullable Object> CompletableFuture<T> submit(ThreadPoolExecutor pool, Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(
                    () -> {
                        if (pool.isShutdown()) {
                            throw closed();
                        }
                        return work.get();
                    },
                    pool);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(
                    pool.isShutdown()
                            ? closed()
                            : new BusyException("the limit of " + MAX_WAITING_CALLS
                                    + " waiting procedure calls is reached; try again"));
        }
    }

    private static StoreClosedException closed() {
        return new StoreClosedException("the store is closed");
    }

    private static ThreadPoolExecutor pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, 10, SECONDS, new ArrayBlockingQueue<>(MAX_WAITING_CALLS), new DaemonThreads(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Interrupts the calls that run, and fails those that wait. */
    @Override
    public void close() {
        blocking.shutdownNow().forEach(Runnable::run);
        scanning.shutdownNow().forEach(Runnable::run);
    }
}
