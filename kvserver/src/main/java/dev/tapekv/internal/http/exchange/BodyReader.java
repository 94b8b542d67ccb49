package dev.tapekv.internal.http.exchange;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tapekv.internal.json.Json;
import io.undertow.connector.PooledByteBuffer;
import io.undertow.server.HttpServerExchange;
import io.undertow.server.protocol.http.HttpContinue;
import io.undertow.util.Headers;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.xnio.channels.StreamSourceChannel;

/** Gathers a request's body, taking memory as its bytes arrive and never on the strength of a declared length. */
final class BodyReader {
    /** Other connections get their turn after this much. */
    private static final int BYTES_PER_TURN = 4 << 20;

    private static final byte[] EMPTY = {};

    private final HttpExchange exchange;
    private final long declaredBytes;
    private final LongConsumer sizeCheck;
    private final Consumer<byte[]> next;
    private byte[] body = EMPTY;
    private int length;

    private BodyReader(HttpExchange exchange, LongConsumer sizeCheck, Consumer<byte[]> next) {
        this.exchange = exchange;
        this.declaredBytes = declaredBytes(exchange);
        this.sizeCheck = sizeCheck;
        this.next = next;
    }

    static void read(HttpExchange exchange, LongConsumer sizeCheck, Consumer<byte[]> next) {
        new BodyReader(exchange, sizeCheck, next).start();
    }

    /** -1 for a chunked body. */
    private static long declaredBytes(HttpExchange exchange) {
        String coding = exchange.listHeader(Headers.TRANSFER_ENCODING);
        if (coding != null) {
            if (!coding.equalsIgnoreCase("chunked")) {
                exchange.undertow().setPersistent(false);
                throw new Problem(400, "the only Transfer-Encoding that is understood is chunked");
            }
            return -1;
        }
        String declared = exchange.header(Headers.CONTENT_LENGTH);
        try {
            return declared == null ? 0 : Long.parseLong(declared);
        } catch (NumberFormatException e) {
            exchange.undertow().setPersistent(false); // Undertow's own count has wrapped around.
            throw new Problem(413, "Content-Length is past every limit; a value may have 64 MiB");
        }
    }

    private void start() {
        refuseEncoded();
        sizeCheck.accept(declaredBytes);
        exchange.connection().checkCouldHold(declaredBytes + declaredBytes / 2);
        HttpServerExchange undertow = exchange.undertow();
        if (HttpContinue.requiresContinueResponse(undertow)) {
            sendContinue(undertow);
        }
        takeTurn(undertow.getRequestChannel());
    }

    /** Taken as it came, a compressed body would later be served as if it were plain. Some clients put their charset in this header, which is no coding. */
    private void refuseEncoded() {
        String codings = exchange.listHeader(Headers.CONTENT_ENCODING);
        if (codings != null
                && !codings.replaceAll("(?i)identity|utf-?8|[\\s,]", "").isEmpty()) {
            exchange.setHeader(Headers.ACCEPT_ENCODING, "identity");
            throw new Problem(
                    415, "Content-Encoding " + Json.quote(codings) + " is not supported; send the body as it is");
        }
    }

    private void sendContinue(HttpServerExchange undertow) {
        try {
            if (!HttpContinue.createResponseSender(undertow).send()) {
                throw new IOException("the client has stopped reading");
            }
        } catch (IOException e) {
            exchange.connection().drop();
            throw new Problem(400, "could not answer Expect: 100-continue");
        }
    }

    private void takeTurn(StreamSourceChannel channel) {
        int lastReadBytes = readAvailable(channel);
        if (lastReadBytes < 0) {
            if (length < body.length) {
                resize(length);
            }
            next.accept(body);
            return;
        }
        channel.getReadSetter().set(ready -> exchange.step(() -> takeTurn(ready)));
        if (lastReadBytes == 0) {
            channel.resumeReads();
        } else {
            // A timer, since the rest may be in Undertow's buffers, where the selector would never see it.
            channel.suspendReads();
            channel.getIoThread().executeAfter(() -> exchange.step(() -> takeTurn(channel)), 1, MILLISECONDS);
        }
    }

    /** Returns what the last read gave: -1 at the end, 0 if no more has arrived. */
    private int readAvailable(StreamSourceChannel channel) {
        try (PooledByteBuffer pooled =
                exchange.undertow().getConnection().getByteBufferPool().allocate()) {
            ByteBuffer buffer = pooled.getBuffer();
            int turnEnd = length + BYTES_PER_TURN;
            int readBytes;
            do {
                readBytes = channel.read(buffer.clear());
                append(buffer.flip());
            } while (readBytes > 0 && length < turnEnd);
            if (readBytes < 0 && length < declaredBytes) {
                throw new EOFException();
            }
            return readBytes;
        } catch (IOException e) {
            exchange.undertow().setPersistent(false);
            throw abandon(channel, new Problem(400, "the body was cut short, or its chunks are malformed"));
        } catch (RuntimeException e) {
            throw abandon(channel, e);
        } catch (OutOfMemoryError e) {
            throw abandon(channel, Problem.noHeap());
        }
    }

    private void append(ByteBuffer arrived) {
        int neededBytes = length + arrived.remaining();
        sizeCheck.accept(neededBytes);
        if (neededBytes > body.length) {
            resize(capacityFor(neededBytes));
        }
        arrived.get(body, length, neededBytes - length);
        length = neededBytes;
    }

    /** At most twice what has arrived, in halves of the declared length so that the last array is the body itself. */
    private int capacityFor(int neededBytes) {
        long capacity = declaredBytes < neededBytes ? 1L << 30 : declaredBytes;
        while (capacity > 1 && (capacity + 1) / 2 >= neededBytes) {
            capacity = (capacity + 1) / 2;
        }
        return (int) capacity;
    }

    private void resize(int capacity) {
        int oldCapacity = body.length;
        exchange.connection().hold(capacity);
        body = Arrays.copyOf(body, capacity);
        exchange.connection().release(oldCapacity);
    }

    /** Frees the memory now, since draining the rest of the body may take long. */
    private RuntimeException abandon(StreamSourceChannel channel, RuntimeException cause) {
        channel.suspendReads();
        exchange.connection().release(body.length);
        body = EMPTY;
        return cause;
    }
}
