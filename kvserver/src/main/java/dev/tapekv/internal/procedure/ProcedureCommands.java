package dev.tapekv.internal.procedure;

import dev.tapekv.LimitExceededException;
import dev.tapekv.OutcomeUnknownException;
import dev.tapekv.Procedure;
import dev.tapekv.ProcedureException;
import dev.tapekv.internal.api.Matches;
import dev.tapekv.internal.api.ScanCursor;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.session.DeferredReply;
import dev.tapekv.internal.compat.FeatureLevel;
import dev.tapekv.internal.memory.MemoryBudget;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.ErrorReplies;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Procedures over RESP. */
public final class ProcedureCommands {
    private static final int FIRST_ARGUMENT = 3;
    /** RESP wants an array's length first, so {@code FCALL} has to gather a scan's matches. */
    private static final long MAX_GATHERED_BYTES = 4 << 20;

    private static final int HEAP_BYTES_PER_ARRAY = 32;

    private final ProcedureRunner runner;
    private final Procedures procedures;

    private ProcedureCommands(ProcedureRunner runner) {
        this.runner = runner;
        this.procedures = runner.procedures();
    }

    public static void addTo(CommandTable table, ProcedureRunner runner) {
        ProcedureCommands commands = new ProcedureCommands(runner);
        Keys keys = Keys.foundBy(ProcedureCommands::keysOf);
        table.add("fcall", -3, Access.NONE, keys, commands::callAside);
        // As a write, an atomic call shares its pipeline's lock, can be part of a transaction, and is replicated.
        table.addVariant(
                new Command("fcall", -3, Access.WRITE, keys, commands::callAtomic, Set.of()),
                request -> request.count() > 1 && commands.procedures.isAtomic(nameOf(request)));
        table.add("tape.match", -3, Access.NONE, Keys.NONE, commands::match);
        table.add(FeatureLevel.EFFECTS, "tape.matchfrom", -3, Access.NONE, Keys.NONE, commands::matchFrom);
        table.add("tape.kind", 2, Access.NONE, Keys.NONE, commands::kind);
    }

    private void callAtomic(CommandContext call) {
        checkedKeyCount(call.request());
        String name = nameOf(call.request());
        try {
            Procedure.Atomic procedure = (Procedure.Atomic) procedures.get(name);
            // In a group, so that a result for which there is no room takes the writes back with it.
            call.atomically(group ->
                    writeResult(group.reply(), AtomicRun.run(name, procedure, group.writer(), argumentsOf(group))));
        } catch (ProcedureException e) {
            throw new CommandException(ErrorReplies.lineFor(e)); // Its own error, which leaves a transaction standing.
        }
    }

    private void callAside(CommandContext call) {
        call.session().pipelineFailure().check();
        checkedKeyCount(call.request());
        String name = nameOf(call.request());
        if (procedures.get(name) instanceof Procedure.Scanning) {
            List<byte[]> arguments = argumentsOf(call);
            park(
                    call,
                    MAX_GATHERED_BYTES,
                    () -> gather(name, ScanCursor.START, arguments, new ArrayList<>(), 0),
                    ProcedureCommands::writeAll);
        } else {
            this.<byte @Nullable []>park(
                    call, 0, () -> runner.call(name, argumentsOf(call)), ProcedureCommands::writeCommittedResult);
        }
    }

    private CompletableFuture<List<byte[]>> gather(
            String name, ScanCursor cursor, List<byte[]> arguments, List<byte[]> gathered, long gatheredBytes) {
        return runner.matchSlice(name, cursor, arguments).thenCompose(slice -> {
            gathered.addAll(slice.values());
            long bytes = gatheredBytes
                    + slice.values().stream()
                            .mapToLong(match -> HEAP_BYTES_PER_ARRAY + match.length)
                            .sum();
            if (bytes > MAX_GATHERED_BYTES) {
                throw new LimitExceededException(
                        "FCALL gathers at most 4 MiB of matches; stream them with TAPE.MATCH " + name + " 0");
            }
            ScanCursor next = slice.next();
            return next == null
                    ? CompletableFuture.completedFuture(gathered)
                    : gather(name, next, arguments, gathered, bytes);
        });
    }

