package dev.tapekv.internal.pubsub;

/** What can be subscribed to. Each kind has names of its own, and its own words on the wire. */
public enum TopicKind {
    CHANNEL(""),
    PATTERN("p"),
    SHARD_CHANNEL("s");

    final String message;
    private final String subscribe;
    private final String unsubscribe;

    TopicKind(String prefix) {
        message = prefix + "message";
        subscribe = prefix + "subscribe";
        unsubscribe = prefix + "unsubscribe";
    }

    /** The command's name, which also starts its confirmation. */
    public String subscribe() {
        return subscribe;
    }

    public String unsubscribe() {
        return unsubscribe;
    }
}
