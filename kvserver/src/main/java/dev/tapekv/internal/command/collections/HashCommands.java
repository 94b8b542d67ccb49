package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.command.strings.CounterCommands;
import dev.tapekv.internal.command.strings.LongDouble;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.members.HashValue;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.MemberValue;

/** Hashes. */
public final class HashCommands {
    private HashCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        Prefetching.Parts field = MemberCommands.firstMember(CommandContext::hash);
        rows.write("hset", -4, call -> call.reply().integer(putEach(call)), field);
        rows.write("hmset", -4, HashCommands::hmset, field);
        rows.write("hsetnx", 4, HashCommands::hsetnx, field);
        rows.write("hdel", -3, call -> MemberCommands.remove(call, call.hash()), field);
        rows.write("hincrby", 4, HashCommands::hincrby, field);
        rows.write("hincrbyfloat", 4, HashCommands::hincrbyfloat, field);
        rows.read("hget", 3, call -> MemberCommands.get(call, call.hash()), field);
        rows.read("hmget", -3, call -> MemberCommands.getEach(call, call.hash()));
        rows.read("hexists", 3, call -> MemberCommands.contains(call, call.hash()), field);
        rows.read("hlen", 2, call -> MemberCommands.size(call, call.hash()));
        rows.read("hstrlen", 3, HashCommands::hstrlen);
        rows.list("hgetall", 2, (call, window) -> list(call, window, true, true));
        rows.list("hkeys", 2, (call, window) -> list(call, window, true, false));
        rows.list("hvals", 2, (call, window) -> list(call, window, false, true));
        rows.read("hrandfield", -2, call -> MemberCommands.random(call, call.hash(), "withvalues"));
        rows.read("hscan", -3, call -> MemberCommands.scan(call, call.hash()));
    }

    private static HashValue open(CommandContext call) {
        call.hash().open(call.arg(1));
        return call.hash();
    }

    /** Returns how many fields are new. */
    private static int putEach(CommandContext call) {
        if (call.count() % 2 != 0) {
            throw CommandException.wrongArity(call.command().name());
        }
        HashValue hash = open(call);
        int added = 0;
        for (int i = 2; i < call.count(); i += 2) {
            added += hash.put(call.arg(i), call.arg(i + 1)) ? 1 : 0;
        }
        hash.save();
        return added;
    }

    private static void hmset(CommandContext call) {
        putEach(call);
        call.reply().ok();
    }

    private static void hsetnx(CommandContext call) {
        HashValue hash = open(call);
        call.reply().flag(hash.putIfAbsent(call.arg(2), call.arg(3)));
        hash.save();
    }

    private static void hincrby(CommandContext call) {
        long increment = call.request().integer(3);
        HashValue hash = open(call);
        call.reply().integer(hash.increment(call.arg(2), increment));
        hash.save();
    }

    private static void hincrbyfloat(CommandContext call) {
        LongDouble increment = CounterCommands.parseFloat(call, call.arg(3));
        if (increment.isInfinite()) {
            throw new CommandException("ERR value is NaN or Infinity");
        }
        HashValue hash = open(call);
        MemberValue old = hash.find(call.arg(2));
        Slice sum = CounterCommands.sumOf(old == null ? LongDouble.ZERO : floatIn(call, old), increment);
        hash.put(call.arg(2), sum);
        hash.save();
        call.reply().bulk(sum);
    }

    private static LongDouble floatIn(CommandContext call, MemberValue value) {
        if (value.valueLength() > Entry.MAX_INLINE_VALUE_BYTES) {
            throw notAFloat();
        }
        try {
            return CounterCommands.parseFloat(call, value.value());
        } catch (CommandException e) {
            throw notAFloat();
        }
    }

    private static CommandException notAFloat() {
        return new CommandException("ERR hash value is not a float");
    }

    private static void hstrlen(CommandContext call) {
        MemberValue value = open(call).find(call.arg(2));
        call.reply().integer(value == null ? 0 : value.valueLength());
    }

    private static void list(CommandContext call, Window window, boolean fields, boolean values) {
        HashValue hash = open(call);
        Reply reply = call.reply();
        RankRange part = window.within(hash.size());
        if (part.first() == 0 && fields && values) {
            reply.map(Counts.ofReply(hash.size()));
        } else if (part.first() == 0) {
            reply.array(Counts.ofReply(hash.size()));
        }
        for (MemberCursor cursor = hash.members(part, false); cursor.next(); ) {
            if (fields) {
                reply.bulk(cursor.member());
            }
            if (values) {
                cursor.value().writeValue(reply);
            }
        }
    }
}
