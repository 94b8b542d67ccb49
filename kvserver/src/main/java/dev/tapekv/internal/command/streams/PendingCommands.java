package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.collections.Counts;
import dev.tapekv.internal.command.collections.Rows;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.stream.ConsumerGroup;
import dev.tapekv.internal.types.stream.Deliveries;
import dev.tapekv.internal.types.stream.Deliveries.Claim;
import dev.tapekv.internal.types.stream.PendingEntries;
import dev.tapekv.internal.types.stream.PendingEntries.Pending;
import dev.tapekv.internal.types.stream.StreamConsumer;
import dev.tapekv.internal.types.stream.StreamId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries that a consumer group has delivered: acknowledging, listing and claiming them. */
final class PendingCommands {
    private static final long UNSET = -1;
    private static final long DEFAULT_CLAIM_COUNT = 100;
    private static final long MAX_CLAIM_COUNT = Long.MAX_VALUE / 16;

    private PendingCommands() {}

    static void addTo(Rows rows) {
        rows.write("xack", -4, PendingCommands::acknowledge);
        rows.write("xclaim", -6, PendingCommands::claim);
        rows.write("xautoclaim", -6, PendingCommands::autoClaim);
        rows.read("xpending", -3, call -> {
            if (call.count() == 3) {
                summarize(call);
            } else {
                list(call);
            }
        });
    }

    private static @Nullable ConsumerGroup findGroup(CommandContext call) {
        return call.stream().open(call.arg(1)) ? ConsumerGroup.find(call.stream(), call.arg(2)) : null;
    }

    private static ConsumerGroup group(CommandContext call) {
        ConsumerGroup group = findGroup(call);
        if (group == null) {
            throw new CommandException(GroupCommands.noKeyOrGroup(call.request(), 1, 2));
        }
        return group;
    }

    private static void acknowledge(CommandContext call) {
        ConsumerGroup group = findGroup(call);
        int acknowledged = 0;
        if (group != null) {
            for (StreamId id : StreamArguments.ids(call.request(), 3)) {
                acknowledged += group.pending().acknowledge(id) ? 1 : 0;
            }
        }
        if (acknowledged > 0) {
            call.stream().save();
        }
        call.reply().integer(acknowledged);
    }

    private static void summarize(CommandContext call) {
        record Share(Slice consumer, long count) {}
        ConsumerGroup group = group(call);
        PendingEntries pending = group.pending();
        Reply reply = call.reply();
        reply.array(4);
        reply.integer(pending.count(null));
        StreamReplies.id(call, pending.edge(false));
        StreamReplies.id(call, pending.edge(true));
        List<Share> shares = new ArrayList<>();
        group.visitConsumers(0, Long.MAX_VALUE, consumer -> {
            long count = pending.count(consumer);
            if (count > 0) {
                shares.add(new Share(consumer.name(), count));
            }
        });
        if (shares.isEmpty()) {
            reply.nilArray();
            return;
        }
        reply.array(shares.size());
        for (Share share : shares) {
            reply.array(2);
            reply.bulk(share.consumer);
            reply.bulk(Long.toString(share.count));
        }
    }

    private static void list(CommandContext call) {
        Request request = call.request();
        if (request.count() < 6 || request.count() > 9) {
            throw CommandException.syntax();
        }
        int at = request.is(3, "idle") ? 5 : 3;
        long minIdle = at == 5 ? request.integer(4) : 0;
        if (request.count() < at + 3) {
            throw CommandException.syntax();
        }
        long limit = request.integer(at + 2);
        StreamId first = StreamArguments.start(request, at);
        StreamId last = StreamArguments.end(request, at + 1);
        ConsumerGroup group = group(call);
        boolean ofAll = request.count() == at + 3;
        StreamConsumer owner = ofAll ? null : group.findConsumer(request.arg(at + 3));
        long now = call.reader().now();
        // The reply starts with its length. Counting in a pass of its own keeps the entries off the heap.
        long[] left = {0};
        if (limit > 0 && (ofAll || owner != null)) {
            group.pending()
                    .visit(owner, first, last, limit, entry -> entry.idleMillis(now) < minIdle || ++left[0] < limit);
        }
        call.reply().array(Counts.ofReply(left[0]));
        if (left[0] > 0) {
            group.pending().visit(owner, first, last, limit, entry -> {
                if (entry.idleMillis(now) >= minIdle) {
                    describe(call, entry, now);
                    left[0]--;
                }
                return left[0] > 0;
            });
        }
    }

