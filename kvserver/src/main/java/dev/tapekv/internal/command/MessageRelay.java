package dev.tapekv.internal.command;

import dev.tapekv.internal.pubsub.Message;
import dev.tapekv.internal.store.format.Slice;
import java.nio.ByteBuffer;

/**
 * Takes published messages to their subscribers: at once on a single server, and in a cluster on every member, when the
 * write that they belong to has committed. There they travel as {@code [tag:1][channelBytes:4][channel][payload]}.
 */
public final class MessageRelay {
    private static final byte PLAIN = 'p';
    private static final byte SHARDED = 's';
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    private MessageRelay() {}

    /** Before the server starts. */
    public static void listen(ServerContext server) {
        CommandForwarder.of(server).onBroadcast(bytes -> {
            if ((bytes[0] == PLAIN || bytes[0] == SHARDED) && server.broker().hasSubscribers()) {
                server.broker().deliver(decode(bytes));
            }
        });
    }

    static void send(ServerContext server, Message message) {
        CommandForwarder cluster = CommandForwarder.of(server);
        if (cluster.isClustered()) {
            cluster.broadcast(encode(message));
        } else {
            server.broker().deliver(message);
        }
    }

    private static byte[] encode(Message message) {
        Slice channel = message.channel();
        Slice payload = message.payload();
        return ByteBuffer.allocate(HEADER_BYTES + channel.length() + payload.length())
                .put(message.sharded() ? SHARDED : PLAIN)
                .putInt(channel.length())
                .put(channel.array(), channel.offset(), channel.length())
                .put(payload.array(), payload.offset(), payload.length())
                .array();
    }

    private static Message decode(byte[] bytes) {
        int channelBytes = ByteBuffer.wrap(bytes).getInt(1);
        int payloadOffset = HEADER_BYTES + channelBytes;
        return new Message(
                new Slice().wrap(bytes, HEADER_BYTES, channelBytes),
                new Slice().wrap(bytes, payloadOffset, bytes.length - payloadOffset),
                bytes[0] == SHARDED);
    }
}
