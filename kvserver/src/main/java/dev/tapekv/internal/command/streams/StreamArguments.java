package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.stream.StreamId;
import java.util.List;
import java.util.stream.IntStream;

/** The forms that ids and numbers take in the commands of streams. */
final class StreamArguments {
    private StreamArguments() {}

    static StreamId id(Request request, int index) {
        return StreamId.parse(request.arg(index), 0);
    }

    /** All from an index on. */
    static List<StreamId> ids(Request request, int first) {
        return IntStream.range(first, request.count())
                .mapToObj(i -> id(request, i))
                .toList();
    }

    /** An id, {@code -} or {@code +}. */
    static StreamId bound(Request request, int index, long missingSequence) {
        if (request.is(index, "-")) {
            return StreamId.MIN;
        }
        return request.is(index, "+") ? StreamId.MAX : StreamId.parse(request.arg(index), missingSequence);
    }

    /** The first id of a range: a {@link #bound}, or an id that {@code (} excludes. */
    static StreamId start(Request request, int index) {
        if (!isExclusive(request.arg(index))) {
            return bound(request, index, 0);
        }
        StreamId excluded = StreamId.parse(afterFirstByte(request.arg(index)), 0);
        if (excluded.equals(StreamId.MAX)) {
            throw new CommandException("ERR invalid start ID for the interval");
        }
        return excluded.next();
    }

    /** Likewise the last. */
    static StreamId end(Request request, int index) {
        if (!isExclusive(request.arg(index))) {
            return bound(request, index, -1);
        }
        StreamId excluded = StreamId.parse(afterFirstByte(request.arg(index)), -1);
        if (excluded.equals(StreamId.MIN)) {
            throw new CommandException("ERR invalid end ID for the interval");
        }
        return excluded.previous();
    }

    static long integer(Request request, int index, String complaint) {
        try {
            return request.integer(index);
        } catch (CommandException notAnInteger) {
            throw new CommandException("ERR " + complaint);
        }
    }

    static long notNegative(Request request, int index, String complaint) {
        long number = request.integer(index);
        if (number < 0) {
            throw new CommandException("ERR " + complaint);
        }
        return number;
    }

    static CommandException malformedSubcommand(Request request, String command) {
        return new CommandException("ERR unknown subcommand or wrong number of arguments for '" + request.excerpt(1)
                + "'. Try " + command + " HELP.");
    }

    private static boolean isExclusive(Slice text) {
        return text.length() > 1 && text.byteAt(0) == '(';
    }

    private static Slice afterFirstByte(Slice text) {
        return new Slice().wrap(text.array(), text.offset() + 1, text.length() - 1);
    }
}
