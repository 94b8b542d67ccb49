package dev.tapekv.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tapekv.internal.memory.MemoryQuota;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** TLS on a socket that never blocks. Between turns it keeps only a partial record, or what the socket would not take. */
final class TlsTransport extends Transport {
    /** What an engine and its session keep on the heap, roughly. */
    private static final int ENGINE_BYTES = 12 << 10;

    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final Tls tls;
    private final SSLEngine engine;
    private final MemoryQuota quota;
    private final Runnable readAgain;
    private ByteBuffer unread = NOTHING;
    private ByteBuffer unsent = NOTHING;
    private boolean greeted;
    private boolean established;
    private boolean ended;
    private volatile boolean computing;

    /** @param readAgain called from another thread when a step of the handshake has been computed */
    TlsTransport(SocketChannel channel, Tls tls, MemoryQuota quota, Runnable readAgain) {
        super(channel);
        quota.reserve(ENGINE_BYTES);
        this.tls = tls;
        this.engine = tls.newEngine();
        this.quota = quota;
        this.readAgain = readAgain;
    }

    @Override
    int read(ByteBuffer target) throws IOException {
        if (computing) {
            return 0;
        }
        // No more is read than the target holds, and records only shrink when they are decrypted.
        ByteBuffer records = tls.incoming.clear().limit(target.remaining());
        putAll(unread, records);
        ended |= channel.read(records) < 0;
        records.flip();
        if (!greeted && records.hasRemaining()) {
            checkGreeting(records.get(0));
        }
        int start = target.position();
        try {
            decrypt(records, target);
        } catch (SSLException e) {
            encrypt(NOTHING); // The alert that tells the client why.
            throw e;
        }
        unread = replace(unread, records);
        int count = target.position() - start;
        return count == 0 && ended && !computing ? -1 : count;
    }

    @Override
    int write(ByteBuffer source) throws IOException {
        if (computing || !flush()) {
            return 0;
        }
        int start = source.position();
        encrypt(source);
        return source.position() - start;
    }

    @Override
    boolean flush() throws IOException {
        if (unsent.hasRemaining()) {
            channel.write(unsent);
            if (!unsent.hasRemaining()) {
                unsent = replace(unsent, NOTHING);
            }
        }
        return !unsent.hasRemaining();
    }

    @Override
    boolean isBusy() {
        return computing;
    }

    @Override
    boolean isMidway() {
        return !established || unread.hasRemaining();
    }

    @Override
    void shutdownOutput() throws IOException {
        engine.closeOutbound();
        encrypt(NOTHING);
        super.shutdownOutput();
    }

    /** A client that has left TLS off could make nothing of an alert. */
    private void checkGreeting(byte first) throws IOException {
        greeted = true;
        if (first == '*') {
            channel.write(
                    ByteBuffer.wrap("-ERR this port speaks only TLS: use tapekvs:// or --tls\r\n".getBytes(UTF_8)));
            throw new SSLException("the client does not speak TLS");
        }
    }

    private void decrypt(ByteBuffer records, ByteBuffer target) throws IOException {
        while (true) {
            HandshakeStatus step = engine.getHandshakeStatus();
            if (step == HandshakeStatus.NEED_TASK) {
                computeHandshakeStep();
                return;
            }
            if (step == HandshakeStatus.NEED_WRAP && !engine.isOutboundDone()) {
                encrypt(NOTHING);
                continue;
            }
            SSLEngineResult result = engine.unwrap(records, target);
            established |= result.getHandshakeStatus() == HandshakeStatus.FINISHED;
            if (result.getStatus() == Status.CLOSED) {
                // Makes the socket readable, so that the end is reported even if this read returns data.
                channel.shutdownInput();
                ended = true;
            }
            if (result.getStatus() != Status.OK) {
                return;
            }
        }
    }

    private void encrypt(ByteBuffer source) throws IOException {
        ByteBuffer records = tls.outgoing.clear();
        if (unsent.remaining() > SharedBuffers.IO_BYTES + Tls.RECORD_BYTES) {
            throw new SSLException("the client asks for handshake messages and does not read them");
        }
        putAll(unsent, records);
        SSLEngineResult result;
        do {
            result = engine.wrap(source, records);
            established |= result.getHandshakeStatus() == HandshakeStatus.FINISHED;
        } while (result.getStatus() == Status.OK && result.bytesProduced() > 0 && source.hasRemaining());
        if (result.getStatus() != Status.OK && source.hasRemaining()) {
            throw new SSLException("the TLS session has ended");
        }
        channel.write(records.flip());
        unsent = replace(unsent, records);
    }

    /** Signing takes milliseconds, which the actor does not have. */
    private void computeHandshakeStep() {
        computing = true;
        tls.handshakes.execute(() -> {
            try {
                for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
                    if (channel.isOpen()) {
                        task.run();
                    } else {
                        return;
                    }
                }
            } finally {
                computing = false;
                readAgain.run();
            }
        });
    }

    private static void putAll(ByteBuffer kept, ByteBuffer shared) {
        if (kept.hasRemaining()) {
            shared.put(kept);
        }
    }

    /** Gives up a kept buffer for a copy of what remains in a shared one. */
    private ByteBuffer replace(ByteBuffer kept, ByteBuffer rest) {
        // Copied first: reserving may evict another connection, whose last line passes through the shared buffer.
        ByteBuffer copy = rest.hasRemaining()
                ? ByteBuffer.allocate(rest.remaining()).put(rest).flip()
                : NOTHING;
        quota.reserve(copy.capacity());
        quota.release(kept.capacity());
        return copy;
    }
}
