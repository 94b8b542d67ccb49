package dev.tapekv.internal.memory;

import dev.tapekv.internal.store.log.PinnedValue;
import org.jspecify.annotations.Nullable;

/** A pooled buffer. In an {@code Output} it is a link of the queue: some bytes, and perhaps a large value after them. */
public final class Chunk {
    public static final int BYTES = 16 << 10;

    public final byte[] bytes = new byte[BYTES];

    /** Where {@code bytes[0]} lies in the connection's stream of replies. */
    public long streamOffset;

    /** Set once the chunk is no longer written to. */
    public int length;

    public @Nullable PinnedValue value;

    /** A second pin of a value that is yet to be checked. Until it has been read through, its header is held back. */
    public @Nullable PinnedValue unchecked;

    public int headerBytes;

    public @Nullable Chunk next;
}
