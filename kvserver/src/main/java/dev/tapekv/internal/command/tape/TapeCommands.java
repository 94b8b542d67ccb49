package dev.tapekv.internal.command.tape;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.compat.FeatureLevel.EFFECTS;

import dev.tapekv.internal.BusyException;
import dev.tapekv.internal.batch.BatchEncoding;
import dev.tapekv.internal.batch.BatchOutcome;
import dev.tapekv.internal.batch.ByteReader;
import dev.tapekv.internal.batch.ByteWriter;
import dev.tapekv.internal.batch.Operation;
import dev.tapekv.internal.batch.ScanPage;
import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.operation.OperationExecutor;
import dev.tapekv.internal.operation.RangeExecutor;
import dev.tapekv.internal.operation.UnorderedPager;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.range.RangeBatch;
import dev.tapekv.internal.range.RangeEncoding;
import dev.tapekv.internal.range.Row;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.ColdRecordException;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What the Java client needs beyond Redis's commands: versions, conditions, media types and ranges. Arguments and replies are in
 * the form of {@link BatchEncoding} and {@link RangeEncoding}; a batch may be cut into several arguments at any byte.
 */
public final class TapeCommands {
    private TapeCommands() {}

    public static void addTo(CommandTable table) {
        Keys ofBatch = Keys.foundBy(request -> keysOf(decode(request, BatchEncoding::readOperations)));
        // A range's bounds are no keys, so these name only those of their operations.
        Keys ofRangeBatch = Keys.foundBy(
                request -> keysOf(decode(request, RangeEncoding::readBatch).operations()));
        // In a group, so that a reply for which there is no room takes the writes back with it.
        table.add("tape.apply", -2, WRITE, ofBatch, call -> call.atomically(TapeCommands::apply));
        table.add(
                EFFECTS,
                "tape.commit",
                -2,
                WRITE,
                ofRangeBatch,
                unlessSorting(call -> call.atomically(TapeCommands::applyRanges)));
        table.add(
                EFFECTS, "tape.poll", -2, WRITE, Keys.NONE, unlessSorting(call -> call.atomically(TapeCommands::poll)));
        table.add("tape.read", -2, READ, ofBatch, TapeCommands::apply);
        table.add(EFFECTS, "tape.ranges", -2, READ, ofRangeBatch, unlessSorting(TapeCommands::applyRanges));
        table.add("tape.scan", 4, READ, Keys.NONE, TapeCommands::scan);
    }

    /** A client's threads share one connection and one timeout, so it does its own waiting for the tree of keys. */
    private static Command.Handler unlessSorting(Command.Handler handler) {
        return call -> {
            try {
                handler.run(call);
            } catch (DataNotReadyException e) {
                throw call.isInTransaction() || e instanceof ColdRecordException
                        ? e
                        : new BusyException(RangeEncoding.SORTING);
            }
        };
    }

    private static void apply(CommandContext call) {
        List<Operation> operations = decode(call.request(), BatchEncoding::readOperations);
        requireAllowed(call, operations, "TAPE.APPLY");
        BatchOutcome result = OperationExecutor.apply(call.keys(), operations);
        call.reply().bulk(BatchEncoding.writeResult(new ByteWriter(), result).toBytes());
    }

    private static void applyRanges(CommandContext call) {
        RangeBatch batch = decode(call.request(), RangeEncoding::readBatch);
        requireAllowed(call, batch.operations(), "TAPE.COMMIT");
        RangeBatch.Result result = RangeExecutor.apply(call.keys(), batch);
        call.reply().bulk(RangeEncoding.writeResult(new ByteWriter(), result).toBytes());
    }

    private static void poll(CommandContext call) {
        Row row = RangeExecutor.poll(call.keys(), decode(call.request(), RangeEncoding::readRange));
        if (row == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(RangeEncoding.writeRow(new ByteWriter(), row).toBytes());
        }
    }

    /** {@code TAPE.SCAN cursor prefix KEYS|VALUES} */
    private static void scan(CommandContext call) {
        Request request = call.request();
        boolean withValues = request.is(3, "values");
        if (!withValues && !request.is(3, "keys")) {
            throw CommandException.syntax();
        }
        ScanPage page = UnorderedPager.page(call.reader(), request.integer(1), call.arg(2), withValues);
        call.reply().bulk(BatchEncoding.writePage(new ByteWriter(), page).toBytes());
    }

    private static void requireAllowed(CommandContext call, List<Operation> operations, String writingCommand) {
        if (call.command().access() == READ && Operations.anyWrites(operations)) {
            throw new CommandException(
                    "ERR " + call.command().upperCaseName() + " takes no writes; use " + writingCommand);
        }
    }

    private static List<Slice> keysOf(List<Operation> operations) {
        return operations.stream().map(operation -> Slice.of(operation.key())).toList();
    }

    private static <T> T decode(Request request, Function<ByteReader, T> reader) {
        Slice encoded = request.count() == 2 ? request.arg(1) : joinedArguments(request);
        try {
            ByteReader in = new ByteReader(encoded.array(), encoded.offset(), encoded.length());
            T decoded = reader.apply(in);
            in.expectEnd();
            return decoded;
        } catch (IllegalArgumentException e) {
            throw new CommandException("ERR " + e.getMessage());
        }
    }

    private static Slice joinedArguments(Request request) {
        ByteBuffer joined = ByteBuffer.allocate(
                IntStream.range(1, request.count()).map(request::length).sum());
        for (int i = 1; i < request.count(); i++) {
            Slice part = request.arg(i);
            joined.put(part.array(), part.offset(), part.length());
        }
        return Slice.of(joined.array());
    }
}
