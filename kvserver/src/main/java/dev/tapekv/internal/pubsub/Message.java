package dev.tapekv.internal.pubsub;

import dev.tapekv.internal.store.format.Slice;

/** What was published. It owns its bytes, which all of its receivers share. */
public record Message(Slice channel, Slice payload, boolean sharded) {
    private static final int OVERHEAD_BYTES = 160;

    /** Copies both. */
    public static Message of(Slice channel, Slice payload) {
        return new Message(channel.copy(), payload.copy(), false);
    }

    public long heapBytes() {
        return (long) channel.length() + payload.length() + OVERHEAD_BYTES;
    }
}
