package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.Wait;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.stream.ConsumerGroup;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of {@code XREAD} or {@code XREADGROUP}, and what they wait for. Streams are numbered from 0. */
final class StreamRead implements Wait {
    private static final long NO_WAIT = -1;

    long limit = Long.MAX_VALUE;
    boolean acknowledged = true;

    private final Request request;
    private final boolean inGroup;
    private long timeoutMillis = NO_WAIT;
    private int groupAt;
    private int keysAt;

    StreamRead(Request request, boolean inGroup) {
        this.request = request;
        this.inGroup = inGroup;
        for (int i = 1; i < request.count() && keysAt == 0; i++) {
            i += parseOption(i, request.count() - i - 1);
        }
        if (keysAt == 0) {
            throw CommandException.syntax();
        }
        if (inGroup && groupAt == 0) {
            throw new CommandException("ERR Missing GROUP option for XREADGROUP");
        }
    }

    /** Returns how many of the following arguments belong to it. */
    private int parseOption(int index, int following) {
        if (following > 0 && request.is(index, "block")) {
            timeoutMillis = Wait.checkMillis(
                    StreamArguments.integer(request, index + 1, "timeout is not an integer or out of range"));
            return 1;
        }
        if (following > 0 && request.is(index, "count")) {
            long count = request.integer(index + 1);
            limit = count > 0 ? count : Long.MAX_VALUE;
            return 1;
        }
        if (following > 0 && request.is(index, "streams")) {
            if (following % 2 != 0) {
                throw new CommandException("ERR Unbalanced '" + (inGroup ? "xreadgroup" : "xread")
                        + "' list of streams: for each stream key an ID or '" + (inGroup ? '>' : '$')
                        + "' must be specified.");
            }
            keysAt = index + 1;
            return following;
        }
        if (following > 1 && request.is(index, "group")) {
            requireGroup("GROUP");
            groupAt = index + 1;
            return 2;
        }
        if (!request.is(index, "noack")) {
            throw CommandException.syntax();
        }
        requireGroup("NOACK");
        acknowledged = false;
        return 0;
    }

    private void requireGroup(String option) {
        if (!inGroup) {
            throw new CommandException(
                    "ERR The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
        }
    }

    int streamCount() {
        return (request.count() - keysAt) / 2;
    }

    Slice key(int stream) {
        return request.arg(keysAt + stream);
    }

    Slice consumer() {
        return request.arg(groupAt + 1);
    }

    /** Opens a stream, and finds the group in it. */
    ConsumerGroup openGroup(StreamValue value, int stream) {
        ConsumerGroup group = value.open(key(stream)) ? ConsumerGroup.find(value, request.arg(groupAt)) : null;
        if (group == null) {
            throw new CommandException(
                    GroupCommands.noKeyOrGroup(request, keysAt + stream, groupAt) + " in XREADGROUP with GROUP option");
        }
        return group;
    }

    /** The id after which to read. {@link StreamId#MAX} stands for {@code >}, and for {@code $}: nothing is after either yet. */
    StreamId after(int stream) {
        int index = idIndex(stream);
        if (inGroup && request.is(index, "$")) {
            throw new CommandException("ERR The $ ID is meaningless in the context of XREADGROUP: you want to read the"
                    + " history of this consumer by specifying a proper ID, or use the > ID to get new messages. The $ ID"
                    + " would just return an empty result set.");
        }
        if (!inGroup && request.is(index, ">")) {
            throw new CommandException("ERR The > ID can be specified only when calling XREADGROUP using the GROUP"
                    + " <group> <consumer> option.");
        }
        return request.is(index, "$") || request.is(index, ">") ? StreamId.MAX : StreamArguments.id(request, index);
    }

    private int idIndex(int stream) {
        return keysAt + streamCount() + stream;
    }

    /** Null without {@code BLOCK}. */
    @Nullable
    Wait asWait() {
        return timeoutMillis == NO_WAIT ? null : this;
    }

    @Override
    public List<Slice> keys() {
        return IntStream.range(0, streamCount()).mapToObj(this::key).toList();
    }

    @Override
    public long timeoutMillis() {
        return timeoutMillis;
    }

    @Override
    public long supply(Keys store, int stream) {
        if (!store.findAny(key(stream)) || store.entry().type() != ValueType.STREAM) {
            return inGroup ? Long.MAX_VALUE : 0;
        }
        StreamValue value = new StreamValue(store);
        value.open(key(stream));
        if (!inGroup) {
            return value.lastId().isAfter(after(stream)) ? Long.MAX_VALUE : 0;
        }
        ConsumerGroup group = ConsumerGroup.find(value, request.arg(groupAt));
        return group == null || value.lastId().isAfter(group.lastDeliveredId()) ? Long.MAX_VALUE : 0;
    }

    @Override
    public boolean endsWithKey() {
        return inGroup;
    }

    @Override
    public @Nullable Function<Keys, Request> pinning() {
        return !inGroup && IntStream.range(0, streamCount()).anyMatch(stream -> request.is(idIndex(stream), "$"))
                ? this::withLastIds
                : null;
    }

    private Request withLastIds(Keys store) {
        List<Slice> arguments = new ArrayList<>();
        IntStream.range(0, request.count()).forEach(i -> arguments.add(request.arg(i)));
        StreamValue value = new StreamValue(store);
        for (int stream = 0; stream < streamCount(); stream++) {
            if (request.is(idIndex(stream), "$")) {
                StreamId last = value.open(key(stream)) ? value.lastId() : StreamId.MIN;
                arguments.set(idIndex(stream), Slice.of(last.toString()));
            }
        }
        return Request.ofSlices(arguments);
    }
}
