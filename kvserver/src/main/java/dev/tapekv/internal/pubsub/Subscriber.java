package dev.tapekv.internal.pubsub;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.RespReply;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection's subscriptions, and the messages that wait for it. Both count against the connection's memory. Only the
 * actor may use it.
 */
public final class Subscriber {
    /** A subscriber that is further behind than this is closed, so that it never misses a message unawares. */
    public static final int MAX_BACKLOG_BYTES = 32 << 20;

    private static final int SUBSCRIPTION_OVERHEAD_BYTES = 400;

    /** What a subscriber needs of its connection. */
    public interface Listener {
        /** Asks for a call of {@link #writeMessages}, once no reply is half written. */
        void onMessages();

        /** A message could not be kept. The connection must close. */
        void onOverflow(LimitExceededException reason);
    }

    private record Delivery(Topic topic, Message message) {}

    private final Broker broker;
    private final MemoryQuota quota;
    private final Listener listener;

    /** With the bytes that are reserved for each. */
    private final Map<TopicKind, Map<Topic, Long>> topics = new EnumMap<>(TopicKind.class);

    private final ArrayDeque<Delivery> backlog = new ArrayDeque<>();
    private long backlogBytes;

    public Subscriber(Broker broker, MemoryQuota quota, Listener listener) {
        this.broker = broker;
        this.quota = quota;
        this.listener = listener;
    }

    /** Returns whether the subscription is new. A pattern needs its matcher. */
    public boolean subscribe(Topic topic, Topic.@Nullable Matcher matcher) {
        if (topicsOf(topic.kind()).containsKey(topic)) {
            return false;
        }
        long bytes = SUBSCRIPTION_OVERHEAD_BYTES + topic.name().length() + (matcher == null ? 0 : matcher.heapBytes());
        quota.reserve(bytes);
        topicsOf(topic.kind()).put(topic, bytes);
        broker.add(topic, matcher, this);
        return true;
    }

    public void unsubscribe(Topic topic) {
        Long bytes = topicsOf(topic.kind()).remove(topic);
        if (bytes != null) {
            broker.remove(topic, this);
            quota.release(bytes);
        }
    }

    public List<Topic> topics(TopicKind kind) {
        return List.copyOf(topicsOf(kind).keySet());
    }

    public int count(TopicKind kind) {
        return topicsOf(kind).size();
    }

    public boolean isSubscribed() {
        return count(TopicKind.CHANNEL) + count(TopicKind.PATTERN) + count(TopicKind.SHARD_CHANNEL) > 0;
    }

    /** Moves messages to the connection's output, each of them whole, until that is congested. */
    public void writeMessages(RespReply reply, BooleanSupplier isCongested) {
        while (!backlog.isEmpty() && !isCongested.getAsBoolean()) {
            Delivery oldest = backlog.remove();
            release(oldest.message.heapBytes());
            long start = reply.position();
            try {
                write(oldest, reply);
            } catch (LimitExceededException e) {
                reply.truncate(start);
                listener.onOverflow(e);
            }
        }
    }

    /** Drops the subscriptions, and the messages that wait. */
    public void close() {
        for (TopicKind kind : TopicKind.values()) {
            topics(kind).forEach(this::unsubscribe);
        }
        backlog.clear();
        release(backlogBytes);
    }

    void receive(Topic topic, Message message) {
        if (!topicsOf(topic.kind()).containsKey(topic)) {
            return; // It was closed to make room for an earlier receiver.
        }
        try {
            if (backlogBytes > MAX_BACKLOG_BYTES) {
                throw new LimitExceededException(
                        "the subscriber has fallen more than " + (MAX_BACKLOG_BYTES >> 20) + " MiB behind");
            }
            quota.reserve(message.heapBytes());
        } catch (LimitExceededException e) {
            listener.onOverflow(e);
            return;
        }
        backlogBytes += message.heapBytes();
        backlog.add(new Delivery(topic, message));
        if (backlog.size() == 1) {
            listener.onMessages();
        }
    }

    private static void write(Delivery delivery, RespReply reply) {
        boolean byPattern = delivery.topic.kind() == TopicKind.PATTERN;
        reply.push(byPattern ? 4 : 3);
        reply.bulk(delivery.topic.kind().message);
        if (byPattern) {
            reply.bulk(delivery.topic.nameBytes());
        }
        reply.bulk(delivery.message.channel());
        reply.bulk(delivery.message.payload());
    }

    private void release(long bytes) {
        backlogBytes -= bytes;
        quota.release(bytes);
    }

    private Map<Topic, Long> topicsOf(TopicKind kind) {
        return topics.computeIfAbsent(kind, unused -> new LinkedHashMap<>());
    }
}
