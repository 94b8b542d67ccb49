package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.MemberCursor;
import dev.tapekv.internal.types.RankRange;
import dev.tapekv.internal.types.SortedSetValue;
import java.util.function.Function;

/** Taking the lowest or highest members of sorted sets. */
final class SortedPopCommands {
    private static final Keys BEFORE_TIMEOUT = new Keys(1, -2, 1);

    private SortedPopCommands() {}

    static void addTo(Rows rows) {
        rows.write("zpopmin", -2, call -> pop(call, false));
        rows.write("zpopmax", -2, call -> pop(call, true));
        rows.writeUngrouped("zmpop", -4, Rows.counted(1, 1), Rows.grouped(call -> popFromAny(call, 1)));
        addBlocking(rows, "bzpopmin", -3, BEFORE_TIMEOUT, -1, call -> popOne(call, false));
        addBlocking(rows, "bzpopmax", -3, BEFORE_TIMEOUT, -1, call -> popOne(call, true));
        addBlocking(rows, "bzmpop", -5, Rows.counted(1, 2), 1, call -> popFromAny(call, 2));
    }

    /** @param timeoutIndex negative to count from the end */
    private static void addBlocking(Rows rows, String name, int arity, Keys keys, int timeoutIndex, Handler attempt) {
        Function<Request, Wait> waits = request -> Wait.forElements(
                ValueType.SORTED_SET,
                keys.of(request),
                Wait.parseSeconds(request.arg(Math.floorMod(timeoutIndex, request.count()))));
        rows.writeUngrouped(name, arity, keys, new Blocking(Rows.grouped(attempt), waits));
    }

    private static void popOne(CommandContext call, boolean highest) {
        Wait.parseSeconds(call.arg(call.count() - 1));
        if (startReply(call, 1, call.count() - 1, 3)) {
            take(call, 1, highest, false);
        }
    }

    private static void pop(CommandContext call, boolean highest) {
        long wanted = Counts.toPop(call.request());
        call.sortedSet().open(call.arg(1));
        long count = Math.min(wanted, call.sortedSet().size());
        boolean inPairs = call.count() == 3 && call.reply().isResp3();
        call.reply().array(Counts.ofReply(inPairs ? count : 2 * count));
        take(call, count, highest, inPairs);
    }

    /** @param index where the number of keys is: 1, or 2 after a timeout */
    private static void popFromAny(CommandContext call, int index) {
        Request request = call.request();
        long keyCount = Counts.ofKeys(request, index);
        if (keyCount >= request.count() - index - 1) {
            throw CommandException.syntax();
        }
        int end = index + 1 + (int) keyCount;
        boolean highest = request.is(end, "max");
        if (!highest && !request.is(end, "min")) {
            throw CommandException.syntax();
        }
        long wanted = 1;
        for (int i = end + 1; i < request.count(); i += 2) {
            if (i > end + 1 || i + 1 == request.count() || !request.is(i, "count")) {
                throw CommandException.syntax();
            }
            wanted = Counts.atLeast(request, i + 1, 1, "count should be greater than 0");
        }
        if (index > 1) {
            Wait.parseSeconds(call.arg(1));
        }
        if (startReply(call, index + 1, end, 2)) {
            long count = Math.min(wanted, call.sortedSet().size());
            call.reply().array(Counts.ofReply(count));
            take(call, count, highest, true);
        }
    }

    /** Opens the first of some keys that is present, and starts an array with its name. If none is, it replies nil. */
    private static boolean startReply(CommandContext call, int firstKey, int end, int length) {
        for (int i = firstKey; i < end; i++) {
            if (call.sortedSet().open(call.arg(i))) {
                call.reply().array(length);
                call.reply().bulk(call.arg(i));
                return true;
            }
        }
        call.reply().nilArray();
        return false;
    }

    private static void take(CommandContext call, long count, boolean highest, boolean inPairs) {
        SortedSetValue set = call.sortedSet();
        Reply reply = call.reply();
        RankRange ranks = new RankRange(0, count);
        for (MemberCursor cursor = set.members(ranks, highest); cursor.next(); ) {
            if (inPairs) {
                reply.array(2);
            }
            reply.bulk(cursor.member());
            reply.number(cursor.value().score());
        }
        set.remove(highest ? ranks.mirrored(set.size()) : ranks);
        set.save();
    }
}
