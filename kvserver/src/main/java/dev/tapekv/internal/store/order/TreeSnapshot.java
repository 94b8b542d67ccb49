package dev.tapekv.internal.store.order;

import static dev.tapekv.internal.store.order.NodePages.CHUNK_SHIFT;
import static dev.tapekv.internal.store.order.NodePages.CHUNK_UNITS;
import static dev.tapekv.internal.store.order.NodePages.UNIT_BYTES;
import static dev.tapekv.internal.store.order.NodePages.UNIT_SHIFT;

import dev.tapekv.internal.disk.Disk;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.concurrent.locks.Lock;

/**
 * A tree as it was at one moment, to be read once from front to back while merging goes on. A page that is about to
 * change is copied first, unless the reader has passed it. If those copies outgrow a quarter of the tree, the snapshot
 * is given up: memory is worth more than a quick start.
 */
public final class TreeSnapshot implements AutoCloseable {
    private static final long ALWAYS_ALLOWED_BYTES = 32 << 20;

    private final NodePages pages;
    /** Guards the tree, and all of this. */
    private final Lock lock;

    private final ByteBuffer description;
    private final int[] chunkBytes;
    private final long maxCopiedBytes;

    /** The units that were in use, and have been neither read nor copied. */
    private final BitSet wanted;

    private final NodePages copies;
    /** By chunk and unit: the number of its copy, plus one. */
    private final int[][] copyOfUnit;

    private int chunk;
    private int offset;
    private boolean closed;

    TreeSnapshot(Disk disk, NodePages pages, Lock lock, ByteBuffer description) {
        this.pages = pages;
        this.lock = lock;
        this.description = description;
        chunkBytes = pages.bytesWorthSaving();
        maxCopiedBytes = Math.max(ALWAYS_ALLOWED_BYTES, pages.allocatedBytes() / 4);
        wanted = pages.takenUnits();
        copies = new NodePages(disk);
        copyOfUnit = new int[chunkBytes.length][];
    }

    /** All that {@link TrailingTree#restore} needs besides the chunks. */
    public ByteBuffer description() {
        return description;
    }

    /** How large the memory for a saved chunk must be. */
    public static int capacityOfChunk(int chunk) {
        return NodePages.capacityOf(chunk);
    }

    public boolean hasMore() {
        return chunk < chunkBytes.length;
    }

    public boolean isAtStartOfChunk() {
        return offset == 0;
    }

    /** Adds the next bytes to {@code target}, up to the end of their chunk. False if the snapshot has been given up. */
    public boolean read(ByteBuffer target) {
        lock.lock();
        try {
            if (closed) {
                return false;
            }
            int bytes = Math.min(chunkBytes[chunk] - offset, target.remaining() & -UNIT_BYTES);
            int first = (chunk << CHUNK_SHIFT) + (offset >>> UNIT_SHIFT);
            int end = first + (bytes >>> UNIT_SHIFT);
            target.put(target.position(), pages.chunkOf(first), offset, bytes);
            for (int unit = first; unit < end && copyOfUnit[chunk] != null; unit++) {
                takeCopy(unit, target, target.position() + ((unit - first) << UNIT_SHIFT));
            }
            wanted.clear(first, end);
            target.position(target.position() + bytes);
            offset += bytes;
            if (offset == chunkBytes[chunk]) {
                copyOfUnit[chunk++] = null;
                offset = 0;
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    private void takeCopy(int unit, ByteBuffer target, int at) {
        int copy = copyOfUnit[chunk][unit & (CHUNK_UNITS - 1)] - 1;
        if (copy >= 0) {
            target.put(at, copies.chunkOf(copy), NodePages.offsetOf(copy), UNIT_BYTES);
            copies.free(copy, UNIT_BYTES);
        }
    }

    /** Under the lock, before a page is changed or freed. */
    void preserve(int page, int pageBytes) {
        try {
            for (int unit = page; unit < page + (pageBytes >>> UNIT_SHIFT); unit++) {
                if (wanted.get(unit)) {
                    copy(unit);
                }
            }
            if (copies.allocatedBytes() > maxCopiedBytes) {
                close();
            }
        } catch (OutOfMemoryError e) {
            close();
        }
    }

    private void copy(int unit) {
        int copy = copies.allocate(UNIT_BYTES);
        copies.chunkOf(copy).put(NodePages.offsetOf(copy), pages.chunkOf(unit), NodePages.offsetOf(unit), UNIT_BYTES);
        if (copyOfUnit[unit >>> CHUNK_SHIFT] == null) {
            copyOfUnit[unit >>> CHUNK_SHIFT] = new int[CHUNK_UNITS];
        }
        copyOfUnit[unit >>> CHUNK_SHIFT][unit & (CHUNK_UNITS - 1)] = copy + 1;
        wanted.clear(unit);
    }

    @Override
    public void close() {
        lock.lock();
        try {
            if (!closed) {
                closed = true;
                pages.snapshot = null;
                copies.close();
            }
        } finally {
            lock.unlock();
        }
    }
}
