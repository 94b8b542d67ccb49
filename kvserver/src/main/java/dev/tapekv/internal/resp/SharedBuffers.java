package dev.tapekv.internal.resp;

import dev.tapekv.internal.command.dispatch.Dispatcher;
import dev.tapekv.internal.memory.Chunk;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.protocol.Request;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The buffers that all connections use in turn. They stay in the CPU's cache, and an idle connection needs none. */
final class SharedBuffers {
    /** The most that one system call reads or writes. */
    static final int IO_BYTES = 64 << 10;

    final ByteBuffer socketBytes = ByteBuffer.allocateDirect(IO_BYTES);

    /** The window of an {@link Input}. A short unfinished request and one read after it fit in together. */
    final byte[] input = new byte[Chunk.BYTES + IO_BYTES];

    final ChunkPool chunks = new ChunkPool();
    final Request[] requests = new Request[Dispatcher.MAX_BATCH_REQUESTS];

    /** The input offset after each of {@link #requests}. */
    final int[] requestEnds = new int[Dispatcher.MAX_BATCH_REQUESTS];

    SharedBuffers() {
        Arrays.setAll(requests, index -> new Request());
    }

    /** Keeps the requests from holding on to a connection's own buffer, which may be huge. */
    void forget(byte[] unused) {
        for (Request request : requests) {
            request.forget(unused);
        }
    }
}
