package dev.tapekv.internal.http.exchange;

import io.undertow.io.IoCallback;
import io.undertow.io.Sender;
import io.undertow.server.HttpServerExchange;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A body of unknown length, sent a piece at a time. Only the connection's IO thread may use it. */
public final class StreamedBody {
    private final HttpExchange exchange;
    private final Sender sender;

    public StreamedBody(HttpExchange exchange) {
        this.exchange = exchange;
        this.sender = exchange.undertow().getResponseSender();
        exchange.countAsAnswered(); // How long a client listens is no latency.
    }

    /**
     * Runs {@code next} once the client's socket has taken the whole piece.
     *
     * @param piece its length must be {@linkplain HttpConnection#hold held}, and is released
     */
    public void send(byte[] piece, Runnable next) {
        send(piece, 0, next);
    }

    private void send(byte[] piece, int offset, Runnable next) {
        if (offset == piece.length) {
            exchange.connection().release(piece.length);
            next.run();
            return;
        }
        int count = Math.min(piece.length - offset, HttpConnection.FREE_BYTES);
        sender.send(ByteBuffer.wrap(piece, offset, count), new IoCallback() {
            @Override
            public void onComplete(HttpServerExchange undertow, Sender unused) {
                exchange.step(() -> send(piece, offset + count, next));
            }

            @Override
            public void onException(HttpServerExchange undertow, Sender unused, IOException clientIsGone) {
                exchange.connection().drop();
            }
        });
    }
}