    private static void describe(CommandContext call, Pending entry, long now) {
        call.reply().array(4);
        StreamReplies.id(call, entry.id());
        call.reply().bulk(entry.owner());
        call.reply().integer(entry.idleMillis(now));
        call.reply().integer(entry.deliveries());
    }

    private static void claim(CommandContext call) {
        Request request = call.request();
        ConsumerGroup group = group(call);
        long minIdle = StreamArguments.integer(request, 4, "Invalid min-idle-time argument for XCLAIM");
        List<StreamId> ids = new ArrayList<>();
        int i = 5;
        for (StreamId id; i < request.count() && (id = StreamId.parseOrNull(request.arg(i), 0)) != null; i++) {
            ids.add(id);
        }
        boolean force = false;
        boolean justIds = false;
        long deliveredMillis = UNSET;
        long deliveryCount = UNSET;
        StreamId lastId = StreamId.MIN;
        for (; i < request.count(); i++) {
            boolean hasValue = i + 1 < request.count();
            if (request.is(i, "force")) {
                force = true;
            } else if (request.is(i, "justid")) {
                justIds = true;
            } else if (hasValue && request.is(i, "idle")) {
                deliveredMillis = call.reader().now() - claimOption(request, ++i, "IDLE");
            } else if (hasValue && request.is(i, "time")) {
                deliveredMillis = claimOption(request, ++i, "TIME");
            } else if (hasValue && request.is(i, "retrycount")) {
                deliveryCount = claimOption(request, ++i, "RETRYCOUNT");
            } else if (hasValue && request.is(i, "lastid")) {
                lastId = StreamArguments.id(request, ++i);
            } else {
                throw new CommandException("ERR Unrecognized XCLAIM option '" + request.excerpt(i) + "'");
            }
        }
        Claim claim = new Claim(minIdle, deliveredMillis, deliveryCount, !justIds, force);
        Deliveries deliveries = new Deliveries(group, call.arg(3));
        deliveries.advanceGroupTo(lastId);
        ids.forEach(id -> deliveries.claim(id, claim));
        deliveries.save();
        writeClaimed(call, deliveries, justIds);
    }

    private static long claimOption(Request request, int index, String name) {
        return StreamArguments.integer(request, index, "Invalid " + name + " option argument for XCLAIM");
    }

    private static void autoClaim(CommandContext call) {
        Request request = call.request();
        long minIdle = StreamArguments.integer(request, 4, "Invalid min-idle-time argument for XAUTOCLAIM");
        StreamId first = StreamArguments.start(request, 5);
        long limit = DEFAULT_CLAIM_COUNT;
        boolean justIds = false;
        for (int i = 6; i < request.count(); i++) {
            if (i + 1 < request.count() && request.is(i, "count")) {
                limit = Counts.atLeast(request, ++i, 1, "COUNT must be > 0");
                if (limit > MAX_CLAIM_COUNT) {
                    throw new CommandException("ERR COUNT must be > 0");
                }
            } else if (request.is(i, "justid")) {
                justIds = true;
            } else {
                throw CommandException.syntax();
            }
        }
        Deliveries deliveries = new Deliveries(group(call), call.arg(3));
        StreamId next = deliveries.claimFrom(first, limit, new Claim(minIdle, UNSET, UNSET, !justIds, false));
        deliveries.save();
        call.reply().array(3);
        StreamReplies.id(call, next);
        writeClaimed(call, deliveries, justIds);
        StreamReplies.ids(call, deliveries.deletedIds());
    }

    private static void writeClaimed(CommandContext call, Deliveries deliveries, boolean justIds) {
        if (justIds) {
            StreamReplies.ids(call, deliveries.ids());
        } else {
            StreamReplies.entries(call, deliveries.ids());
        }
    }
}
