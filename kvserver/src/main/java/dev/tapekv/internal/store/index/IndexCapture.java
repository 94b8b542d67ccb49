package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.TAG_BITS;
import static dev.tapekv.internal.store.index.IndexPages.PAGE_BYTES;
import static dev.tapekv.internal.store.index.IndexPages.SLOTS;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.Bytes;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Copies a hash index, a few pages at a time in tag order, while writes go on. It notes each change to a page that it
 * has passed, so the pages and those changes together are the index as it is when the capture ends. Copying pages before
 * they change would not do: random writes reach every page within milliseconds.
 *
 * <p>One thread uses it, under the store's read lock unless noted.
 */
public final class IndexCapture implements AutoCloseable {
    /** What {@link #pageTable} has for each page: {@code [depth:2][fill:2]}. */
    static final int PAGE_ENTRY_BYTES = 2 * Short.BYTES;

    private final HashIndex index;
    private ByteBuffer pageTable = Bytes.buffer(64);
    private SlotChanges noted;
    private SlotChanges taken;
    private int nextTag;

    public IndexCapture(Disk disk, HashIndex index) {
        this.index = index;
        noted = new SlotChanges(disk);
        taken = new SlotChanges(disk);
        index.capture = this;
    }

    /** Such an index is better saved {@link #asInserts}. */
    public static boolean isSmall(HashIndex index) {
        return index.pages.count() == 1;
    }

    /** About what saving an index takes. */
    public static long bytesFor(HashIndex index) {
        return isSmall(index)
                ? index.size() * SlotChanges.CHANGE_BYTES
                : (long) index.pages.count() * (PAGE_BYTES + PAGE_ENTRY_BYTES);
    }

    /** The changes that make an empty index into this small one. */
    public static ByteBuffer asInserts(HashIndex index) {
        ByteBuffer inserts = Bytes.buffer((int) bytesFor(index));
        for (int at = 0; at < SLOTS && inserts.hasRemaining(); at++) {
            long value = index.pages.get(IndexPages.slot(0, at));
            if (value != 0) {
                SlotChanges.put(inserts, index.hashOf(value, at), SlotChanges.NO_ADDRESS, HashIndex.addressOf(value));
            }
        }
        return inserts.flip();
    }

    public int space() {
        return index.space;
    }

    /** Not once a clear has replaced the index, or if more changes came than there was room for. */
    public boolean isGood(LiveRecords records) {
        return records.index(index.space) == index && !noted.hasOverflowed() && !taken.hasOverflowed();
    }

    public boolean hasMore() {
        return nextTag < 1 << TAG_BITS;
    }

    /** Adds as many of the next pages to an empty buffer as fit, and returns whether there were any. */
    public boolean read(ByteBuffer target) {
        while (hasMore() && target.remaining() >= PAGE_BYTES) {
            int page = index.pageOfTag(nextTag);
            index.pages.copy(page, target);
            if (!pageTable.hasRemaining()) {
                pageTable = Bytes.buffer(2 * pageTable.capacity()).put(pageTable.flip());
            }
            pageTable.putShort((short) index.depthOf(page)).putShort((short) index.fillOf(page));
            nextTag += 1 << (TAG_BITS - index.depthOf(page));
        }
        return target.position() > 0;
    }

    /** Once all pages have been read. Needs no lock. */
    public ByteBuffer pageTable() {
        return pageTable.slice(0, pageTable.position());
    }

    /** From the index, under the write lock. */
    void changed(long hash, long oldAddress, long newAddress) {
        if (HashIndex.tagOf(hash) < nextTag) {
            noted.add(hash, oldAddress, newAddress);
        }
    }

    /** The changes since the last call. They are good, without the lock, until the next. */
    public List<ByteBuffer> takeChanges() {
        SlotChanges full = noted;
        noted = taken;
        taken = full;
        return full.take();
    }

    /** Stops noting changes. */
    public void end() {
        if (index.capture == this) {
            index.capture = null;
        }
    }

    /** After {@link #end}. Needs no lock. */
    @Override
    public void close() {
        noted.close();
        taken.close();
    }
}
