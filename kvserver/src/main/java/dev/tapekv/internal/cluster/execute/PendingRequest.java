package dev.tapekv.internal.cluster.execute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.DiskFullException;
import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.internal.FailureKind;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.DeferredReply;
import dev.tapekv.internal.command.PipelineFailure;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Output;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client's request, waiting for its entry. It ends in {@link #answer} or {@link #fail}, on the actor. */
public abstract class PendingRequest {
    private static final byte[] NO_CHANGE = {};
    private static final int MAX_UNCHARGED_BYTES = 1024;
    private static final int OWN_HEAP_BYTES = 256;

    /** As {@link BatchCodec} encodes it; empty for a read. */
    public final byte[] change;

    private PendingRequest(byte[] change) {
        this.change = change;
    }

    public final boolean writes() {
        return change.length > 0;
    }

    public long heapBytes() {
        return (long) change.length + OWN_HEAP_BYTES;
    }

    /** Keeps the result to itself, since the entry may yet be rolled back. */
    public abstract void run(BatchExecution execution);

    public abstract void answer();

    public abstract void fail(RuntimeException cause);

    public static final class ForConnection extends PendingRequest {
        private final @Nullable Request read;
        private final boolean resp3;
        private final DeferredReply place;
        private final PipelineFailure pipeline;
        private @Nullable HeldReply reply;
        private @Nullable MemoryBudget charged;

        public ForConnection(byte[] change, CommandContext call) {
            super(change);
            this.read = null;
            this.resp3 = false;
            this.place = call.park().forwarded();
            this.pipeline = call.session().pipelineFailure();
        }

        public ForConnection(Request read, boolean resp3, CommandContext call) {
            super(NO_CHANGE);
            this.read = read;
            this.resp3 = resp3;
            this.place = call.park().forwarded();
            this.pipeline = call.session().pipelineFailure();
        }

        @Override
        public long heapBytes() {
            return read == null ? super.heapBytes() : read.heapBytes();
        }

        /** Never refused, since the request has just fitted as input. It is the next input that must wait or fail. */
        public void chargeTo(MemoryBudget budget) {
            if (heapBytes() > MAX_UNCHARGED_BYTES) {
                budget.overdraw(heapBytes());
                charged = budget;
            }
        }

        private void release() {
            if (charged != null) {
                charged.release(heapBytes());
            }
        }

        @Override
        public void run(BatchExecution execution) {
            reply = read == null ? execution.nextCommand() : execution.read(read, resp3);
        }

        @Override
        public void answer() {
            release();
            if (reply != null) {
                reply.sendTo(place);
            } else if (writes()) {
                place.fail(new OutcomeUnknownException(
                        "the command ran, but the memory budget had no room for its reply"));
            } else {
                place.fail(new LimitExceededException(
                        "the memory budget has no room for this reply; ask for less at once"));
            }
        }

        @Override
        public void fail(RuntimeException cause) {
            release();
            if (reply != null) {
                reply.discard();
            }
            pipeline.note(ErrorReplies.lineFor(cause));
            place.fail(cause);
        }
    }

    /** For callers on other threads. */
    public abstract static class ForFuture<T extends @Nullable Object> extends PendingRequest {
        public final CompletableFuture<T> future = new CompletableFuture<>();

        @Nullable
        T result;

        @Nullable
        Throwable failure;

        private ForFuture(byte[] change) {
            super(change);
        }

        @Override
        public final void answer() {
            if (failure == null) {
                future.complete(result);
            } else {
                future.completeExceptionally(failure);
            }
        }

        @Override
        public final void fail(RuntimeException cause) {
            future.completeExceptionally(cause);
        }
    }

    public static final class Operations extends ForFuture<BatchOutcome> {
        public Operations(byte[] change) {
            super(change);
        }

        @Override
        public void run(BatchExecution execution) {
            try {
                result = execution.nextOperations();
            } catch (LimitExceededException | DiskFullException refused) {
                failure = refused;
            }
        }
    }

    /**
     * A call of an atomic procedure. It runs as the very {@code FCALL} that the other members run, and its result is read from
     * the reply: any other way would have to fail, and roll back, exactly as that does.
     */
    public static final class ProcedureCall extends ForFuture<byte @Nullable []> {
        public ProcedureCall(String name, List<byte[]> arguments) {
            super(encode(name, arguments));
        }

        private static byte[] encode(String name, List<byte[]> arguments) {
            List<Slice> words = new ArrayList<>(List.of(Slice.of("fcall"), Slice.of(name), Slice.of("0")));
            arguments.forEach(argument -> words.add(Slice.of(argument)));
            return BatchCodec.encode(Request.ofSlices(words), false);
        }

        @Override
        public void run(BatchExecution execution) {
            Output reply = execution.nextCommandsOutput();
            try {
                String line = firstLine(reply);
                if (line.startsWith("-")) {
                    failure = FailureKind.exceptionFor(line.substring(1));
                } else if (!line.equals("$-1")) {
                    result = HeldReply.take(reply, Integer.parseInt(line.substring(1)));
                }
            } catch (OutOfMemoryError e) {
                failure = new OutcomeUnknownException("the procedure ran, but the heap had no room for its result", e);
            } finally {
                reply.discard();
            }
        }

        private static String firstLine(Output reply) {
            ByteArrayOutputStream line = new ByteArrayOutputStream();
            for (byte next; (next = HeldReply.take(reply, 1)[0]) != '\n'; ) {
                line.write(next);
            }
            return new String(line.toByteArray(), 0, line.size() - 1, UTF_8);
        }
    }

    public static final class Query<T> extends ForFuture<T> {
        private final Function<ReadAccess, T> query;

        public Query(Function<ReadAccess, T> query) {
            super(NO_CHANGE);
            this.query = query;
        }

        @Override
        public void run(BatchExecution execution) {
            try {
                result = query.apply(execution.reader());
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
    }
}
