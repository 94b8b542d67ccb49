package dev.tapekv.internal.command.pubsub;

import static dev.tapekv.internal.command.Command.Access.NONE;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.command.Command.Trait.QUEUEABLE;
import static dev.tapekv.internal.command.Command.Trait.WHILE_SUBSCRIBED;
import static dev.tapekv.internal.compat.FeatureLevel.EFFECTS;
import static dev.tapekv.internal.pubsub.TopicKind.CHANNEL;
import static dev.tapekv.internal.pubsub.TopicKind.PATTERN;
import static dev.tapekv.internal.pubsub.TopicKind.SHARD_CHANNEL;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.command.Subcommands;
import dev.tapekv.internal.command.keys.Glob;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.RespReply;
import dev.tapekv.internal.pubsub.Broker;
import dev.tapekv.internal.pubsub.Message;
import dev.tapekv.internal.pubsub.Subscriber;
import dev.tapekv.internal.pubsub.Topic;
import dev.tapekv.internal.pubsub.TopicKind;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Publishing, subscribing, and {@code PUBSUB}. */
public final class PubSubCommands {
    /** What trying a pattern on a channel costs at least, as {@code CommandContext.spend} counts it. */
    private static final int MATCH_WORK_BYTES = 64;

    private PubSubCommands() {}

    public static void addTo(CommandTable table) {
        for (TopicKind kind : TopicKind.values()) {
            table.add(kind.subscribe(), -2, NONE, Keys.NONE, call -> subscribe(call, kind), WHILE_SUBSCRIBED);
            table.add(kind.unsubscribe(), -1, NONE, Keys.NONE, call -> unsubscribe(call, kind), WHILE_SUBSCRIBED);
        }
        // As writes, they take their place among the others: in a transaction, and in a cluster's log.
        table.add(EFFECTS, "publish", 3, WRITE, Keys.NONE, call -> publish(call, false));
        table.add(EFFECTS, "spublish", 3, WRITE, Keys.NONE, call -> publish(call, true));
        Subcommands pubsub = new Subcommands()
                .add("CHANNELS [pattern]", -2, call -> listChannels(call, CHANNEL))
                .add("NUMSUB [channel...]", -2, call -> countSubscribers(call, CHANNEL))
                .add(
                        "NUMPAT",
                        2,
                        call -> call.reply().integer(call.server().broker().patternCount()))
                .add("SHARDCHANNELS [pattern]", -2, call -> listChannels(call, SHARD_CHANNEL))
                .add("SHARDNUMSUB [channel...]", -2, call -> countSubscribers(call, SHARD_CHANNEL));
        table.add(EFFECTS, "pubsub", -2, NONE, Keys.NONE, pubsub, QUEUEABLE);
    }

    private static void publish(CommandContext call, boolean sharded) {
        Broker broker = call.server().broker();
        Message message = new Message(name(call, 1).copy(), call.arg(2).copy(), sharded);
        call.spend((long) broker.patternCount()
                * (MATCH_WORK_BYTES + message.channel().length()));
        call.reply().integer(broker.countReceivers(message));
        call.publish(message);
    }

    /** Subscribes to all of the names or to none. */
    private static void subscribe(CommandContext call, TopicKind kind) {
        Subscriber subscriber = call.session().subscriber(call.server().broker());
        List<Topic> added = new ArrayList<>();
        try {
            for (int i = 1; i < call.count(); i++) {
                Topic topic = Topic.of(kind, name(call, i));
                if (subscriber.subscribe(topic, kind == PATTERN ? compile(call, i) : null)) {
                    added.add(topic);
                }
                confirm(call, kind.subscribe(), topic, countAlongside(subscriber, kind));
            }
        } catch (RuntimeException | Error e) {
            added.forEach(subscriber::unsubscribe);
            throw e;
        }
    }

    private static Topic.Matcher compile(CommandContext call, int index) {
        call.spend(Glob.workBytesToCompile(call.arg(index)));
        Glob glob = new Glob(call.arg(index));
        return new Topic.Matcher(glob::matches, glob.heapBytes());
    }

    private static void unsubscribe(CommandContext call, TopicKind kind) {
        Subscriber subscriber = call.session().subscriber(call.server().broker());
        // No message may follow the confirmation: the client would take it for a reply.
        subscriber.writeMessages(call.session().reply(), () -> false);
        List<Topic> topics = call.count() == 1
                ? subscriber.topics(kind)
                : IntStream.range(1, call.count())
                        .mapToObj(i -> Topic.of(kind, call.arg(i)))
                        .toList();
        for (Topic topic : topics) {
            subscriber.unsubscribe(topic);
            confirm(call, kind.unsubscribe(), topic, countAlongside(subscriber, kind));
        }
        if (topics.isEmpty()) {
            confirm(call, kind.unsubscribe(), null, countAlongside(subscriber, kind));
        }
    }

    /** Channels and patterns are counted together, and shard channels apart. */
    private static int countAlongside(Subscriber subscriber, TopicKind kind) {
        return kind == SHARD_CHANNEL ? subscriber.count(kind) : subscriber.count(CHANNEL) + subscriber.count(PATTERN);
    }

    private static void confirm(CommandContext call, String action, @Nullable Topic topic, int count) {
        RespReply reply = call.session().reply();
        reply.push(3);
        reply.bulk(action);
        if (topic == null) {
            reply.nil();
        } else {
            reply.bulk(topic.nameBytes());
        }
        reply.integer(count);
    }

    private static void listChannels(CommandContext call, TopicKind kind) {
        if (call.count() > 3) {
            throw new CommandException("ERR unknown subcommand or wrong number of arguments for '"
                    + call.request().excerpt(1) + "'. Try PUBSUB HELP.");
        }
        Glob glob = call.count() == 3 ? new Glob(call.arg(2)) : null;
        List<byte[]> names = new ArrayList<>();
        call.server().broker().topics(kind).map(Topic::nameBytes).forEach(name -> {
            call.spendOnQuery(MATCH_WORK_BYTES + name.length);
            if (glob == null || glob.matches(Slice.of(name))) {
                names.add(name);
            }
        });
        call.reply().array(names.size());
        names.forEach(call.reply()::bulk);
    }

    private static void countSubscribers(CommandContext call, TopicKind kind) {
        call.reply().array(2 * (call.count() - 2));
        for (int i = 2; i < call.count(); i++) {
            call.reply().bulk(call.arg(i));
            call.reply().integer(call.server().broker().countSubscribers(Topic.of(kind, call.arg(i))));
        }
    }

    private static Slice name(CommandContext call, int index) {
        if (call.request().length(index) > Limits.MAX_KEY_BYTES) {
            throw new LimitExceededException(
                    "a channel's name or pattern is limited to " + (Limits.MAX_KEY_BYTES >> 10) + " KiB");
        }
        return call.arg(index);
    }
}
