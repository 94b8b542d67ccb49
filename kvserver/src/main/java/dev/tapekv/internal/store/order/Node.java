package dev.tapekv.internal.store.order;

import dev.tapekv.internal.store.format.Bytes;
import java.nio.ByteBuffer;

/**
 * A movable view of one page of the tree.
 *
 * <pre>
 * page:   [count:2][level:1][sizeShift:1][prefixBytes:4][prefix][slot 0][slot 1]...  free  ...[body 1][body 0]
 * slot, from its top bit:  [head:32][headBytes:3][expires:1][bodyOffset:28]
 * body in a leaf:          [expiry:8, if it expires][tail]
 * body in an inner node:   [earliestExpiry:8][keyCount:8][child:4][tail]
 * </pre>
 *
 * A key is the page's prefix, then its head, then its tail. Heads compare as numbers, so a search seldom leaves the
 * slots. Bodies lie in order with no gaps, so a range reads adjacent cache lines. An inner node's key is the least that
 * its child may hold; the first child takes all that is less than the second's key, and has none of its own.
 */
@SuppressWarnings("NullAway.Init") // A view is of no use before it is on a page.
final class Node {
    /** The expiry of a key that has none. */
    static final long NEVER = Long.MAX_VALUE;

    static final int MAX_COUNT = 512;
    /** What an array that takes a key must have beyond the key's length. */
    static final int KEY_SLACK_BYTES = Long.BYTES + Integer.BYTES;

    private static final int LEVEL_OFFSET = 2;
    private static final int SIZE_SHIFT_OFFSET = 3;
    private static final int PREFIX_BYTES_OFFSET = 4;
    private static final int HEADER_BYTES = 8;
    private static final int SLOT_BYTES = Long.BYTES;
    private static final int HEAD_BYTES = Integer.BYTES;
    private static final int RANK_SHIFT = 29;
    private static final long EXPIRES = 1L << 28;
    private static final int KEY_COUNT_OFFSET = 8;
    private static final int CHILD_OFFSET = 16;
    private static final int INNER_FIELD_BYTES = 20;
    private static final int CACHE_LINE_BYTES = 64;

    private final NodePages pages;
    private ByteBuffer memory;
    private int page;
    private int start;
    private int count;
    private int level;
    private int pageBytes;
    private int prefixBytes;
    private int slots;

    /** Keeps the compiler from dropping loads whose values nobody needs. */
    @SuppressWarnings("UnusedVariable")
    private int sink;

    Node(NodePages pages) {
        this.pages = pages;
    }

    Node on(int newPage) {
        ByteBuffer chunk = pages.chunkOf(newPage);
        memory = chunk;
        page = newPage;
        start = NodePages.offsetOf(newPage);
        long header = chunk.getLong(start);
        count = (char) header;
        level = (byte) (header >>> (LEVEL_OFFSET * Byte.SIZE));
        pageBytes = 1 << (byte) (header >>> (SIZE_SHIFT_OFFSET * Byte.SIZE));
        prefixBytes = (int) (header >>> (PREFIX_BYTES_OFFSET * Byte.SIZE));
        slots = start + slotsOffset(prefixBytes);
        return this;
    }

    /** Pulls a leaf into the CPU's cache with its misses overlapping, where a search would take them one by one. */
    void prefetch(int leaf) {
        ByteBuffer chunk = pages.chunkOf(leaf);
        int first = NodePages.offsetOf(leaf);
        int sum = 0;
        for (int at = 0; at < NodePages.UNIT_BYTES; at += CACHE_LINE_BYTES) {
            sum += chunk.get(first + at);
        }
        sink = sum;
    }

    /** Moves to a new, empty page that has at least this many bytes. */
    Node create(int newLevel, int bytes, byte[] prefix, int newPrefixBytes) {
        int sizeShift = Math.max(NodePages.UNIT_SHIFT, Integer.SIZE - Integer.numberOfLeadingZeros(bytes - 1));
        int created = pages.allocate(1 << sizeShift);
        int at = NodePages.offsetOf(created);
        pages.chunkOf(created)
                .putShort(at, (short) 0)
                .put(at + LEVEL_OFFSET, (byte) newLevel)
                .put(at + SIZE_SHIFT_OFFSET, (byte) sizeShift)
                .putInt(at + PREFIX_BYTES_OFFSET, newPrefixBytes)
                .put(at + HEADER_BYTES, prefix, 0, newPrefixBytes);
        return on(created);
    }

    /** What a page takes before its first entry. */
    static int slotsOffset(int prefixBytes) {
        return (int) Bytes.roundUp(HEADER_BYTES + prefixBytes, SLOT_BYTES);
    }

