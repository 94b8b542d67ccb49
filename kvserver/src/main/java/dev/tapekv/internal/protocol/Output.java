package dev.tapekv.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.memory.Chunk;
import dev.tapekv.internal.memory.ChunkPool;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.PinnedValue;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a connection has yet to send, as a queue of chunks. A large value stays in its pinned segment, and
 * passes through its chunk piece by piece as the client takes it. Offsets count from the first byte that the connection ever wrote.
 */
public final class Output {
    private static final byte[] NO_ROOM = {};
    private static final int CHECK_SLICE_BYTES = 256 << 10;
    private static final int MAX_HEAP_BYTES = 128 << 10;

    private final ChunkPool pool;
    private final MemoryQuota quota;
    private @Nullable Chunk head;
    private @Nullable Chunk tail;
    private long sentOffset;
    private boolean checksLate;
    private boolean mayWaitLong;

    // The chunk being written, unpacked so that RespReply can fill it directly.
    byte[] bytes = NO_ROOM;
    int position;
    private long bytesOffset;

    public Output(ChunkPool pool, MemoryQuota quota) {
        this.pool = pool;
        this.quota = quota;
    }

    /**
     * Has large values checked a slice at a time when their turn to be sent comes, and not when they are looked up. Then
     * clients that ask for gigabytes cannot hold up the others, and those that never read cost nothing. A long queue waits off the heap.
     */
    public void prepareForSlowReader() {
        checksLate = true;
        mayWaitLong = true;
    }

    boolean checksLate() {
        return checksLate;
    }

    public long writtenOffset() {
        return bytesOffset + position;
    }

    public long sentOffset() {
        return sentOffset;
    }

    public long unsentBytes() {
        return writtenOffset() - sentOffset;
    }

    /** Makes room for a few bytes at {@link #position}. */
    void ensureRoom(int count) {
        if (bytes.length - position < count) {
            startChunk();
        }
    }

    public void write(byte[] source, int offset, int count) {
        if (count <= bytes.length - position) {
            System.arraycopy(source, offset, bytes, position, count);
            position += count;
        } else {
            writeAcrossChunks(source, offset, count);
        }
    }

    private void writeAcrossChunks(byte[] source, int offset, int count) {
        int done = 0;
        while (done < count) {
            ensureRoom(1);
            int part = Math.min(count - done, bytes.length - position);
            System.arraycopy(source, offset + done, bytes, position, part);
            position += part;
            done += part;
        }
    }

    /** Queues the entry's large value without copying it. Its header has just been written, with room to spare. */
    void writePinned(Entry entry, int headerBytes) {
        Chunk chunk = requireNonNull(tail);
        chunk.value = entry.pin();
        chunk.unchecked = entry.isUnchecked() ? entry.pin() : null;
        chunk.headerBytes = headerBytes;
        chunk.length = position;
        stopWritingAt(writtenOffset() + entry.valueLength());
    }

    /** An empty one that draws on the same memory. */
    Output draft() {
        Output draft = new Output(pool, quota);
        draft.mayWaitLong = mayWaitLong;
        return draft;
    }

    /** Appends all of a draft, without copying. The draft must not be written to again. */
    public void takeOver(Output draft) {
        if (draft.head == null) {
            return;
        }
        long shift = writtenOffset();
        for (Chunk chunk = draft.head; chunk != null; chunk = chunk.next) {
            chunk.streamOffset += shift;
        }
        append(draft.head);
        tail = draft.tail;
        bytes = draft.bytes;
        position = draft.position;
        bytesOffset = draft.bytesOffset + shift;
        draft.head = null;
    }

    /** Takes back what was written from {@code offset} on: an earlier {@link #writtenOffset} that has not been sent. */
    public void truncate(long offset) {
        if (offset == writtenOffset()) {
            return;
        }
        Chunk last = requireNonNull(head);
        while (last.next != null && last.next.streamOffset <= offset) {
            last = last.next;
        }
        pool.moveOnHeap(last);
        giveBackFrom(last.next);
        last.next = null;
        unpin(last);
        tail = last;
        bytes = last.bytes;
        bytesOffset = last.streamOffset;
        position = (int) (offset - bytesOffset);
    }

