package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.store.format.ValueType.SORTED_SET;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.SortedSetValue;

/** Taking the lowest or highest members of sorted sets. */
final class SortedPopCommands {
    private SortedPopCommands() {}

    static void addTo(Rows rows) {
        rows.write("zpopmin", -2, call -> pop(call, false));
        rows.write("zpopmax", -2, call -> pop(call, true));
        rows.writeUngrouped("zmpop", -4, Rows.counted(1, 1), Rows.grouped(call -> popFromAny(call, 1)));
        rows.blockingPop("bzpopmin", SORTED_SET, call -> popOne(call, false));
        rows.blockingPop("bzpopmax", SORTED_SET, call -> popOne(call, true));
        rows.blockingMultiPop("bzmpop", SORTED_SET, call -> popFromAny(call, 2));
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
        MultiPop pop = MultiPop.parse(call.request(), index, "min", "max");
        if (startReply(call, pop.firstKey(), pop.endOfKeys(), 2)) {
            long count = Math.min(pop.count(), call.sortedSet().size());
            call.reply().array(Counts.ofReply(count));
            take(call, count, pop.fromHighEnd(), true);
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
