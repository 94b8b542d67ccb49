package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.Blocking;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.collections.Rows;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.types.stream.Deliveries;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Following streams, alone or in a consumer group. */
final class StreamReadCommands {
    private StreamReadCommands() {}

    static void addTo(Rows rows) {
        rows.read(
                "xread",
                -4,
                Keys.foundBy(request -> new StreamRead(request, false).keys()),
                new Blocking(StreamReadCommands::read, request -> new StreamRead(request, false).asWait()));
        rows.writeUngrouped(
                "xreadgroup",
                -7,
                Keys.foundBy(request -> new StreamRead(request, true).keys()),
                new Blocking(
                        Rows.grouped(StreamReadCommands::readInGroup),
                        request -> new StreamRead(request, true).asWait()));
    }

    private static void read(CommandContext call) {
        call.keys().stopTime(); // The streams that are counted must still be there to be listed.
        StreamRead read = new StreamRead(call.request(), false);
        StreamValue stream = call.stream();
        List<Integer> answering = new ArrayList<>();
        for (int i = 0; i < read.streamCount(); i++) {
            boolean found = stream.open(read.key(i));
            StreamId after = read.after(i);
            if (found && stream.countAfter(after) > 0) {
                answering.add(i);
            }
        }
        startReply(call, answering.size());
        for (int i : answering) {
            startStream(call, read, i);
            StreamReplies.range(call, read.after(i).next(), StreamId.MAX, false, read.limit, Window.ALL);
        }
    }

    private static void readInGroup(CommandContext call) {
        StreamRead read = new StreamRead(call.request(), true);
        for (int i = 0; i < read.streamCount(); i++) { // Every mistake is found before anything is written.
            read.openGroup(call.stream(), i);
            read.after(i);
        }
        Map<Integer, List<StreamId>> delivered = new LinkedHashMap<>();
        for (int i = 0; i < read.streamCount(); i++) {
            Deliveries deliveries = new Deliveries(read.openGroup(call.stream(), i), read.consumer());
            StreamId after = read.after(i);
            boolean wantsNew = after.equals(StreamId.MAX);
            if (wantsNew) {
                deliveries.readNew(read.limit, read.acknowledged);
            } else {
                deliveries.readPending(after.next(), read.limit);
            }
            deliveries.save();
            if (!wantsNew || !deliveries.ids().isEmpty()) {
                delivered.put(i, deliveries.ids());
            }
        }
        startReply(call, delivered.size());
        delivered.forEach((i, ids) -> {
            startStream(call, read, i);
            StreamReplies.entries(call, ids);
        });
    }

    private static void startReply(CommandContext call, int streamCount) {
        if (streamCount == 0) {
            call.reply().nilArray();
        } else if (call.reply().isResp3()) {
            call.reply().map(streamCount);
        } else {
            call.reply().array(streamCount);
        }
    }

    private static void startStream(CommandContext call, StreamRead read, int stream) {
        if (!call.reply().isResp3()) {
            call.reply().array(2);
        }
        call.reply().bulk(read.key(stream));
        call.stream().open(read.key(stream));
    }
}
