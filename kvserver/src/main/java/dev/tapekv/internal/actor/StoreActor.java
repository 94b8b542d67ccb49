package dev.tapekv.internal.actor;

import dev.tapekv.Procedure;
import dev.tapekv.StoreClosedException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.BusyException;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.operation.Backend;
import dev.tapekv.internal.operation.ForceWait;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.procedure.AtomicRun;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that executes a store's commands, whether they come from sockets on its {@link EventLoop} or as
 * messages from other threads. It is a daemon, and prints nothing. Any thread may call.
 */
public final class StoreActor implements Backend, Executor, AutoCloseable {
    public static final int MAX_BACKLOG = 65_536;

    /** Added to the backlog by {@link #close}, so that one atomic step both admits a call and sees that it may. */
    private static final int CLOSED = Integer.MIN_VALUE / 2;

    private final Store store;
    private final EventLoop loop = new EventLoop();
    private final ActorThread actorThread;
    private final Runnable stopListening;
    private final Calls anyOrder = new Calls(false);
    private final Calls inOrder = new Calls(true);
    private final AtomicInteger backlog = new AtomicInteger();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();

    /** Answers that wait for a force, oldest first. Only the actor uses the queue. */
    private final ArrayDeque<Answer<?>> unforced = new ArrayDeque<>();

    private record Call<T>(boolean writes, Supplier<T> work, CompletableFuture<T> future) {}

    /** A result or a failure. That waits too, since it may tell of an unforced write. */
    private record Answer<T>(
            long ticket,
            boolean wrote,
            CompletableFuture<T> future,
            @Nullable T result,
            @Nullable Throwable failure) {
        void complete() {
            if (failure == null) {
                future.complete(result);
            } else {
                future.completeExceptionally(failure);
            }
        }
    }

    private StoreActor(Store store) {
        this.store = store;
        loop.addAfterTurn(this::completeForced);
        stopListening = store.onDurable(loop::forceTurn);
        actorThread = new ActorThread(loop);
    }

    /** Starts the actor of an open store. Close the actor before the store. */
    public static StoreActor start(Store store) {
        return new StoreActor(store);
    }

    public Store store() {
        return store;
    }

    /** Only for tasks that run on the actor. */
    public EventLoop loop() {
        assert isOnActor() : "the event loop belongs to the actor; use execute()";
        return loop;
    }

    public boolean isOnActor() {
        return Thread.currentThread() == actorThread.thread();
    }

    /** The calls from other threads that have not been answered yet. */
    public int backlog() {
        return Math.max(0, backlog.get());
    }

    @Override
    public CompletableFuture<BatchOutcome> apply(List<Operation> operations) {
        return anyOrder.apply(operations);
    }

    @Override
    public CompletableFuture<byte @Nullable []> call(String name, Procedure.Atomic procedure, List<byte[]> arguments) {
        return anyOrder.call(name, procedure, arguments);
    }

    @Override
    public <T> CompletableFuture<T> read(Function<ReadAccess, T> query) {
        return anyOrder.read(query);
    }

    /** Runs a short change under the store's lock, and answers as {@link #apply} does. */
    public <T> CompletableFuture<T> write(Function<WriteAccess, T> change) {
        return anyOrder.write(change);
    }

    /** The same calls, but none overtakes one that has to wait for the keys to be put in order. */
    public Backend inOrder() {
        return inOrder;
    }

    /**
     * Runs a quick task on the actor. It is never refused for a full mailbox, so the caller must bound how many it has
     * waiting. After {@link #close} it is dropped.
     */
    @Override
    public void execute(Runnable task) {
        if (actorThread.thread().isAlive()) {
            actorThread.send(task);
        }
    }

    /** For starting and stopping things that live on the actor. Call it from another thread, before {@link #close}. */
    public void executeAndWait(Runnable task) {
        if (isOnActor() || backlog.get() < 0) {
            throw new IllegalStateException("the actor cannot be waited for from its own thread, or once it is closed");
        }
        CompletableFuture.runAsync(task, this).join();
    }

