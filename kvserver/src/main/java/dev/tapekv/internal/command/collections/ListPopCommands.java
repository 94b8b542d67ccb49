package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.store.format.ValueType.LIST;
import static dev.tapekv.internal.types.list.ListValue.End.LEFT;
import static dev.tapekv.internal.types.list.ListValue.End.RIGHT;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.list.ListValue.End;

/** Taking elements from the ends of lists, at once or as soon as there are any. */
final class ListPopCommands {
    private ListPopCommands() {}

    static void addTo(Rows rows) {
        rows.write("lpop", -2, call -> pop(call, LEFT), pops(LEFT));
        rows.write("rpop", -2, call -> pop(call, RIGHT), pops(RIGHT));
        rows.writeUngrouped("lmpop", -4, Rows.counted(1, 1), Rows.grouped(call -> popFromAny(call, 1)));
        rows.writeUngrouped("lmove", 5, Rows.TWO, Rows.grouped(call -> move(call, end(call, 3), end(call, 4), false)));
        rows.writeUngrouped("rpoplpush", 3, Rows.TWO, Rows.grouped(call -> move(call, RIGHT, LEFT, false)));
        rows.blockingPop("blpop", LIST, call -> popOne(call, LEFT));
        rows.blockingPop("brpop", LIST, call -> popOne(call, RIGHT));
        rows.blockingMultiPop("blmpop", LIST, call -> popFromAny(call, 2));
        rows.blocking(
                "blmove", 6, Rows.TWO, LIST, Keys.FIRST, -1, call -> move(call, end(call, 3), end(call, 4), true));
        rows.blocking("brpoplpush", 4, Rows.TWO, LIST, Keys.FIRST, -1, call -> move(call, RIGHT, LEFT, true));
    }

    private static Prefetching.Parts pops(End end) {
        return (prefetch, call, requests, from, to) -> {
            call.list().open(call.arg(1));
            call.list().prefetchPops(end, to - from, prefetch);
        };
    }

    private static void pop(CommandContext call, End end) {
        if (call.count() > 3) {
            throw CommandException.wrongArity(call.command().name());
        }
        boolean hasCount = call.count() == 3;
        long count = Counts.toPop(call.request());
        boolean found = call.list().open(call.arg(1));
        if (found && hasCount) {
            takeArray(call, end, count);
        } else if (found) {
            take(call, end, 1);
        } else if (hasCount) {
            call.reply().nilArray();
        } else {
            call.reply().nil();
        }
    }

    private static void popOne(CommandContext call, End end) {
        Wait.parseSeconds(call.arg(call.count() - 1));
        if (openFirst(call, 1, call.count() - 1)) {
            take(call, end, 1);
        }
    }

    private static void popFromAny(CommandContext call, int index) {
        MultiPop pop = MultiPop.parse(call.request(), index, "left", "right");
        if (openFirst(call, pop.firstKey(), pop.endOfKeys())) {
            takeArray(call, pop.fromHighEnd() ? RIGHT : LEFT, pop.count());
        }
    }

    /** Opens the first of the lists that has elements, and starts the reply with its key. Without one, replies with a nil. */
    private static boolean openFirst(CommandContext call, int from, int to) {
        for (int i = from; i < to; i++) {
            if (call.list().open(call.arg(i))) {
                call.reply().array(2);
                call.reply().bulk(call.arg(i));
                return true;
            }
        }
        call.reply().nilArray();
        return false;
    }

    private static void takeArray(CommandContext call, End end, long limit) {
        long count = Math.min(limit, call.list().length());
        call.reply().array(Counts.ofReply(count));
        if (count > 0) {
            take(call, end, count);
        }
    }

    private static void take(CommandContext call, End end, long count) {
        call.list().pop(end, count, call.elementWriter());
        call.list().save();
    }

    private static void move(CommandContext call, End from, End to, boolean hasTimeout) {
        if (hasTimeout) {
            Wait.parseSeconds(call.arg(call.count() - 1));
        }
        ListValue list = call.list();
        if (!list.open(call.arg(1))) {
            call.reply().nil();
            return;
        }
        Slice element = new Slice();
        list.pop(from, 1, popped -> element.wrap(popped.toBytes()));
        if (!call.arg(1).sameKey(call.arg(2))) {
            list.save();
            list.open(call.arg(2));
        }
        list.push(to, element);
        list.save();
        call.reply().bulk(element);
    }

    private static End end(CommandContext call, int index) {
        if (!call.request().is(index, "left") && !call.request().is(index, "right")) {
            throw CommandException.syntax();
        }
        return call.request().is(index, "left") ? LEFT : RIGHT;
    }
}