    /**
     * Copies unsent bytes before {@code endOffset}, as many as fit. They stay queued until {@link #markSent}. If it copies
     * none, it has checked a slice of a large value instead.
     */
    public void copyTo(ByteBuffer target, long endOffset) {
        long offset = sentOffset;
        long end = Math.min(endOffset, offset + target.remaining());
        for (Chunk chunk = head; chunk != null && offset < end; chunk = chunk.next) {
            if (chunk.value != null) {
                pool.moveOnHeap(chunk);
            }
            if (chunk.unchecked != null) {
                copyUpToUnchecked(chunk, chunk.unchecked, target, offset, end);
                return;
            }
            if (chunk.value != null && sentOffset == chunk.streamOffset + chunk.length) {
                chunk.streamOffset = sentOffset;
                chunk.length = chunk.value.read(chunk.bytes, 0, Chunk.BYTES);
            }
            int count = (int) (Math.min(chunk.streamOffset + lengthOf(chunk), end) - offset);
            chunk.copyTo(target, (int) (offset - chunk.streamOffset), count);
            offset += count;
            if (offset < endOf(chunk)) {
                return;
            }
        }
    }

    private void copyUpToUnchecked(Chunk chunk, PinnedValue value, ByteBuffer target, long offset, long end) {
        long headerOffset = chunk.streamOffset + chunk.length - chunk.headerBytes;
        if (sentOffset < headerOffset) {
            chunk.copyTo(target, (int) (offset - chunk.streamOffset), (int) (Math.min(headerOffset, end) - offset));
            return;
        }
        try {
            for (int done = 0; done < CHECK_SLICE_BYTES && value.remaining() > 0; ) {
                done += value.read(pool.scratch, 0, pool.scratch.length);
            }
            if (value.remaining() == 0) {
                value.close();
                chunk.unchecked = null;
            }
        } catch (DamagedDataException e) {
            replaceWithError(chunk, e);
        }
    }

    /** The line takes the place of the value's last bytes, so that later offsets hold and its line break follows. */
    private void replaceWithError(Chunk chunk, DamagedDataException damage) {
        byte[] line = ("-" + ErrorReplies.lineFor(damage)).getBytes(UTF_8);
        sentOffset = endOf(chunk) - line.length;
        unpin(chunk);
        chunk.streamOffset = sentOffset;
        chunk.length = line.length;
        System.arraycopy(line, 0, chunk.bytes, 0, line.length);
    }

    public void markSent(long count) {
        sentOffset += count;
        while (head != null && endOf(head) <= sentOffset) {
            Chunk done = head;
            head = done.next;
            giveBack(done);
        }
        if (head == null) {
            tail = null;
            stopWritingAt(sentOffset);
        }
    }

    /** Drops all that is unsent. */
    public void discard() {
        giveBackFrom(head);
        head = null;
        markSent(unsentBytes());
    }

    private void startChunk() {
        Chunk full = tail;
        Chunk chunk = pool.take(quota);
        chunk.streamOffset = writtenOffset();
        append(chunk);
        tail = chunk;
        bytes = chunk.bytes;
        bytesOffset = chunk.streamOffset;
        position = 0;
        if (full != null && mayWaitLong && full.streamOffset - sentOffset > MAX_HEAP_BYTES) {
            pool.moveOffHeap(full);
        }
    }

    private void append(Chunk chunk) {
        if (tail == null) {
            head = chunk;
        } else {
            tail.length = lengthOf(tail);
            tail.next = chunk;
        }
    }

    private void stopWritingAt(long offset) {
        bytes = NO_ROOM;
        bytesOffset = offset;
        position = 0;
    }

    private int lengthOf(Chunk chunk) {
        return chunk == tail && bytes != NO_ROOM ? position : chunk.length;
    }

    private long endOf(Chunk chunk) {
        return chunk.streamOffset + lengthOf(chunk) + (chunk.value == null ? 0 : chunk.value.remaining());
    }

    private void giveBackFrom(@Nullable Chunk first) {
        for (Chunk chunk = first; chunk != null; ) {
            Chunk next = chunk.next;
            giveBack(chunk);
            chunk = next;
        }
    }

    private void giveBack(Chunk chunk) {
        unpin(chunk);
        pool.giveBack(chunk, quota);
    }

    private static void unpin(Chunk chunk) {
        if (chunk.unchecked != null) {
            chunk.unchecked.close();
            chunk.unchecked = null;
        }
        if (chunk.value != null) {
            chunk.value.close();
            chunk.value = null;
        }
    }
}
