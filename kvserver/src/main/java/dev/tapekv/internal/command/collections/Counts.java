package dev.tapekv.internal.command.collections;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;

/** Numbers of elements, in arguments and in replies. */
public final class Counts {
    private Counts() {}

    /** An argument that must be an integer of at least {@code min}. */
    public static long atLeast(Request request, int index, long min, String complaint) {
        long number;
        try {
            number = request.integer(index);
        } catch (CommandException notAnInteger) {
            number = Long.MIN_VALUE;
        }
        if (number < min) {
            throw new CommandException("ERR " + complaint);
        }
        return number;
    }

    static long ofKeys(Request request, int index) {
        return atLeast(request, index, 1, "numkeys should be greater than 0");
    }

    static long limit(Request request, int index) {
        return atLeast(request, index, 0, "LIMIT can't be negative");
    }

    /** The last argument of a pop, which follows its key; 1 if there is none. */
    static long toPop(Request request) {
        if (request.count() > 3) {
            throw CommandException.syntax();
        }
        return request.count() == 2 ? 1 : atLeast(request, 2, 0, "value is out of range, must be positive");
    }

    /** The length of an array. One that is past this could never fit in memory. */
    public static int ofReply(long elements) {
        if (elements < 0 || elements > Integer.MAX_VALUE / 2) {
            throw new LimitExceededException("the reply would have too many elements; ask for fewer at a time");
        }
        return (int) elements;
    }
}
