package dev.tapekv.internal.http.exchange;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.xnio.conduits.AbstractStreamSinkConduit;
import org.xnio.conduits.StreamSinkConduit;

/** Tells an {@link HttpConnection} what is written to it, and explains the one answer that Undertow leaves bare. */
final class MeteredSink extends AbstractStreamSinkConduit<StreamSinkConduit> {
    private static final ByteBuffer BARE_BAD_REQUEST = ByteBuffer.wrap(
            "HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".getBytes(US_ASCII));

    private final HttpConnection connection;

    MeteredSink(StreamSinkConduit next, HttpConnection connection) {
        super(next);
        this.connection = connection;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (!connection.isInExchange() && source.equals(BARE_BAD_REQUEST)) {
            connection.answerOutsideExchange(new Problem(
                    400,
                    "this is not a well-formed HTTP/1.1 request with at most 200 headers;"
                            + " in a URL, write a space as %20 and a percent sign as %25"));
            source.position(source.limit());
            return BARE_BAD_REQUEST.remaining();
        }
        int bytes = next.write(source);
        connection.transferred(bytes);
        return bytes;
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        long bytes = next.write(sources, offset, length);
        connection.transferred(bytes);
        return bytes;
    }
}
