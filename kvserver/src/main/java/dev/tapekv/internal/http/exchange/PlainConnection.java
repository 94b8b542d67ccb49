package dev.tapekv.internal.http.exchange;

import io.undertow.connector.PooledByteBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.xnio.conduits.ConduitStreamSinkChannel;
import org.xnio.conduits.ConduitStreamSourceChannel;

/**
 * Reads and writes for a connection while its requests are {@linkplain PlainParser plain}, which spares them Undertow's parser
 * and conduits. At the first that is not, or whose answer is large, Undertow gets the connection for good.
 * The routes are the same either way.
 */
final class PlainConnection {
    private static final byte[] NOTHING = {};

    private final HttpConnection connection;
    private final HttpConnections all;
    private final ConduitStreamSourceChannel source;
    private final ConduitStreamSinkChannel sink;
    private final PlainParser parser = new PlainParser();

    /** At most one buffer of the pool. */
    private byte[] unanswered = NOTHING;

    PlainConnection(HttpConnection connection, HttpConnections all) {
        this.connection = connection;
        this.all = all;
        source = connection.channel.getSourceChannel();
        sink = connection.channel.getSinkChannel();
    }

    void start() {
        source.setReadListener(ready -> receive());
        source.resumeReads();
    }

    private void receive() {
        try (PooledByteBuffer pooled = all.protocol.getBufferPool().allocate()) {
            int count = source.read(pooled.getBuffer());
            if (count < 0) {
                connection.drop();
            }
            if (count <= 0) {
                return;
            }
            unanswered = new byte[count];
            pooled.getBuffer().get(0, unanswered);
            source.suspendReads();
            PlainParser.Request request = parser.parse(unanswered);
            if (request == null) {
                giveToUndertow();
            } else {
                all.plainHandler.accept(new PlainExchange(connection, this, request));
            }
        } catch (IOException | OutOfMemoryError e) {
            connection.drop();
        }
    }

    void giveToUndertow() {
        PooledByteBuffer pooled = all.protocol.getBufferPool().allocate();
        pooled.getBuffer().put(unanswered).flip();
        all.giveToUndertow(connection, pooled);
    }

    void send(PlainExchange exchange, byte[] body) {
        unanswered = NOTHING;
        try (PooledByteBuffer pooled = all.protocol.getBufferPool().allocate()) {
            ByteBuffer answer = pooled.getBuffer();
            exchange.writeTo(answer, body);
            if (!write(exchange, answer.flip())) {
                ByteBuffer rest =
                        ByteBuffer.allocate(answer.remaining()).put(answer).flip();
                sink.setWriteListener(ready -> {
                    if (write(exchange, rest)) {
                        sink.suspendWrites();
                        sink.setWriteListener(null);
                    }
                });
                sink.resumeWrites();
            }
        }
    }

    /** Returns whether the exchange has ended. */
    private boolean write(PlainExchange exchange, ByteBuffer answer) {
        try {
            sink.write(answer);
        } catch (IOException clientIsGone) {
            connection.drop();
            return true;
        }
        if (answer.hasRemaining()) {
            return false;
        }
        exchange.end();
        source.resumeReads();
        return true;
    }
}
