package dev.tapekv.internal.command.keys;

import dev.tapekv.DamagedDataException;
import dev.tapekv.KeyRange;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A search for the keys that match a pattern, in slices that each do a bounded amount of work. A pattern with a literal
 * start goes through that range of the keys, and any other through the hash index.
 */
final class KeySearch {
    /** A step that finds too few keys has passed over thousands of empty slots. */
    static final long SPARSE_STEP_WORK_BYTES = 128 << 10;

    /** A millisecond or two. Work is counted as {@code CommandContext.spend} counts it. */
    private static final long SLICE_WORK_BYTES = 8 << 20;

    private static final int MAX_PAGE_KEYS = 4096;
    private static final int STEP_KEYS = 16;
    private static final int KEY_WORK_BYTES = 1 << 10;
    private static final int MATCH_STEP_WORK_BYTES = 8;
    private static final int KEY_HEAP_BYTES = 32;

    private final int database;
    private final Glob pattern;
    private final MemoryQuota quota;
    private final boolean stopsAtFirst;
    private final Queue<byte[]> found = new ArrayDeque<>();

    /** What is left of the range, if the pattern names one. */
    private @Nullable KeyRange range;

    private long cursor;
    private boolean finished;
    private boolean metDamage;
    private long seenKeys;
    private long workBytes;
    private long heldBytes;

    KeySearch(int database, Glob pattern, MemoryQuota quota, boolean stopsAtFirst) {
        this.database = database;
        this.pattern = pattern;
        this.quota = quota;
        this.stopsAtFirst = stopsAtFirst;
        range = pattern.prefix().length() == 0
                ? null
                : KeyRange.startingWith(pattern.prefix().toBytes());
    }

    /** Does a slice of the whole search, and returns the work done. */
    long walk(ReadAccess store, Entry entry) {
        workBytes = 0;
        if (range == null) {
            walkHashes(store, entry, Long.MAX_VALUE);
        } else {
            walkRange(store, range);
        }
        if (finished && metDamage && !(stopsAtFirst && !found.isEmpty())) {
            throw damage();
        }
        return workBytes;
    }

    static DamagedDataException damage() {
        return new DamagedDataException("some records are too damaged to name their keys, so this list may lack them;"
                + " SCAN gives all other keys before this error, and 'tapekv verify' says more");
    }

    /** Finds one page from a cursor on, in the range alone if that is small. Returns whether it was. */
    boolean pageInRange(ReadAccess store, long from, long count) {
        if (range == null) {
            return false;
        }
        int pageKeys = (int) Math.min(count, MAX_PAGE_KEYS);
        cursor = store.scanRange(
                from, pageKeys, Slice.of(range.from()).inSpace(database), endOf(range), this::visitUnlessSpent);
        if (cursor == ReadAccess.TOO_MANY || workBytes >= 2 * SLICE_WORK_BYTES) {
            discardFound();
            return false;
        }
        metDamage = store.unreadableKeys(database) > 0;
        return true;
    }

    private void visitUnlessSpent(Slice key) {
        if (workBytes < 2 * SLICE_WORK_BYTES) {
            visit(key);
        }
    }

    /** Finds one page from a cursor on, among about {@code count} keys of the whole store. */
    void page(ReadAccess store, Entry entry, long from, long count) {
        cursor = from;
        seenKeys = 0;
        workBytes = 0;
        walkHashes(store, entry, count);
    }

    private void walkHashes(ReadAccess store, Entry entry, long maxKeys) {
        long damagedBefore = entry.damagedSkipped();
        Consumer<Entry> visitor = each -> visit(each.key());
        int stepKeys = Math.max(1, STEP_KEYS / Math.max(1, pattern.stepsPerByte())); // A step cannot be cut short.
        while (!finished && seenKeys < maxKeys && workBytes < SLICE_WORK_BYTES) {
            int wanted = (int) Math.min(maxKeys - seenKeys, stepKeys);
            long seenBefore = seenKeys;
            cursor = store.scanKeys(database, cursor, wanted, entry, visitor);
            finished = cursor == 0 || (stopsAtFirst && !found.isEmpty());
            workBytes += seenKeys - seenBefore < wanted ? SPARSE_STEP_WORK_BYTES : 0;
        }
        metDamage |= entry.damagedSkipped() > damagedBefore;
    }

    private void walkRange(ReadAccess store, KeyRange left) {
        finished = store.keys(Slice.of(left.from()).inSpace(database), endOf(left), false, key -> {
            visit(key);
            if (workBytes >= SLICE_WORK_BYTES) {
                range = left.after(key.toBytes());
            }
            return workBytes < SLICE_WORK_BYTES;
        });
        metDamage = store.unreadableKeys(database) > 0;
    }

    private static @Nullable Slice endOf(KeyRange range) {
        byte[] to = range.to();
        return to == null ? null : Slice.of(to);
    }

    /** Forgets the keys found that do not pass. */
    void retain(Predicate<Slice> test) {
        for (int left = found.size(); left > 0; left--) {
            byte[] key = found.remove();
            if (test.test(Slice.of(key).inSpace(database))) {
                found.add(key);
            } else {
                release(heapBytes(key.length));
            }
        }
    }

    boolean isFinished() {
        return finished;
    }

    /** Whether a key may be missing, because its record is too damaged to name it. */
    boolean metDamage() {
        return metDamage;
    }

    long cursor() {
        return cursor;
    }

    long workBytes() {
        return workBytes;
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

    private void visit(Slice key) {
        seenKeys++;
        workBytes += KEY_WORK_BYTES + key.length() * (1L + (long) MATCH_STEP_WORK_BYTES * pattern.stepsPerByte());
        if (pattern.matches(key) && !(stopsAtFirst && !found.isEmpty())) {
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