    /** What an entry takes, given how much of its key follows the prefix. */
    static int entryBytes(int level, int suffixBytes, long expiry) {
        return SLOT_BYTES + fieldBytes(level, expiry != NEVER) + Math.max(0, suffixBytes - HEAD_BYTES);
    }

    private static int fieldBytes(int level, boolean expires) {
        return level > 0 ? INNER_FIELD_BYTES : expires ? Long.BYTES : 0;
    }

    int page() {
        return page;
    }

    int pageBytes() {
        return pageBytes;
    }

    int count() {
        return count;
    }

    /** 0 for a leaf. */
    int level() {
        return level;
    }

    boolean isUnderfull() {
        return count < 2 || freeBytes() > pageBytes / 4 * 3;
    }

    private int freeBytes() {
        return bodyEnd(count) - slots - count * SLOT_BYTES;
    }

    private long slot(int index) {
        return memory.getLong(slots + index * SLOT_BYTES);
    }

    private int body(long slot) {
        return start + (int) (slot & (EXPIRES - 1));
    }

    private int bodyEnd(int index) {
        return index == 0 ? start + pageBytes : body(slot(index - 1));
    }

    private int tail(long slot) {
        return body(slot) + fieldBytes(level, (slot & EXPIRES) != 0);
    }

    /** In an inner node, the earliest of the child's keys. */
    long expiry(int index) {
        long slot = slot(index);
        return level > 0 || (slot & EXPIRES) != 0 ? memory.getLong(body(slot)) : NEVER;
    }

    /** In a leaf, only from one time to another: {@link #NEVER} takes no room there. */
    void setExpiry(int index, long expiry) {
        memory.putLong(body(slot(index)), expiry);
    }

    long earliestExpiry() {
        long earliest = NEVER;
        for (int i = 0; i < count; i++) {
            earliest = Math.min(earliest, expiry(i));
        }
        return earliest;
    }

    /** How many keys the child holds, expired ones included. */
    long keyCount(int index) {
        return memory.getLong(body(slot(index)) + KEY_COUNT_OFFSET);
    }

    void setKeyCount(int index, long keyCount) {
        memory.putLong(body(slot(index)) + KEY_COUNT_OFFSET, keyCount);
    }

    int child(int index) {
        return memory.getInt(body(slot(index)) + CHILD_OFFSET);
    }

    void setChild(int index, int child) {
        memory.putInt(body(slot(index)) + CHILD_OFFSET, child);
    }

    void setChild(int index, int child, long keyCount, long earliestExpiry) {
        setChild(index, child);
        setKeyCount(index, keyCount);
        setExpiry(index, earliestExpiry);
    }

    int keyBytes(int index) {
        long slot = slot(index);
        return prefixBytes + headBytes(slot) + bodyEnd(index) - tail(slot);
    }

    private static int headBytes(long slot) {
        return (int) (slot >>> RANK_SHIFT) & 7;
    }

    /** Returns the key's length. The target must have {@link #KEY_SLACK_BYTES} more. */
    int copyKey(int index, byte[] target, int offset) {
        long slot = slot(index);
        int tail = tail(slot);
        int tailBytes = bodyEnd(index) - tail;
        copy(start + HEADER_BYTES, target, offset, prefixBytes);
        Bytes.putInt(target, offset + prefixBytes, Integer.reverseBytes((int) (slot >>> Integer.SIZE)));
        copy(tail, target, offset + prefixBytes + HEAD_BYTES, tailBytes);
        return prefixBytes + headBytes(slot) + tailBytes;
    }

    /** Most pieces are too short to repay a call, so they go a word at a time, and may overshoot. */
    private void copy(int from, byte[] target, int offset, int bytes) {
        if (bytes > 4 * Long.BYTES || from + bytes + Long.BYTES > memory.limit()) {
            memory.get(from, target, offset, bytes);
            return;
        }
        for (int done = 0; done < bytes; done += Long.BYTES) {
            Bytes.putLong(target, offset + done, memory.getLong(from + done));
        }
    }

    /** The child that may hold the key. */
    int childIndex(byte[] key, int offset, int length) {
        int found = search(key, offset, length);
        return found >= 0 ? found : ~found - 1;
    }

    /** The same, but quicker if the guess is right, as it is for most keys of a sorted batch. */
    int childIndex(byte[] key, int offset, int length, int guess) {
        if (guess < count && compareWithPrefix(key, offset, length) == 0) {
            long rank = rankOf(key, offset + prefixBytes, length - prefixBytes);
            if ((guess == 0 || slot(guess) >>> RANK_SHIFT < rank)
                    && (guess == count - 1 || rank < slot(guess + 1) >>> RANK_SHIFT)) {
                return guess;
            }
        }
        return childIndex(key, offset, length);
    }

