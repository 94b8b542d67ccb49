package dev.tapekv.bench.apps;

import io.lettuce.core.api.StatefulRedisConnection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A social feed that fans out on write, through a Redis client: friends are a set, a post is a hash that is stored once,
 * and its id is pushed on the list of every friend.
 */
final class Feed {
    record Participant(String name, List<String> friends) {}

    record Post(String id, String author, String text) {}

    private final StatefulRedisConnection<String, String> redis;
    private final String network;

    Feed(StatefulRedisConnection<String, String> redis, String network) {
        this.redis = redis;
        this.network = network;
    }

    void join(Participant participant) {
        redis.sync()
                .sadd(key("friends", participant.name()), participant.friends().toArray(String[]::new));
    }

    /** Returns once the post is stored. The future completes when every inbox has it; a caller need not wait for that. */
    CompletableFuture<Void> post(Post post) {
        Set<String> friends = redis.sync().smembers(key("friends", post.author()));
        redis.sync().hset(key("post", post.id()), Map.of("author", post.author(), "text", post.text()));
        return CompletableFuture.allOf(friends.stream()
                .map(friend ->
                        redis.async().lpush(key("inbox", friend), post.id()).toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** The ids of the posts that a participant has been sent, the newest first. */
    List<String> inbox(String name) {
        return redis.sync().lrange(key("inbox", name), 0, -1);
    }

    private String key(String kind, String name) {
        return network + ":" + kind + ":" + name;
    }
}
