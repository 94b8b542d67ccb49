package dev.tapekv.internal.command.keys;

import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** A walk over the store for the keys that match a pattern, in slices that each do a bounded amount of work. */
final class KeySearch {
    /** A millisecond or two. Work is counted as {@code CommandContext.spend} counts it. */
    static final long SLICE_WORK_BYTES = 8 << 20;

    /** A step that finds too few keys has passed over thousands of empty slots. */
    static final long SPARSE_STEP_WORK_BYTES = 128 << 10;

    private static final int STEP_KEYS = 16;
    private static final int KEY_WORK_BYTES = 1 << 10;
    private static final int MATCH_STEP_WORK_BYTES = 8;
    private static final int KEY_HEAP_BYTES = 32;

    private final Glob pattern;
    private final MemoryQuota quota;
    private final Queue<byte[]> found = new ArrayDeque<>();
    private long cursor;
    private boolean finished;
    private long seenKeys;
    private long workBytes;
    private long heldBytes;

    KeySearch(Glob pattern, long cursor, MemoryQuota quota) {
        this.pattern = pattern;
        this.cursor = cursor;
        this.quota = quota;
    }

    /** Goes on until it has looked at about {@code maxKeys} in all, or has done a slice. Returns the work done. */
    long walk(ReadAccess store, Entry entry, long maxKeys) {
        workBytes = 0;
        Consumer<Entry> visitor = this::visit;
        int stepKeys = Math.max(1, STEP_KEYS / Math.max(1, pattern.stepsPerByte())); // A step cannot be cut short.
        while (!finished && seenKeys < maxKeys && workBytes < SLICE_WORK_BYTES) {
            int wanted = (int) Math.min(maxKeys - seenKeys, stepKeys);
            long seenBefore = seenKeys;
            cursor = store.scan(cursor, wanted, entry, visitor);
            finished = cursor == 0;
            workBytes += seenKeys - seenBefore < wanted ? SPARSE_STEP_WORK_BYTES : 0;
        }
        return workBytes;
    }

    boolean isFinished() {
        return finished;
    }

    long cursor() {
        return cursor;
    }

    int foundCount() {
        return found.size();
    }

    /** Moves about {@code maxBytes} of the keys found into a reply. */
    void writeFound(Reply reply, long maxBytes) {
        long start = reply.position();
        while (!found.isEmpty() && reply.position() - start < maxBytes) {
            byte[] key = found.remove();
            release(heapBytes(key.length));
            reply.bulk(key);
        }
    }

    /** Forgets the keys found, and gives their memory back. */
    void discardFound() {
        found.clear();
        release(heldBytes);
    }

    private void visit(Entry entry) {
        Slice key = entry.key();
        seenKeys++;
        workBytes += KEY_WORK_BYTES
                + entry.valueLength()
                + key.length() * (1L + (long) MATCH_STEP_WORK_BYTES * pattern.stepsPerByte());
        if (pattern.matches(key)) {
            quota.reserve(heapBytes(key.length()));
            heldBytes += heapBytes(key.length());
            found.add(key.toBytes());
        }
    }

    private void release(long bytes) {
        quota.release(bytes);
        heldBytes -= bytes;
    }

    private static long heapBytes(int keyBytes) {
        return (long) keyBytes + KEY_HEAP_BYTES;
    }
}
