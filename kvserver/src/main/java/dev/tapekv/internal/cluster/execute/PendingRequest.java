package dev.tapekv.internal.cluster.execute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.TapeKvException;
import dev.tapekv.internal.FailureKind;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.cluster.entry.BatchCodec;
import dev.tapekv.internal.command.Activity;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.command.session.Session;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client's request, waiting for its entry or for its read to be confirmed. It ends in {@link #answer} or {@link #fail}, on the actor. */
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

    /** Whether both came over one connection, and so must keep their order. */
    public boolean sharesConnectionWith(PendingRequest other) {
        return false;
    }

    /** Keeps the result to itself, since the entry may yet be rolled back. False if its write is not in this entry. */
    public final boolean run(BatchExecution execution) {
        if (!writes()) {
            read(execution.reader(), execution.commands());
        } else if (execution.nextWrite()) {
            takeResult(execution);
        } else {
            return false;
        }
        return true;
    }

    /** Unless it {@link #writes}. */
    public void read(ReadAccess access, CommandRunner commands) {
        throw new IllegalStateException("a write cannot be read");
    }

    void takeResult(BatchExecution execution) {
        throw new IllegalStateException("a read has no write");
    }

    /** It will be run again. */
    public abstract void forgetResult();

    public abstract void answer();

    public abstract void fail(RuntimeException cause);

    public static final class ForConnection extends PendingRequest {
        private final @Nullable Request read;
        private final boolean resp3;
        private final boolean selects;
        private final Session session;
        private final Activity activity;
        private final DeferredReply place;
        private final ReadBacklog backlog;
        private final long writesBefore;
        private int database;
        private @Nullable HeldReply reply;
        private @Nullable MemoryBudget charged;
        private boolean isPostponed;

        private ForConnection(
                byte[] change, @Nullable Request read, boolean selects, CommandContext call, ReadBacklog backlog) {
            super(change);
            this.read = read;
            this.selects = selects;
            resp3 = call.reply().isResp3();
            session = call.session();
            activity = call.server().activity();
            database = call.database();
            place = selects ? call.park() : call.park().forwarded();
            this.backlog = backlog;
            writesBefore = backlog.add(writes());
        }

        /** If it {@code selects} a database, the next commands of the connection wait for it. */
        public static ForConnection writing(
                Request command, boolean selects, CommandContext call, ReadBacklog backlog) {
            byte[] change =
                    BatchCodec.encode(command, call.database(), call.reply().isResp3());
            return new ForConnection(change, null, selects, call, backlog);
        }

        public static ForConnection reading(Request command, CommandContext call, ReadBacklog backlog) {
            return new ForConnection(NO_CHANGE, command.copy(), false, call, backlog);
        }

        @Override
        public long heapBytes() {
            return read == null ? super.heapBytes() : read.heapBytes();
        }

        @Override
        public boolean sharesConnectionWith(PendingRequest other) {
            return other instanceof ForConnection same && same.session.equals(session);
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
            if (!writes()) {
                backlog.noteReadEnded();
            }
        }

        /** Completes once the client has taken nearly all earlier replies, and fails if the connection has closed. */
        CompletableFuture<Void> turn() {
            return place.send(nothing -> {});
        }

        /** For a request whose connection has closed. */
        void drop() {
            release();
        }

        @Override
        public void read(ReadAccess access, CommandRunner commands) {
            isPostponed = backlog.postpones(writesBefore);
            if (!isPostponed) {
                reply = commands.read(access, requireNonNull(read), database, resp3);
                backlog.noteHeld(reply == null ? 0 : reply.chargedBytes());
            }
        }

        @Override
        void takeResult(BatchExecution execution) {
            reply = execution.reply();
            database = execution.database();
        }

        @Override
        public void forgetResult() {
            if (reply != null) {
                reply.discard();
                reply = null;
            }
        }

        @Override
        public void answer() {
            if (isPostponed) {
                backlog.postpone(this);
                return;
            }
            release();
            if (selects) {
                session.setDatabase(database);
            }
            if (reply != null) {
                String errorLine = reply.errorLine();
                if (errorLine != null) {
                    activity.errorReply(session, errorLine);
                }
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
            forgetResult();
            session.pipelineFailure().note(ErrorReplies.lineFor(cause));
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
        public final void forgetResult() {
            result = null;
            failure = null;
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
        void takeResult(BatchExecution execution) {
            try {
                result = execution.outcome();
            } catch (TapeKvException refused) {
                failure = refused;
            }
        }
    }

    /** A call of an atomic procedure, which travels as an {@code FCALL}. */
    public static final class ProcedureCall extends ForFuture<byte @Nullable []> {
        public ProcedureCall(String name, List<byte[]> arguments) {
            super(encode(name, arguments));
        }

        private static byte[] encode(String name, List<byte[]> arguments) {
            List<Slice> words = new ArrayList<>(List.of(Slice.of("fcall"), Slice.of(name), Slice.of("0")));
            arguments.forEach(argument -> words.add(Slice.of(argument)));
            return BatchCodec.encode(Request.ofSlices(words), 0, false);
        }

        @Override
        void takeResult(BatchExecution execution) {
            Slice reply = execution.replyBytes();
            int lineBytes = 0;
            while (reply.byteAt(lineBytes) != '\r') {
                lineBytes++;
            }
            String line = new String(reply.array(), reply.offset(), lineBytes, UTF_8);
            int start = reply.offset() + lineBytes + 2;
            try {
                if (line.startsWith("-")) {
                    failure = FailureKind.exceptionFor(line.substring(1));
                } else if (!line.equals("$-1")) {
                    result = Arrays.copyOfRange(reply.array(), start, start + Integer.parseInt(line.substring(1)));
                }
            } catch (OutOfMemoryError e) {
                failure = new OutcomeUnknownException("the procedure ran, but the heap had no room for its result", e);
            }
        }
    }

    public static final class Query<T> extends ForFuture<T> {
        private final Function<ReadAccess, T> query;

        public Query(Function<ReadAccess, T> query) {
            super(NO_CHANGE);
            this.query = query;
        }

        @Override
        public void read(ReadAccess access, CommandRunner commands) {
            try {
                result = query.apply(access);
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
    }
}
