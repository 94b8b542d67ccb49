package dev.tapekv.internal.store.access;

import static java.util.Objects.requireNonNull;

import dev.tapekv.internal.disk.CacheLineLoader;
import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.index.IndexScan;
import dev.tapekv.internal.store.index.LiveRecords;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.Log;
import dev.tapekv.internal.store.log.Segment;
import dev.tapekv.internal.store.support.MemoryBlocks;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The records of database 0 in the order of the log, which memory and disks read fastest. A walk through the hash index meets
 * each key once, marks its record in a bitmap, and pins the segment. Any threads can then read the marked records without the
 * store's lock, whatever is overwritten or cleaned meanwhile.
 */
public final class LogScan implements AutoCloseable {
    private static final int ADDRESS_BYTES = 8;
    private static final int EXTENT_ADDRESSES = Segment.GRANULE_BYTES / ADDRESS_BYTES;
    private static final int BITMAP_BYTES = EXTENT_ADDRESSES / Byte.SIZE;
    private static final int BATCH_MARKS = 64;
    /** All that a small store takes. */
    private static final int FIRST_BLOCK_BYTES = 4 * BITMAP_BYTES;

    private final Disk disk;
    private final List<Mapping> blocks = new ArrayList<>();
    private final AtomicInteger holders = new AtomicInteger(1);
    private ByteBuffer unusedBitmaps = ByteBuffer.allocate(0);

    /** By address. No other segment gets the addresses of one that is pinned. */
    private @Nullable ByteBuffer[] bitmaps = {};

    private final SortedMap<Integer, Extent> extents = new TreeMap<>();
    private final CacheLineLoader loader = new CacheLineLoader(BATCH_MARKS);

    private final long[] addresses = new long[IndexScan.PAGE_SLOTS];
    private int nextTag;
    private boolean marking = true;

    public LogScan(Disk disk) {
        this.disk = disk;
    }

    /** Under the store's lock. Call it until it returns false. */
    public boolean markSome(LiveRecords records) {
        Log log = records.log();
        int count = IndexScan.readPage(records.index(0), nextTag, addresses);
        for (int i = 0; i < count; i++) {
            ensureExtent(log, addresses[i]);
        }
        for (int from = 0; from < count; from += BATCH_MARKS) {
            mark(from, Math.min(count, from + BATCH_MARKS));
        }
        nextTag = IndexScan.nextPage(records.index(0), nextTag);
        if (nextTag == 0) {
            endMarking();
        }
        return marking;
    }

    private void ensureExtent(Log log, long address) {
        int number = extentOf(address);
        if (number >= bitmaps.length) {
            bitmaps = Arrays.copyOf(bitmaps, 2 * number + 1);
        }
        if (bitmaps[number] == null) {
            ByteBuffer marks = newBitmap();
            extents.put(number, new Extent(log, log.positionOf(address) & -Segment.GRANULE_BYTES, marks));
            bitmaps[number] = marks;
        }
    }

    private void mark(int from, int to) {
        loader.start(bitmaps, 1);
        for (int i = from; i < to; i++) {
            loader.add(extentOf(addresses[i]), byteOf(addresses[i]), BITMAP_BYTES);
        }
        loader.fetch();
        for (int i = from; i < to; i++) {
            ByteBuffer marks = requireNonNull(bitmaps[extentOf(addresses[i])]);
            int offset = byteOf(addresses[i]);
            marks.put(offset, (byte) (marks.get(offset) | 1 << (addresses[i] & 7)));
        }
    }

    private static int extentOf(long address) {
        return (int) (address >>> Integer.numberOfTrailingZeros(EXTENT_ADDRESSES));
    }

    private static int byteOf(long address) {
        return ((int) address & (EXTENT_ADDRESSES - 1)) >>> 3;
    }

    private ByteBuffer newBitmap() {
        if (!unusedBitmaps.hasRemaining()) {
            Mapping block = disk.allocate(blocks.isEmpty() ? FIRST_BLOCK_BYTES : MemoryBlocks.BLOCK_BYTES);
            blocks.add(block);
            unusedBitmaps = block.buffer().duplicate();
        }
        int start = unusedBitmaps.position();
        unusedBitmaps.position(start + BITMAP_BYTES);
        return unusedBitmaps.slice(start, BITMAP_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Once all is marked. Each may be read by another thread. */
    public List<Extent> extents() {
        return List.copyOf(extents.values());
    }

    private synchronized void endMarking() {
        if (marking) {
            marking = false;
            release();
        }
    }

    private void release() {
        if (holders.decrementAndGet() == 0) {
            blocks.forEach(Mapping::close);
        }
    }

    /** Needless once every extent has been read to its end. */
    @Override
    public void close() {
        extents().forEach(Extent::close);
        endMarking();
    }

    /** The marked records that start in one granule of the log. */
    public final class Extent {
        private final Segment segment;
        private final long start;
        private final ByteBuffer marks;
        private int nextOffset;
        private long word;
        private boolean closed;

        private Extent(Log log, long start, ByteBuffer marks) {
            this.start = start;
            this.marks = marks;
            segment = log.segmentAt(start);
            segment.pin();
            holders.incrementAndGet();
        }

        /**
         * Shows records until the visitor returns false, and returns false once none are left. They may have expired. The
         * entry counts those that are damaged, and a large value cannot be read through it.
         */
        public synchronized boolean read(Entry entry, Predicate<Entry> visitor) {
            if (closed) {
                throw new IllegalStateException("the scan is closed");
            }
            while (true) {
                for (; word == 0; nextOffset += Long.BYTES) {
                    if (nextOffset == BITMAP_BYTES) {
                        close();
                        return false;
                    }
                    word = marks.getLong(nextOffset);
                }
                long bit = (long) (nextOffset - Long.BYTES) * Byte.SIZE + Long.numberOfTrailingZeros(word);
                word &= word - 1;
                if (!entry.load(segment, start + bit * ADDRESS_BYTES) || entry.kind() != RecordLayout.PUT) {
                    entry.skipDamaged(1);
                } else if (!visitor.test(entry)) {
                    return true;
                }
            }
        }

        private synchronized void close() {
            if (!closed) {
                closed = true;
                segment.release();
                release();
            }
        }
    }
}
