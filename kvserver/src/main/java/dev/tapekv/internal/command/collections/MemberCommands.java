package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.keys.Glob;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.members.HashValue;
import dev.tapekv.internal.types.members.MemberCollection;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.MemberScan;
import dev.tapekv.internal.types.members.MemberValue;
import dev.tapekv.internal.types.members.RandomMembers;
import dev.tapekv.internal.types.members.SetValue;
import dev.tapekv.internal.types.members.SortedSetValue;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The handlers and replies that hashes, sets and sorted sets have in common. The first argument is the key. */
final class MemberCommands {
    private static final int DEFAULT_SCAN_COUNT = 10;

    private MemberCommands() {}

    /** For a command whose first member follows its key. */
    static Prefetching.Parts firstMember(Function<CommandContext, MemberCollection> type) {
        return (prefetch, call, requests, from, to) -> {
            MemberCollection collection = type.apply(call);
            collection.open(call.arg(1));
            for (int i = from; i < to; i++) {
                collection.prefetch(requests[i].arg(2), prefetch);
            }
        };
    }

    static void size(CommandContext call, MemberCollection collection) {
        collection.open(call.arg(1));
        call.reply().integer(collection.size());
    }

    static void contains(CommandContext call, MemberCollection collection) {
        call.reply().flag(collection.open(call.arg(1)) && collection.contains(call.arg(2)));
    }

    static void remove(CommandContext call, MemberCollection collection) {
        collection.open(call.arg(1));
        for (int i = 2; i < call.count(); i++) {
            collection.remove(call.arg(i));
        }
        collection.save();
        call.reply().integer(collection.changes());
    }

    /** The value or score of the one member that is named. */
    static void get(CommandContext call, MemberCollection collection) {
        collection.open(call.arg(1));
        writeValue(call.reply(), collection, collection.find(call.arg(2)));
    }

    static void getEach(CommandContext call, MemberCollection collection) {
        collection.open(call.arg(1));
        call.reply().array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            writeValue(call.reply(), collection, collection.find(call.arg(i)));
        }
    }

    private static void writeValue(Reply reply, MemberCollection collection, @Nullable MemberValue value) {
        if (value == null) {
            reply.nil();
        } else if (collection instanceof SortedSetValue) {
            reply.number(value.score());
        } else {
            value.writeValue(reply);
        }
    }

    /** Starts an array of members. With their values, RESP3 has a pair for each, and RESP2 one flat array. */
    static void startMembers(Reply reply, long count, boolean withValues) {
        reply.array(Counts.ofReply(withValues && !reply.isResp3() ? 2 * count : count));
    }

    /** Follows {@link #startMembers}. */
    static void writeMember(Reply reply, MemberCollection collection, MemberCursor cursor, boolean withValue) {
        if (withValue && reply.isResp3()) {
            reply.array(2);
        }
        reply.bulk(cursor.member());
        if (withValue) {
            writeValue(reply, collection, cursor.value());
        }
    }

    /** @param valuesWord the option that asks for values too, if the type has any */
    static void random(CommandContext call, MemberCollection collection, @Nullable String valuesWord) {
        Request request = call.request();
        Reply reply = call.reply();
        if (request.count() == 2) {
            if (collection.open(call.arg(1))) {
                reply.bulk(RandomMembers.one(collection).member());
            } else {
                reply.nil();
            }
            return;
        }
        boolean withValues = request.count() > 3;
        if (withValues && valuesWord == null) {
            throw CommandException.syntax();
        }
        long count = request.integer(2);
        if (count == Long.MIN_VALUE) {
            throw new CommandException(
                    "ERR value is out of range, value must between " + -Long.MAX_VALUE + " and " + Long.MAX_VALUE);
        }
        if (withValues && valuesWord != null && (request.count() > 4 || !request.is(3, valuesWord))) {
            throw CommandException.syntax();
        }
        if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw new CommandException("ERR value is out of range");
        }
        collection.open(call.arg(1));
        startMembers(reply, RandomMembers.countFor(collection, count), withValues);
        RandomMembers.pick(collection, count, cursor -> writeMember(reply, collection, cursor, withValues));
    }

    static void scan(CommandContext call, MemberCollection collection) {
        Request request = call.request();
        long cursor = parseCursor(request);
        boolean found = collection.open(call.arg(1));
        long count = DEFAULT_SCAN_COUNT;
        Slice pattern = null;
        boolean withValues = !(collection instanceof SetValue);
        for (int i = 3; found && i < request.count(); i++) { // Valkey ignores the options for an absent key.
            boolean hasOperand = i + 1 < request.count();
            if (hasOperand && request.is(i, "count") && request.integer(i + 1) > 0) {
                count = request.integer(++i);
            } else if (hasOperand && request.is(i, "match")) {
                pattern = request.arg(++i);
            } else if (request.is(i, "novalues")) {
                withValues = withoutValues(collection instanceof HashValue, "NOVALUES", "HSCAN");
            } else if (request.is(i, "noscores")) {
                withValues = withoutValues(collection instanceof SortedSetValue, "NOSCORES", "ZSCAN");
            } else {
                throw CommandException.syntax();
            }
        }
        MemberScan.Page page = collection.scan(cursor, count);
        List<Slice> members = pattern == null ? page.members() : matching(call, page.members(), pattern);
        Reply reply = call.reply();
        reply.array(2);
        reply.bulk(Long.toString(page.cursor()));
        reply.array(withValues ? 2 * members.size() : members.size());
        for (Slice member : members) {
            reply.bulk(member);
            MemberValue value = withValues ? collection.find(member) : null;
            if (value != null && collection instanceof SortedSetValue) {
                reply.bulk(Doubles.format(value.score())); // A string in RESP3 too.
            } else if (withValues) {
                writeValue(reply, collection, value);
            }
        }
    }

    private static boolean withoutValues(boolean applies, String option, String command) {
        if (!applies) {
            throw new CommandException("ERR " + option + " option can only be used in " + command);
        }
        return false;
    }

    private static List<Slice> matching(CommandContext call, List<Slice> members, Slice pattern) {
        call.spendOnQuery(Glob.workBytesToCompile(pattern));
        Glob glob = new Glob(pattern);
        call.spendOnQuery((1 + pattern.length() / Long.SIZE)
                * members.stream().mapToLong(Slice::length).sum());
        return members.stream().filter(glob::matches).toList();
    }

    private static long parseCursor(Request request) {
        try {
            return Long.parseUnsignedLong(request.excerpt(2).stripLeading());
        } catch (NumberFormatException e) {
            throw new CommandException("ERR invalid cursor");
        }
    }
}
