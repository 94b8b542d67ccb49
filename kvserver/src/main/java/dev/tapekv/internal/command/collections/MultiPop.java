package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;

/**
 * The arguments of {@code LMPOP}, {@code ZMPOP} and their blocking forms.
 *
 * @param firstKey an index, like {@code endOfKeys}
 * @param fromHighEnd whether it takes from the right of a list, or the highest of a sorted set
 */
record MultiPop(int firstKey, int endOfKeys, boolean fromHighEnd, long count) {
    /** @param index where the number of keys is: 1, or 2 after a timeout */
    static MultiPop parse(Request request, int index, String lowEnd, String highEnd) {
        long keyCount = Counts.ofKeys(request, index);
        if (keyCount >= request.count() - index - 1) {
            throw CommandException.syntax();
        }
        int end = index + 1 + (int) keyCount;
        if (!request.is(end, lowEnd) && !request.is(end, highEnd)) {
            throw CommandException.syntax();
        }
        long count = 1;
        for (int i = end + 1; i < request.count(); i += 2) {
            if (i > end + 1 || i + 1 == request.count() || !request.is(i, "count")) {
                throw CommandException.syntax();
            }
            count = Counts.atLeast(request, i + 1, 1, "count should be greater than 0");
        }
        if (index > 1) {
            Wait.parseSeconds(request.arg(1));
        }
        return new MultiPop(index + 1, end, request.is(end, highEnd), count);
    }
}