    /** The key's index, or the complement of where it would go. */
    int search(byte[] key, int offset, int length) {
        int low = level > 0 ? 1 : 0;
        int high = count;
        int order = compareWithPrefix(key, offset, length);
        if (order != 0) {
            return ~(order > 0 ? high : low);
        }
        long rank = rankOf(key, offset + prefixBytes, length - prefixBytes);
        int tailOffset = offset + prefixBytes + HEAD_BYTES;
        int tailBytes = Math.max(0, length - prefixBytes - HEAD_BYTES);
        while (low < high) {
            int middle = (low + high) >>> 1;
            long slot = slot(middle);
            long difference = rank - (slot >>> RANK_SHIFT);
            if (difference == 0) {
                difference = compare(key, tailOffset, tailBytes, tail(slot), bodyEnd(middle) - tail(slot));
                if (difference == 0) {
                    return middle;
                }
            }
            low = difference > 0 ? middle + 1 : low;
            high = difference > 0 ? high : middle;
        }
        return ~low;
    }

    private int compareWithPrefix(byte[] key, int offset, int length) {
        return compare(key, offset, Math.min(length, prefixBytes), start + HEADER_BYTES, prefixBytes);
    }

    private int compare(byte[] key, int offset, int length, int at, int bytes) {
        int common = Math.min(length, bytes);
        int done = 0;
        while (done + Long.BYTES <= common && Bytes.getLong(key, offset + done) == memory.getLong(at + done)) {
            done += Long.BYTES;
        }
        for (; done < common; done++) {
            int difference = (key[offset + done] & 0xFF) - (memory.get(at + done) & 0xFF);
            if (difference != 0) {
                return difference;
            }
        }
        return length - bytes;
    }

    /** A slot's head and the head's length as one number, which sorts as the bytes do. */
    private static long rankOf(byte[] key, int offset, int suffixBytes) {
        if (suffixBytes >= HEAD_BYTES) {
            return Integer.toUnsignedLong(Integer.reverseBytes(Bytes.getInt(key, offset))) << 3 | HEAD_BYTES;
        }
        long head = 0;
        for (int i = 0; i < suffixBytes; i++) {
            head |= (key[offset + i] & 0xFFL) << ((HEAD_BYTES - 1 - i) * Byte.SIZE);
        }
        return head << 3 | suffixBytes;
    }

    /** Whether {@link #insert} would take this key. */
    boolean accepts(byte[] key, int offset, int length, long expiry) {
        return count < MAX_COUNT
                && entryBytes(level, length - prefixBytes, expiry) <= freeBytes()
                && compareWithPrefix(key, offset, length) == 0;
    }

    /** In an inner node the caller then sets the child and its count, and the first key is given as empty. */
    void insert(int index, byte[] key, int offset, int length, long expiry) {
        int suffixBytes = Math.max(0, length - prefixBytes);
        int bodyBytes = entryBytes(level, suffixBytes, expiry) - SLOT_BYTES;
        int body = bodyEnd(index) - bodyBytes;
        moveBodies(index, -bodyBytes);
        for (int at = slots + count * SLOT_BYTES; at > slots + index * SLOT_BYTES; at -= SLOT_BYTES) {
            memory.putLong(at, memory.getLong(at - SLOT_BYTES) - bodyBytes);
        }
        long flags = level == 0 && expiry != NEVER ? EXPIRES : 0;
        long slot = rankOf(key, offset + prefixBytes, suffixBytes) << RANK_SHIFT | flags | (body - start);
        memory.putLong(slots + index * SLOT_BYTES, slot);
        if (tail(slot) > body) {
            memory.putLong(body, expiry);
        }
        if (suffixBytes > HEAD_BYTES) {
            memory.put(tail(slot), key, offset + prefixBytes + HEAD_BYTES, suffixBytes - HEAD_BYTES);
        }
        setCount(count + 1);
    }

    void remove(int index) {
        int bodyBytes = bodyEnd(index) - body(slot(index));
        moveBodies(index + 1, bodyBytes);
        for (int at = slots + index * SLOT_BYTES; at < slots + (count - 1) * SLOT_BYTES; at += SLOT_BYTES) {
            memory.putLong(at, memory.getLong(at + SLOT_BYTES) + bodyBytes);
        }
        setCount(count - 1);
    }

    private void moveBodies(int firstIndex, int distance) {
        if (firstIndex < count && distance != 0) {
            int lowest = bodyEnd(count);
            memory.put(lowest + distance, memory, lowest, bodyEnd(firstIndex) - lowest);
        }
    }

    private void setCount(int newCount) {
        count = newCount;
        memory.putShort(start, (short) newCount);
    }

    /** Copies the page to another of its size, frees it, and follows. */
    void moveTo(int newPage) {
        pages.chunkOf(newPage).put(NodePages.offsetOf(newPage), memory, start, pageBytes);
        pages.free(page, pageBytes);
        on(newPage);
    }
}
