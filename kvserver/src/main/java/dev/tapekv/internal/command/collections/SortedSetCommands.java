package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.types.members.SortedSetValue.IF_ABSENT;
import static dev.tapekv.internal.types.members.SortedSetValue.IF_GREATER;
import static dev.tapekv.internal.types.members.SortedSetValue.IF_LESS;
import static dev.tapekv.internal.types.members.SortedSetValue.IF_PRESENT;
import static dev.tapekv.internal.types.members.SortedSetValue.INCREMENT;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.members.SortedSetValue;
import java.util.List;

/** The members of sorted sets. Ranges, pops and algebra have classes of their own. */
public final class SortedSetCommands {
    /** Beside the flags of {@link SortedSetValue#add}: changed scores count in the reply. */
    private static final int COUNT_CHANGED = 2 * INCREMENT;

    private static final List<String> OPTIONS = List.of("nx", "xx", "gt", "lt", "incr", "ch");
    private static final int[] FLAGS = {IF_ABSENT, IF_PRESENT, IF_GREATER, IF_LESS, INCREMENT, COUNT_CHANGED};

    private SortedSetCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        Prefetching.Parts member = MemberCommands.firstMember(CommandContext::sortedSet);
        rows.write("zadd", -4, call -> add(call, 0), SortedSetCommands::prefetchAdds);
        rows.write("zincrby", 4, call -> add(call, INCREMENT), SortedSetCommands::prefetchAdds);
        rows.write("zrem", -3, call -> MemberCommands.remove(call, call.sortedSet()), member);
        rows.read("zcard", 2, call -> MemberCommands.size(call, call.sortedSet()));
        rows.read("zscore", 3, call -> MemberCommands.get(call, call.sortedSet()), member);
        rows.read("zmscore", -3, call -> MemberCommands.getEach(call, call.sortedSet()));
        rows.read("zrank", -3, call -> rank(call, false));
        rows.read("zrevrank", -3, call -> rank(call, true));
        rows.read("zrandmember", -2, call -> MemberCommands.random(call, call.sortedSet(), "withscores"));
        rows.read("zscan", -3, call -> MemberCommands.scan(call, call.sortedSet()));
        SortedRangeCommands.addTo(rows);
        SortedPopCommands.addTo(rows);
    }

    private static void add(CommandContext call, int impliedFlags) {
        int flags = impliedFlags;
        int first = 2;
        for (int flag; first < call.count() && (flag = flagAt(call.request(), first)) != 0; first++) {
            flags |= flag;
        }
        checkAdd(flags, call.count() - first);
        for (int i = first; i < call.count(); i += 2) {
            Doubles.parse(call.arg(i)); // A bad score is reported before a wrong type.
        }
        SortedSetValue set = call.sortedSet();
        set.open(call.arg(1));
        long sizeBefore = set.size();
        double score = Double.NaN;
        for (int i = first; i < call.count(); i += 2) {
            score = set.add(call.arg(i + 1), Doubles.parse(call.arg(i)), flags);
        }
        set.save();
        if ((flags & INCREMENT) == 0) {
            call.reply().integer((flags & COUNT_CHANGED) != 0 ? set.changes() : set.size() - sizeBefore);
        } else if (Double.isNaN(score)) {
            call.reply().nil();
        } else {
            call.reply().number(score);
        }
    }

    /** Whatever the options, a request ends in a score and a member. */
    private static void prefetchAdds(PartPrefetch prefetch, CommandContext call, Request[] requests, int from, int to) {
        call.sortedSet().open(call.arg(1));
        for (int i = from; i < to; i++) {
            int last = requests[i].count() - 1;
            call.sortedSet()
                    .prefetchAdd(requests[i].arg(last), Doubles.parseOrNaN(requests[i].arg(last - 1)), prefetch);
        }
    }

    /** 0 if the argument is no option. */
    private static int flagAt(Request request, int index) {
        for (int i = 0; i < FLAGS.length; i++) {
            if (request.is(index, OPTIONS.get(i))) {
                return FLAGS[i];
            }
        }
        return 0;
    }

    private static void checkAdd(int flags, int operands) {
        if (operands == 0 || operands % 2 != 0) {
            throw CommandException.syntax();
        }
        if (Integer.bitCount(flags & (IF_ABSENT | IF_PRESENT)) > 1) {
            throw new CommandException("ERR XX and NX options at the same time are not compatible");
        }
        if (Integer.bitCount(flags & (IF_ABSENT | IF_GREATER | IF_LESS)) > 1) {
            throw new CommandException("ERR GT, LT, and/or NX options at the same time are not compatible");
        }
        if ((flags & INCREMENT) != 0 && operands > 2) {
            throw new CommandException("ERR INCR option supports a single increment-element pair");
        }
    }

    private static void rank(CommandContext call, boolean reverse) {
        if (call.count() > 4) {
            throw CommandException.wrongArity(call.command().name());
        }
        boolean withScore = call.count() == 4;
        if (withScore && !call.request().is(3, "withscore")) {
            throw CommandException.syntax();
        }
        SortedSetValue set = call.sortedSet();
        set.open(call.arg(1));
        double score = set.score(call.arg(2));
        Reply reply = call.reply();
        if (Double.isNaN(score) && withScore) {
            reply.nilArray();
        } else if (Double.isNaN(score)) {
            reply.nil();
        } else {
            long rank = set.rank(call.arg(2), score);
            if (withScore) {
                reply.array(2);
            }
            reply.integer(reverse ? set.size() - 1 - rank : rank);
            if (withScore) {
                reply.number(score);
            }
        }
    }
}
