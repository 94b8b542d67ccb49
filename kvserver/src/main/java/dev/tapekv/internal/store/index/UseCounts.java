package dev.tapekv.internal.store.index;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.disk.Mapping;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * How often each key has been read lately, from 0 to 3, for a store that evicts. Two bits for each hash, outside the heap, with
 * enough of them that few keys share. Readers count under the read lock; now and then one overwrites another's count, which
 * costs nothing but accuracy. All else needs the write lock.
 */
public final class UseCounts implements AutoCloseable {
    private static final int MAX_COUNT = 3;
    private static final int COUNTS_PER_KEY = 8;
    private static final int PAGE_SHIFT = 16;
    private static final int PAGE_BYTES = 1 << PAGE_SHIFT;
    private static final int COUNTS_PER_PAGE = 4 * PAGE_BYTES;

    private final Disk disk;
    private Mapping[] mappings;
    /** A power of two of them. */
    private ByteBuffer[] pages;

    UseCounts(Disk disk) {
        this.disk = disk;
        mappings = new Mapping[] {disk.allocate(PAGE_BYTES)};
        pages = new ByteBuffer[] {mappings[0].buffer()};
    }

    /** Each half of a grown table starts as a copy of the old one, so every key keeps its count. */
    public void makeRoomFor(long keys) {
        while ((long) pages.length * COUNTS_PER_PAGE < keys * COUNTS_PER_KEY) {
            Mapping[] grown = Arrays.copyOf(mappings, 2 * mappings.length);
            for (int i = 0; i < mappings.length; i++) {
                grown[mappings.length + i] = disk.allocate(PAGE_BYTES);
                grown[mappings.length + i].buffer().put(0, pages[i], 0, PAGE_BYTES);
            }
            mappings = grown;
            pages = Arrays.stream(grown).map(Mapping::buffer).toArray(ByteBuffer[]::new);
        }
    }

    void noteUse(long hash) {
        if (countOf(hash) < MAX_COUNT) {
            add(hash, 1);
        }
    }

    public int countOf(long hash) {
        return pageOf(hash).get(offsetOf(hash)) >>> shiftOf(hash) & MAX_COUNT;
    }

    /** Takes one from the key's count, and returns whether there was any. */
    public boolean spend(long hash) {
        boolean used = countOf(hash) > 0;
        if (used) {
            add(hash, -1);
        }
        return used;
    }

    /** Or the next key to come would inherit it. */
    void forget(long hash) {
        add(hash, -countOf(hash));
    }

    private void add(long hash, int delta) {
        ByteBuffer page = pageOf(hash);
        page.put(offsetOf(hash), (byte) (page.get(offsetOf(hash)) + (delta << shiftOf(hash))));
    }

    private ByteBuffer pageOf(long hash) {
        return pages[HashIndex.tagOf(hash) & (pages.length - 1)];
    }

    private static int offsetOf(long hash) {
        return (((int) hash >>> 2) + LiveRecords.spaceOf(hash)) & (PAGE_BYTES - 1);
    }

    private static int shiftOf(long hash) {
        return 2 * ((int) hash & 3);
    }

    @Override
    public void close() {
        Arrays.stream(mappings).forEach(Mapping::close);
    }
}
