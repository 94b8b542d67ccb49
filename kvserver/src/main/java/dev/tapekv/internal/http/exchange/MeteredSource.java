package dev.tapekv.internal.http.exchange;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.xnio.conduits.AbstractStreamSourceConduit;
import org.xnio.conduits.StreamSourceConduit;

/** Tells an {@link HttpConnection} what is read from it. */
final class MeteredSource extends AbstractStreamSourceConduit<StreamSourceConduit> {
    private final HttpConnection connection;

    MeteredSource(StreamSourceConduit next, HttpConnection connection) {
        super(next);
        this.connection = connection;
    }

    HttpConnection connection() {
        return connection;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        connection.beforeRead();
        int bytes = next.read(target);
        connection.afterRead(bytes);
        return bytes;
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        connection.beforeRead();
        long bytes = next.read(targets, offset, length);
        connection.afterRead(bytes);
        return bytes;
    }

    @Override
    public long transferTo(long position, long count, FileChannel target) throws IOException {
        long bytes = next.transferTo(position, count, target);
        connection.afterRead(bytes);
        return bytes;
    }
}
