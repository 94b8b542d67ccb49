package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.SetValue;

/** Sets, one at a time. {@link AlgebraCommands} combines them. */
public final class SetCommands {
    private SetCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        Prefetching.Parts member = MemberCommands.firstMember(CommandContext::set);
        rows.write("sadd", -3, SetCommands::sadd, member);
        rows.write("srem", -3, call -> MemberCommands.remove(call, call.set()), member);
        rows.write("spop", -2, SetCommands::spop);
        rows.writeUngrouped("smove", 4, Rows.TWO, Rows.grouped(SetCommands::smove));
        rows.read("scard", 2, call -> MemberCommands.size(call, call.set()));
        rows.read("sismember", 3, call -> MemberCommands.contains(call, call.set()), member);
        rows.read("smismember", -3, SetCommands::smismember);
        rows.list("smembers", 2, SetCommands::smembers);
        rows.read("srandmember", -2, call -> MemberCommands.random(call, call.set(), null));
        rows.read("sscan", -3, call -> MemberCommands.scan(call, call.set()));
    }

    private static SetValue open(CommandContext call) {
        call.set().open(call.arg(1));
        return call.set();
    }

    private static void sadd(CommandContext call) {
        SetValue set = open(call);
        for (int i = 2; i < call.count(); i++) {
            set.add(call.arg(i));
        }
        set.save();
        call.reply().integer(set.changes());
    }

    private static void spop(CommandContext call) {
        long count = Counts.toPop(call.request());
        SetValue set = open(call);
        if (call.count() == 3) {
            call.reply().set(Counts.ofReply(Math.min(count, set.size())));
        } else if (set.size() == 0) {
            call.reply().nil();
        }
        set.pop(count, call.reply()::bulk);
        set.save();
    }

    private static void smove(CommandContext call) {
        call.reply().flag(call.set().move(call.arg(1), call.arg(2), call.arg(3)));
    }

    private static void smismember(CommandContext call) {
        SetValue set = open(call);
        call.reply().array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            call.reply().flag(set.contains(call.arg(i)));
        }
    }

    private static void smembers(CommandContext call, Window window) {
        SetValue set = open(call);
        RankRange part = window.within(set.size());
        if (part.first() == 0) {
            call.reply().set(Counts.ofReply(set.size()));
        }
        for (MemberCursor cursor = set.members(part, false); cursor.next(); ) {
            call.reply().bulk(cursor.member());
        }
    }
}
