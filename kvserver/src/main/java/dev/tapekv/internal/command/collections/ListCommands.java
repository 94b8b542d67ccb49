package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.types.list.ListValue.End.LEFT;
import static dev.tapekv.internal.types.list.ListValue.End.RIGHT;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Prefetching;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.collection.HeapCharge;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.list.ListValue.End;
import java.util.stream.LongStream;

/** Lists: pushing, reading, searching and editing. */
public final class ListCommands {
    /** In a builder that doubles, and then in an array. */
    private static final int INDEX_HEAP_BYTES = 3 * Long.BYTES;

    private ListCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        rows.write("lpush", -3, call -> push(call, LEFT, true), pushes(LEFT));
        rows.write("rpush", -3, call -> push(call, RIGHT, true), pushes(RIGHT));
        rows.write("lpushx", -3, call -> push(call, LEFT, false));
        rows.write("rpushx", -3, call -> push(call, RIGHT, false));
        rows.write("linsert", 5, ListCommands::insert);
        rows.write("lset", 4, ListCommands::set);
        rows.write("lrem", 4, ListCommands::remove);
        rows.write("ltrim", 4, ListCommands::trim);
        rows.read("llen", 2, call -> call.reply().integer(open(call).length()));
        rows.read("lindex", 3, ListCommands::index);
        rows.list("lrange", 4, ListCommands::range);
        rows.read("lpos", -3, ListCommands::position);
        ListPopCommands.addTo(rows);
    }

    private static ListValue open(CommandContext call) {
        call.list().open(call.arg(1));
        return call.list();
    }

    private static Prefetching.Parts pushes(End end) {
        return (prefetch, call, requests, from, to) -> open(call).prefetchPushes(end, to - from, prefetch);
    }

    private static void push(CommandContext call, End end, boolean creates) {
        ListValue list = call.list();
        if (list.open(call.arg(1)) || creates) {
            for (int i = 2; i < call.count(); i++) {
                list.push(end, call.arg(i));
            }
            list.save();
        }
        call.reply().integer(list.length());
    }

    private static void insert(CommandContext call) {
        boolean after = call.request().is(2, "after");
        if (!after && !call.request().is(2, "before")) {
            throw CommandException.syntax();
        }
        ListValue list = open(call);
        long pivot = list.indexOf(call.arg(3));
        if (pivot == ListValue.NOT_FOUND) {
            call.reply().integer(list.length() == 0 ? 0 : -1);
            return;
        }
        list.insert(after ? pivot + 1 : pivot, call.arg(4));
        list.save();
        call.reply().integer(list.length());
    }

    private static void set(CommandContext call) {
        ListValue list = call.list();
        if (!list.open(call.arg(1))) {
            throw new CommandException("ERR no such key");
        }
        long index = call.request().integer(2);
        if (!list.hasIndex(index)) {
            throw new CommandException("ERR index out of range");
        }
        list.set(index, call.arg(3));
        list.save();
        call.reply().ok();
    }

    private static void remove(CommandContext call) {
        long count = negatable(call.request(), 2);
        ListValue list = open(call);
        long removed = list.remove(call.arg(3), count < 0 ? RIGHT : LEFT, zeroForAll(Math.abs(count)));
        if (removed > 0) {
            list.save();
        }
        call.reply().integer(removed);
    }

    private static void trim(CommandContext call) {
        long start = call.request().integer(2);
        long stop = call.request().integer(3);
        ListValue list = open(call);
        RankRange kept = RankRange.ofIndexes(start, stop, list.length());
        if (kept.count() < list.length()) {
            list.trim(kept);
            list.save();
        }
        call.reply().ok();
    }

    private static void index(CommandContext call) {
        ListValue list = call.list();
        if (list.open(call.arg(1)) && list.hasIndex(call.request().integer(2))) {
            list.get(call.request().integer(2)).writeTo(call.reply());
        } else {
            call.reply().nil();
        }
    }

    private static void range(CommandContext call, Window window) {
        long start = call.request().integer(2);
        long stop = call.request().integer(3);
        ListValue list = open(call);
        RankRange all = RankRange.ofIndexes(start, stop, list.length());
        RankRange part = window.within(all.count());
        if (part.first() == 0) {
            call.reply().array(Counts.ofReply(all.count()));
        }
        list.range(all.limit(part), call.elementWriter());
    }

    private static void position(CommandContext call) {
        Request request = call.request();
        long rank = 1;
        long count = -1;
        long maxLength = 0;
        for (int i = 3; i < request.count(); i += 2) {
            if (i + 1 == request.count()) {
                throw CommandException.syntax();
            } else if (request.is(i, "rank")) {
                rank = negatable(request, i + 1);
                if (rank == 0) {
                    throw new CommandException("ERR RANK can't be zero: use 1 to start from the first match, 2 from the"
                            + " second ... or use negative to start from the end of the list");
                }
            } else if (request.is(i, "count")) {
                count = Counts.atLeast(request, i + 1, 0, "COUNT can't be negative");
            } else if (request.is(i, "maxlen")) {
                maxLength = Counts.atLeast(request, i + 1, 0, "MAXLEN can't be negative");
            } else {
                throw CommandException.syntax();
            }
        }
        try (HeapCharge heap = new HeapCharge(call.session().quota())) {
            LongStream.Builder found = LongStream.builder();
            long limit = count < 0 ? 1 : zeroForAll(count);
            open(call)
                    .search(
                            call.arg(2),
                            rank < 0 ? RIGHT : LEFT,
                            Math.abs(rank) - 1,
                            limit,
                            zeroForAll(maxLength),
                            index -> {
                                heap.add(INDEX_HEAP_BYTES);
                                found.add(index);
                            });
            writeIndexes(call.reply(), found.build().toArray(), count >= 0);
        }
    }

    private static void writeIndexes(Reply reply, long[] indexes, boolean asArray) {
        if (asArray) {
            reply.array(indexes.length);
        } else if (indexes.length == 0) {
            reply.nil();
        }
        for (long index : indexes) {
            reply.integer(index);
        }
    }

    private static long zeroForAll(long limit) {
        return limit == 0 ? Long.MAX_VALUE : limit;
    }

    private static long negatable(Request request, int index) {
        long number = request.integer(index);
        if (number == Long.MIN_VALUE) {
            throw new CommandException(
                    "ERR value is out of range, value must between " + -Long.MAX_VALUE + " and " + Long.MAX_VALUE);
        }
        return number;
    }
}
