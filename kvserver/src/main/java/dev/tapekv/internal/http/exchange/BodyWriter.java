package dev.tapekv.internal.http.exchange;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.xnio.channels.StreamSinkChannel;

/** Sends a large body a chunk at a time, as fast as the client takes it. One that never reads holds one chunk. */
public final class BodyWriter {
    /** Other connections get their turn after this much. */
    private static final int BYTES_PER_TURN = 256 << 10;

    public interface Source {
        /** Copies the body's next bytes, and returns how many. */
        int read(byte[] target, int offset, int maxBytes);
    }

    private final HttpExchange exchange;
    private final Source source;
    private final ByteBuffer chunk =
            ByteBuffer.allocate(HttpConnection.FREE_BYTES).limit(0);
    private int unsentBytes;

    private BodyWriter(HttpExchange exchange, int length, Source source) {
        this.exchange = exchange;
        this.unsentBytes = length;
        this.source = source;
    }

    public static void send(HttpExchange exchange, int length, Source source) {
        BodyWriter writer = new BodyWriter(exchange, length, source);
        StreamSinkChannel channel =
                exchange.undertow().setResponseContentLength(length).getResponseChannel();
        channel.getWriteSetter().set(ready -> exchange.step(() -> writer.takeTurn(ready)));
        writer.takeTurn(channel);
    }

    private void takeTurn(StreamSinkChannel channel) {
        int unsentAtEndOfTurn = Math.max(0, unsentBytes - BYTES_PER_TURN);
        try {
            do {
                if (!chunk.hasRemaining()) {
                    chunk.clear().limit(source.read(chunk.array(), 0, chunk.capacity()));
                }
                unsentBytes -= chunk.remaining();
                channel.write(chunk);
                unsentBytes += chunk.remaining();
            } while (unsentBytes > unsentAtEndOfTurn && !chunk.hasRemaining());
        } catch (IOException clientIsGone) {
            exchange.connection().drop();
            return;
        }
        if (unsentBytes > 0) {
            channel.resumeWrites();
        } else {
            channel.suspendWrites();
            exchange.undertow().endExchange();
        }
    }
}
