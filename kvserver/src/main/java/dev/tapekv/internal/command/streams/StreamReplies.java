package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.collections.Counts;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.stream.StreamFields;
import dev.tapekv.internal.types.stream.StreamId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the ids and entries of the open stream. */
final class StreamReplies {
    private StreamReplies() {}

    static void id(CommandContext call, @Nullable StreamId id) {
        if (id == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(call.stream().textOf(id.millis(), id.sequence()));
        }
    }

    static void ids(CommandContext call, List<StreamId> ids) {
        call.reply().array(ids.size());
        ids.forEach(id -> id(call, id));
    }

    /** @param fields null for an entry that has been deleted */
    static void entry(CommandContext call, StreamId id, @Nullable StreamFields fields) {
        call.reply().array(2);
        id(call, id);
        if (fields == null) {
            call.reply().nilArray();
            return;
        }
        call.reply().array(fields.count());
        for (int i = 0; i < fields.count(); i++) {
            fields.next().writeTo(call.reply());
        }
    }

    static void entries(CommandContext call, List<StreamId> ids) {
        call.reply().array(ids.size());
        ids.forEach(id -> entry(call, id, call.stream().find(id)));
    }

    static void range(CommandContext call, StreamId first, StreamId last, boolean reverse, long limit, Window window) {
        int count = Counts.ofReply(Math.min(limit, call.stream().count(first, last)));
        RankRange part = window.within(count);
        if (part.first() == 0) {
            call.reply().array(count);
        }
        call.stream().range(first, last, reverse, part, (id, fields) -> entry(call, id, fields));
    }
}
