package dev.tapekv.internal.http.routes;

import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Futures;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.Condition;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.Outcome;
import dev.tapekv.internal.http.exchange.HttpExchange;
import dev.tapekv.internal.operation.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The plain PUTs and DELETEs of one IO thread. With no condition that could fail, they can share a batch. */
final class WriteBatcher {
    private static final int MAX_SHARING_BYTES = 16 << 10;

    private record Write(HttpExchange exchange, Operation operation, Consumer<Outcome> next) {}

    private final Backend backend;
    private final Executor ioThread;
    private final TurnBatch<Write> turn;

    WriteBatcher(Backend backend, Executor ioThread) {
        this.backend = backend;
        this.ioThread = ioThread;
        this.turn = new TurnBatch<>(ioThread, this::send);
    }

    void apply(HttpExchange exchange, Operation operation, Consumer<Outcome> next) {
        assert operation.condition().equals(Condition.NONE) : "a failed condition would undo the others' writes";
        Write write = new Write(exchange, operation, next);
        exchange.pause();
        if (operation.key().length + operation.value().length <= MAX_SHARING_BYTES) {
            turn.add(write);
        } else {
            send(List.of(write));
        }
    }

    private void send(List<Write> writes) {
        List<Operation> operations = new ArrayList<>(writes.size());
        writes.forEach(write -> operations.add(write.operation()));
        var unused = backend.apply(operations)
                .whenComplete((result, failure) ->
                        ioThread.execute(failure == null ? () -> answer(writes, result) : () -> fail(writes, failure)));
    }

    private static void answer(List<Write> writes, BatchOutcome result) {
        for (int i = 0; i < writes.size(); i++) {
            Write write = writes.get(i);
            Outcome outcome = result.outcomes().get(i);
            write.exchange().resume(() -> write.next().accept(outcome));
        }
    }

    /** A full disk or a limit has changed nothing, and may still let some of them pass alone: a delete always. */
    private void fail(List<Write> writes, Throwable failure) {
        Throwable cause = Futures.unwrap(failure);
        for (Write write : writes) {
            if ((cause instanceof DiskFullException || cause instanceof LimitExceededException) && writes.size() > 1) {
                send(List.of(write));
            } else {
                write.exchange().resume(() -> write.exchange().fail(failure));
            }
        }
    }
}
