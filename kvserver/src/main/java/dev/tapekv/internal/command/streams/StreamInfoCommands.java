package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.collections.Counts;
import dev.tapekv.internal.command.collections.Rows;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.stream.ConsumerGroup;
import dev.tapekv.internal.types.stream.StreamConsumer;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/** {@code XINFO}: descriptions of a stream, its groups and their consumers. */
final class StreamInfoCommands {
    private static final long DEFAULT_FULL_COUNT = 10;
    private static final long ALL = Long.MAX_VALUE;

    private final CommandContext call;
    private final Reply reply;
    private final StreamValue stream;

    private StreamInfoCommands(CommandContext call) {
        this.call = call;
        reply = call.reply();
        stream = call.stream();
        if (!stream.open(call.arg(2))) {
            throw new CommandException("ERR no such key");
        }
    }

    static void addTo(Rows rows) {
        Subcommands subcommands = new Subcommands()
                .add("STREAM key [FULL [COUNT n]]", -3, call -> new StreamInfoCommands(call).stream())
                .add("GROUPS key", 3, call -> new StreamInfoCommands(call).groups())
                .add("CONSUMERS key group", 4, call -> new StreamInfoCommands(call).consumers());
        rows.read("xinfo", -2, GroupCommands.SECOND, subcommands);
    }

    private void stream() {
        boolean full = call.count() > 3;
        long limit = full ? parseFullLimit(call.request()) : 0;
        reply.map(full ? 9 : 10);
        field("length", stream.length());
        field("radix-tree-keys", 0);
        field("radix-tree-nodes", 0);
        field("last-generated-id", stream.lastId());
        field("max-deleted-entry-id", stream.maxDeletedId());
        field("entries-added", stream.entriesAdded());
        field("recorded-first-entry-id", stream.firstId());
        if (full) {
            reply.bulk("entries");
            StreamReplies.range(call, StreamId.MIN, StreamId.MAX, false, limit, Window.ALL);
            reply.bulk("groups");
            reply.array(Counts.ofReply(ConsumerGroup.countIn(stream)));
            ConsumerGroup.visitAll(stream, 0, ALL, group -> groupInFull(group, limit));
        } else {
            field("groups", ConsumerGroup.countIn(stream));
            edgeEntry("first-entry", false);
            edgeEntry("last-entry", true);
        }
    }

    private static long parseFullLimit(Request request) {
        if (!request.is(3, "full") || (request.count() != 4 && (request.count() != 6 || !request.is(4, "count")))) {
            throw StreamArguments.malformedSubcommand(request, "XINFO");
        }
        long count = request.count() == 6 ? request.integer(5) : DEFAULT_FULL_COUNT;
        return count == 0 ? ALL : count < 0 ? DEFAULT_FULL_COUNT : count;
    }

    private void edgeEntry(String name, boolean last) {
        reply.bulk(name);
        if (stream.length() == 0) {
            reply.nil();
        } else {
            stream.range(
                    StreamId.MIN,
                    StreamId.MAX,
                    last,
                    new RankRange(0, 1),
                    (id, fields) -> StreamReplies.entry(call, id, fields));
        }
    }

    private void groupInFull(ConsumerGroup group, long limit) {
        reply.map(7);
        reply.bulk("name");
        reply.bulk(group.name());
        progress(group);
        pending(group, null, limit);
        reply.bulk("consumers");
        reply.array(Counts.ofReply(group.consumerCount()));
        group.visitConsumers(0, ALL, consumer -> {
            reply.map(5);
            reply.bulk("name");
            reply.bulk(consumer.name());
            field("seen-time", consumer.seenMillis());
            field("active-time", consumer.activeMillis());
            pending(group, consumer, limit);
        });
    }

    private void pending(ConsumerGroup group, @Nullable StreamConsumer owner, long limit) {
        long count = group.pending().count(owner);
        field("pel-count", count);
        reply.bulk("pending");
        long[] left = {Math.min(count, limit)};
        reply.array(Counts.ofReply(left[0]));
        group.pending().visit(owner, StreamId.MIN, StreamId.MAX, left[0], entry -> {
            reply.array(owner == null ? 4 : 3);
            StreamReplies.id(call, entry.id());
            if (owner == null) {
                reply.bulk(entry.owner());
            }
            reply.integer(entry.deliveredMillis());
            reply.integer(entry.deliveries());
            return --left[0] > 0;
        });
    }

    private void groups() {
        reply.array(Counts.ofReply(ConsumerGroup.countIn(stream)));
        ConsumerGroup.visitAll(stream, 0, ALL, group -> {
            reply.map(6);
            reply.bulk("name");
            reply.bulk(group.name());
            field("consumers", group.consumerCount());
            field("pending", group.pending().count(null));
            progress(group);
        });
    }

    private void progress(ConsumerGroup group) {
        field("last-delivered-id", group.lastDeliveredId());
        optionalField("entries-read", group.entriesRead() == ConsumerGroup.UNKNOWN ? null : group.entriesRead());
        optionalField("lag", group.lag());
    }

    private void consumers() {
        ConsumerGroup group = GroupCommands.named(call);
        long now = call.reader().now();
        reply.array(Counts.ofReply(group.consumerCount()));
        group.visitConsumers(0, ALL, consumer -> {
            reply.map(4);
            reply.bulk("name");
            reply.bulk(consumer.name());
            field("pending", group.pending().count(consumer));
            field("idle", Math.max(0, now - consumer.seenMillis()));
            long active = consumer.activeMillis();
            field("inactive", active == StreamConsumer.NEVER ? active : Math.max(0, now - active));
        });
    }

    private void field(String name, long value) {
        reply.bulk(name);
        reply.integer(value);
    }

    private void field(String name, StreamId id) {
        reply.bulk(name);
        StreamReplies.id(call, id);
    }

    private void optionalField(String name, @Nullable Long value) {
        reply.bulk(name);
        if (value == null) {
            reply.nil();
        } else {
            reply.integer(value);
        }
    }
}
