package dev.tapekv.internal.resp;

import dev.tapekv.internal.DaemonThreads;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** What a listener's TLS connections share. */
final class Tls implements AutoCloseable {
    /** More than the largest record, with its header and tag. */
    static final int RECORD_BYTES = 17 << 10;

    final ByteBuffer incoming = ByteBuffer.allocate(SharedBuffers.IO_BYTES);
    final ByteBuffer outgoing = ByteBuffer.allocate(SharedBuffers.IO_BYTES + 4 * RECORD_BYTES);

    /** A connection has at most one task waiting, so the connection limit bounds the queue. */
    final ExecutorService handshakes = Executors.newSingleThreadExecutor(new DaemonThreads("tapekv-tls"));

    private final SSLContext context;

    Tls(SSLContext context) {
        this.context = context;
    }

    SSLEngine newEngine() {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        return engine;
    }

    @Override
    public void close() {
        handshakes.shutdown();
    }
}