    private void match(CommandContext call) {
        match(
                call,
                request -> ScanCursor.unorderedAt(request.integer(2)),
                (reply, next) -> reply.integer(next == null ? 0 : next.unordered()));
    }

    private void matchFrom(CommandContext call) {
        match(
                call,
                request -> ScanCursor.at(request.arg(2).toBytes()),
                (reply, next) -> writeResult(reply, next == null ? null : next.fromKey()));
    }

    private void match(
            CommandContext call,
            Function<Request, ScanCursor> cursorReader,
            BiConsumer<Reply, @Nullable ScanCursor> cursorWriter) {
        String name = nameOf(call.request());
        ProcedureRunner.asScanning(name, procedures.get(name));
        ScanCursor cursor = cursorReader.apply(call.request());
        park(call, 0, () -> runner.matchSlice(name, cursor, argumentsOf(call)), (Reply reply, Matches slice) -> {
            reply.array(2);
            cursorWriter.accept(reply, slice.next());
            writeAll(reply, slice.values());
        });
    }

    private void kind(CommandContext call) {
        Procedure procedure = procedures.get(nameOf(call.request()));
        if (procedure instanceof Procedure.Atomic) {
            call.reply().simple("atomic");
        } else {
            call.reply().simple(procedure instanceof Procedure.Scanning ? "scanning" : "blocking");
        }
    }

    /** The arguments outlive the request, and may outlive the connection, so they are charged to the server. */
    private <T extends @Nullable Object> void park(
            CommandContext call, long extraBytes, Supplier<CompletableFuture<T>> start, BiConsumer<Reply, T> writer) {
        DeferredReply parked = call.park();
        MemoryBudget budget = call.server().budget();
        long bytes = extraBytes
                + IntStream.range(0, call.count())
                        .mapToLong(i -> HEAP_BYTES_PER_ARRAY + call.request().length(i))
                        .sum();
        if (!budget.tryReserve(bytes)) {
            throw budget.exceeded();
        }
        CompletableFuture<T> work;
        try {
            work = start.get();
        } catch (RuntimeException | OutOfMemoryError e) {
            work = CompletableFuture.failedFuture(e);
        }
        var unused = work.whenComplete((result, failure) -> {
            budget.release(bytes);
            if (failure == null) {
                parked.finish(reply -> writer.accept(reply, result));
            } else {
                parked.fail(failure);
            }
        });
    }

    /** To a procedure they are simply its first arguments, and it may touch other keys too. */
    private static List<Slice> keysOf(Request request) {
        return IntStream.range(0, checkedKeyCount(request))
                .mapToObj(i -> request.arg(FIRST_ARGUMENT + i))
                .toList();
    }

    private static int checkedKeyCount(Request request) {
        long keys = request.integer(2);
        if (keys < 0) {
            throw new CommandException("ERR Number of keys can't be negative");
        }
        if (keys > request.count() - FIRST_ARGUMENT) {
            throw new CommandException("ERR Number of keys can't be greater than number of args");
        }
        return (int) keys;
    }

    private static String nameOf(Request request) {
        return request.length(1) > Procedures.MAX_NAME_LENGTH
                ? ""
                : request.arg(1).toString();
    }

    private static List<byte[]> argumentsOf(CommandContext call) {
        return IntStream.range(FIRST_ARGUMENT, call.count())
                .mapToObj(i -> call.arg(i).toBytes())
                .toList();
    }

    private static void writeResult(Reply reply, byte @Nullable [] result) {
        if (result == null) {
            reply.nil();
        } else {
            reply.bulk(result);
        }
    }

    /** A {@code LIMIT} would say that nothing was changed. */
    private static void writeCommittedResult(Reply reply, byte @Nullable [] result) {
        try {
            writeResult(reply, result);
        } catch (LimitExceededException | OutOfMemoryError e) {
            throw new OutcomeUnknownException("the procedure ran, but the memory budget had no room for its result", e);
        }
    }

    private static void writeAll(Reply reply, List<byte[]> matches) {
        reply.array(matches.size());
        matches.forEach(reply::bulk);
    }
}
