package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.collections.Rows;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;

/** Streams: adding, listing and removing entries. */
public final class StreamCommands {
    private StreamCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        rows.write("xadd", -5, StreamCommands::add, StreamCommands::prefetchAdds);
        rows.write("xdel", -3, StreamCommands::delete);
        rows.write("xtrim", -4, StreamCommands::trim);
        rows.write("xsetid", -3, StreamCommands::setId);
        rows.read("xlen", 2, StreamCommands::length);
        rows.list("xrange", -4, (call, window) -> range(call, window, false));
        rows.list("xrevrange", -4, (call, window) -> range(call, window, true));
        StreamReadCommands.addTo(rows);
        GroupCommands.addTo(rows);
        PendingCommands.addTo(rows);
        StreamInfoCommands.addTo(rows);
    }

    private static void add(CommandContext call) {
        Request request = call.request();
        TrimOptions options = TrimOptions.ofAdd(request);
        int first = options.end + 1;
        boolean hasId = options.end < request.count() && !request.is(options.end, "*");
        boolean hasSequence = hasId && !endsInAnySequence(request.arg(options.end));
        StreamId id = hasId ? parseNewId(request.arg(options.end), hasSequence) : StreamId.MIN;
        options.check(false);
        if (request.count() - first < 2 || (request.count() - first) % 2 != 0) {
            throw CommandException.wrongArity("xadd");
        }
        if (hasSequence && id.equals(StreamId.MIN)) {
            throw new CommandException("ERR The ID specified in XADD must be greater than 0-0");
        }
        StreamValue stream = call.stream();
        if (!stream.open(call.arg(1))) {
            if (!options.createsStream) {
                call.reply().nil();
                return;
            }
            stream.create();
        }
        if (hasSequence) {
            call.reply().bulk(stream.add(id.millis(), id.sequence(), request, first));
        } else {
            call.reply().bulk(hasId ? stream.addAt(id.millis(), request, first) : stream.addNow(request, first));
        }
        options.applyTo(stream);
        stream.save();
    }

    private static void prefetchAdds(PartPrefetch prefetch, CommandContext call, Request[] requests, int from, int to) {
        if (call.stream().open(call.arg(1))) {
            call.stream().prefetchAdds(to - from, prefetch);
        }
    }

    private static boolean endsInAnySequence(Slice id) {
        int start = id.length() - 2;
        return start > 0 && id.byteAt(start) == '-' && id.byteAt(start + 1) == '*';
    }

    private static StreamId parseNewId(Slice text, boolean hasSequence) {
        if (hasSequence) {
            return StreamId.parse(text, 0);
        }
        byte[] withZero = text.toBytes();
        withZero[withZero.length - 1] = '0';
        return StreamId.parse(Slice.of(withZero), 0);
    }

    private static void delete(CommandContext call) {
        StreamValue stream = call.stream();
        int deleted = 0;
        if (stream.open(call.arg(1))) {
            for (StreamId id : StreamArguments.ids(call.request(), 2)) {
                deleted += stream.delete(id) ? 1 : 0;
            }
        }
        if (deleted > 0) {
            stream.save();
        }
        call.reply().integer(deleted);
    }

    private static void trim(CommandContext call) {
        TrimOptions options = TrimOptions.ofTrim(call.request());
        long removed = call.stream().open(call.arg(1)) ? options.applyTo(call.stream()) : 0;
        if (removed > 0) {
            call.stream().save();
        }
        call.reply().integer(removed);
    }

    private static void setId(CommandContext call) {
        Request request = call.request();
        StreamId last = StreamArguments.id(request, 2);
        long added = -1;
        StreamId maxDeleted = StreamId.MIN;
        for (int i = 3; i < request.count(); i += 2) {
            if (i + 1 < request.count() && request.is(i, "entriesadded")) {
                added = StreamArguments.notNegative(request, i + 1, "entries_added must be positive");
            } else if (i + 1 < request.count() && request.is(i, "maxdeletedid")) {
                maxDeleted = StreamArguments.id(request, i + 1);
                if (maxDeleted.isAfter(last)) {
                    throw new CommandException(
                            "ERR The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
                }
            } else {
                throw CommandException.syntax();
            }
        }
        if (!call.stream().open(call.arg(1))) {
            throw new CommandException("ERR no such key");
        }
        call.stream().setHistory(last, added, maxDeleted);
        call.stream().save();
        call.reply().ok();
    }

    private static void length(CommandContext call) {
        call.stream().open(call.arg(1));
        call.reply().integer(call.stream().length());
    }

    private static void range(CommandContext call, Window window, boolean reverse) {
        Request request = call.request();
        StreamId first = StreamArguments.start(request, reverse ? 3 : 2);
        StreamId last = StreamArguments.end(request, reverse ? 2 : 3);
        long limit = Long.MAX_VALUE;
        for (int i = 4; i < request.count(); i += 2) {
            if (i + 1 == request.count() || !request.is(i, "count")) {
                throw CommandException.syntax();
            }
            limit = request.integer(i + 1);
        }
        if (!call.stream().open(call.arg(1))) {
            call.reply().array(0);
        } else if (limit <= 0) {
            call.reply().nilArray();
        } else {
            StreamReplies.range(call, first, last, reverse, limit, window);
        }
    }
}
