package dev.tapekv.internal.pubsub;

import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One server's subscriptions. Only the actor may use it, except for {@link #hasSubscribers}. */
public final class Broker {
    private final Map<Topic, Set<Subscriber>> subscribers = new HashMap<>();
    private final Map<Topic, Predicate<Slice>> patterns = new LinkedHashMap<>();
    private volatile boolean hasSubscribers;

    private record Receiver(Subscriber subscriber, Topic topic) {}

    /** Any thread may ask. */
    public boolean hasSubscribers() {
        return hasSubscribers;
    }

    /** Queues a message for the subscribers of this server. It waits for none of them. */
    public void deliver(Message message) {
        // Listed first, since taking memory for one subscriber can close another.
        List<Receiver> receivers = new ArrayList<>();
        forEachMatch(
                message,
                (topic, matched) -> matched.forEach(subscriber -> receivers.add(new Receiver(subscriber, topic))));
        receivers.forEach(receiver -> receiver.subscriber.receive(receiver.topic, message));
    }

    /** How many copies of a message would be delivered now. */
    public int countReceivers(Message message) {
        int[] count = {0};
        forEachMatch(message, (topic, matched) -> count[0] += matched.size());
        return count[0];
    }

    public int countSubscribers(Topic topic) {
        return subscribers.getOrDefault(topic, Set.of()).size();
    }

    public int patternCount() {
        return patterns.size();
    }

    /** Those that have a subscriber. */
    public Stream<Topic> topics(TopicKind kind) {
        return subscribers.keySet().stream().filter(topic -> topic.kind() == kind);
    }

    void add(Topic topic, Topic.@Nullable Matcher matcher, Subscriber subscriber) {
        subscribers.computeIfAbsent(topic, unused -> new LinkedHashSet<>()).add(subscriber);
        if (matcher != null) {
            patterns.putIfAbsent(topic, matcher.matches());
        }
        hasSubscribers = true;
    }

    void remove(Topic topic, Subscriber subscriber) {
        Set<Subscriber> others = subscribers.get(topic);
        if (others != null && others.remove(subscriber) && others.isEmpty()) {
            subscribers.remove(topic);
            patterns.remove(topic);
            hasSubscribers = !subscribers.isEmpty();
        }
    }

    private void forEachMatch(Message message, BiConsumer<Topic, Set<Subscriber>> action) {
        if (subscribers.isEmpty()) {
            return;
        }
        Topic channel = Topic.of(message.sharded() ? TopicKind.SHARD_CHANNEL : TopicKind.CHANNEL, message.channel());
        action.accept(channel, subscribers.getOrDefault(channel, Set.of()));
        if (!message.sharded()) {
            patterns.forEach((pattern, matches) -> {
                if (matches.test(message.channel())) {
                    action.accept(pattern, subscribers.getOrDefault(pattern, Set.of()));
                }
            });
        }
    }
}
