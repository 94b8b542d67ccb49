package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.compat.FeatureLevel.EFFECTS;

import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command.Access;
import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.ValueType;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Adds the rows of collections' commands to a table. Unless it is told otherwise, the first argument is the only key. */
public record Rows(CommandTable table) {
    static final Keys TWO = new Keys(1, 2, 1);

    public void read(String name, int arity, Handler handler) {
        read(name, arity, Keys.FIRST, handler);
    }

    public void read(String name, int arity, Keys keys, Handler handler) {
        table.add(EFFECTS, name, arity, Access.READ, keys, handler);
    }

    void read(String name, int arity, Handler handler, Prefetching.Parts parts) {
        read(name, arity, new Prefetching(handler, parts));
    }

    /** For a command whose reply may hold all of a collection. */
    public void list(String name, int arity, SlicedReply.Lister lister) {
        read(name, arity, call -> SlicedReply.run(call, lister));
    }

    /** Its writes and its reply share a group. */
    public void write(String name, int arity, Handler handler) {
        writeUngrouped(name, arity, Keys.FIRST, grouped(handler));
    }

    public void write(String name, int arity, Handler handler, Prefetching.Parts parts) {
        writeUngrouped(name, arity, Keys.FIRST, new Prefetching(grouped(handler), parts));
    }

    /** For a handler that has its own group, or whose last write alone counts and whose reply is an integer. */
    public void writeUngrouped(String name, int arity, Keys keys, Handler handler) {
        table.add(EFFECTS, name, arity, Access.WRITE, keys, handler);
    }

    /** For a command whose arguments are keys and then a timeout. */
    void blockingPop(String name, ValueType type, Handler attempt) {
        Keys keys = new Keys(1, -2, 1);
        blocking(name, -3, keys, type, keys, -1, attempt);
    }

    /** For a command that has a timeout before the arguments of a {@link MultiPop}. */
    void blockingMultiPop(String name, ValueType type, Handler attempt) {
        blocking(name, -5, counted(1, 2), type, counted(1, 2), 1, attempt);
    }

    /** @param timeoutIndex negative to count from the end */
    void blocking(String name, int arity, Keys keys, ValueType type, Keys awaited, int timeoutIndex, Handler attempt) {
        Function<Request, Wait> waits = request -> Wait.forElements(
                type,
                awaited.of(request),
                Wait.parseSeconds(request.arg(Math.floorMod(timeoutIndex, request.count()))));
        writeUngrouped(name, arity, keys, new Blocking(grouped(attempt), waits));
    }

    public static Handler grouped(Handler handler) {
        return call -> call.atomically(handler);
    }

    /** The keys that follow their number, which is at this index, and those from index 1 up to {@code fixedEnd}. */
    static Keys counted(int fixedEnd, int index) {
        return Keys.foundBy(request -> {
            long count = request.integer(index);
            if (count < 1 || count >= request.count() - index) {
                throw new CommandException("ERR Invalid arguments specified for command");
            }
            return IntStream.concat(IntStream.range(1, fixedEnd), IntStream.rangeClosed(index + 1, index + (int) count))
                    .mapToObj(request::arg)
                    .toList();
        });
    }
}