    /** Refuses new calls, and waits until those already made are answered; on the actor itself, it does not wait. */
    @Override
    public void close() {
        int before = backlog.getAndUpdate(count -> count < 0 ? count : count + CLOSED);
        if (before == 0) {
            stop();
        }
        if (!isOnActor()) {
            drained.join();
        }
    }

    /** Returns false if the call has done nothing, and has {@code retry} run when it is worth another try. */
    private <T> boolean perform(Call<T> call, Runnable retry) {
        try {
            T result = call.work().get();
            unforced.add(new Answer<>(store.ticket(), call.writes(), call.future(), result, null));
        } catch (DataNotReadyException e) {
            var unused = e.ready().thenRun(() -> actorThread.send(retry));
            return false;
        } catch (RuntimeException | Error e) {
            unforced.add(new Answer<>(store.ticket(), false, call.future(), null, e));
        }
        completeForced();
        return true;
    }

    private void completeForced() {
        while (!unforced.isEmpty()) {
            Answer<?> oldest = unforced.element();
            try {
                if (!ForceWait.isOver(store, oldest.ticket(), oldest.wrote())) {
                    return;
                }
                unforced.remove().complete();
            } catch (TapeKvException forceFailed) {
                unforced.remove().future().completeExceptionally(forceFailed);
            }
            answered();
        }
    }

    private void answered() {
        if (backlog.decrementAndGet() == CLOSED) {
            stop();
        }
    }

    private void stop() {
        stopListening.run();
        actorThread.send(() -> drained.complete(null));
        actorThread.stop();
    }

    private final class Calls implements Backend {
        private final boolean keepsOrder;

        /** A call that waits, and those behind it. Only the actor uses the queue. */
        private final ArrayDeque<Call<?>> queued = new ArrayDeque<>();

        Calls(boolean keepsOrder) {
            this.keepsOrder = keepsOrder;
        }

        @Override
        public CompletableFuture<BatchOutcome> apply(List<Operation> operations) {
            return Operations.anyWrites(operations)
                    ? write(access -> access.waiting(() -> OperationExecutor.apply(access, operations)))
                    : read(access -> access.waiting(() -> OperationExecutor.apply(access, operations)));
        }

        @Override
        @SuppressWarnings("NullAway") // The future carries a null like any other value.
        public CompletableFuture<byte @Nullable []> call(
                String name, Procedure.Atomic procedure, List<byte[]> arguments) {
            return write(access -> AtomicRun.run(name, procedure, access, arguments));
        }

        @Override
        public <T> CompletableFuture<T> read(Function<ReadAccess, T> query) {
            return submit(false, () -> {
                try (ReadAccess access = store.read()) {
                    return query.apply(access);
                }
            });
        }

        <T> CompletableFuture<T> write(Function<WriteAccess, T> change) {
            return submit(true, () -> {
                try (WriteAccess access = store.write()) {
                    return change.apply(access);
                }
            });
        }

        private <T> CompletableFuture<T> submit(boolean writes, Supplier<T> work) {
            int waiting = backlog.getAndUpdate(count -> count < 0 || count >= MAX_BACKLOG ? count : count + 1);
            if (waiting < 0) {
                return CompletableFuture.failedFuture(new StoreClosedException("the store is closed"));
            }
            if (waiting >= MAX_BACKLOG) {
                return CompletableFuture.failedFuture(
                        new BusyException("the limit of " + MAX_BACKLOG + " waiting calls is reached; try again"));
            }
            CompletableFuture<T> future = new CompletableFuture<>();
            actorThread.send(() -> start(new Call<>(writes, work, future)));
            return future;
        }

        private void start(Call<?> call) {
            if (!keepsOrder) {
                perform(call, () -> start(call));
            } else if (queued.add(call) && queued.size() == 1) {
                performQueued();
            }
        }

        private void performQueued() {
            while (!queued.isEmpty() && perform(queued.element(), this::performQueued)) {
                queued.remove();
            }
        }
    }
}
