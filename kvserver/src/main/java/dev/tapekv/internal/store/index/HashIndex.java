package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.IndexPages.SLOTS;

import dev.tapekv.internal.disk.Disk;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * From a key's hash to the log addresses that may hold it. Changed only under the store's write lock, and read by any
 * number of threads under its read lock; a slot number is good until the next insert or remove.
 *
 * <p>Extendible hashing: a directory maps the hash's top bits to a page, and a full page splits in two, so growth never
 * moves more than one page. Within a page, the hash's low bits name a home slot, with Robin Hood probing from there.
 *
 * <pre>
 * slot, from its top bit:  [tag:22][distance:5][address:37]
 * </pre>
 *
 * The tag is the hash's top bits; the distance is 1 at home, and 0 in an empty slot. Together they give back all of the
 * hash that matters, so a split reads no keys.
 *
 * <p>Each space has an index. Hashes and slot numbers carry their space, in bits that are otherwise unused.
 */
public final class HashIndex implements AutoCloseable {
    public static final long NONE = Slice.NO_SLOT;
    static final int TAG_BITS = 22;
    static final int MAX_DISTANCE = 31;
    static final int ADDRESS_BITS = 37;

    private static final int TAG_SHIFT = Long.SIZE - TAG_BITS;
    private static final long TAG_MASK = -1L << TAG_SHIFT;
    private static final long ADDRESS_MASK = (1L << ADDRESS_BITS) - 1;
    private static final long ONE_STEP = 1L << ADDRESS_BITS;

    private static final int HASH_SPACE_SHIFT = 32;
    private static final long HASH_SPACE_MASK = (Spaces.COUNT - 1L) << HASH_SPACE_SHIFT;
    /** So high that {@link IndexPages} does not see it. */
    private static final int SLOT_SPACE_SHIFT = 52;

    final IndexPages pages;
    final int space;

    /** Totals of the records that the slots point at, which {@link LiveRecords} keeps. */
    long liveBytes;

    long expiringKeys;

    private int[] directory = {0};
    private int directoryDepth;
    /** By page: how many top bits its tags share. */
    private byte[] depths = new byte[16];
    /** By page: how many slots are taken. */
    private int[] fills = new int[16];

    private long[] splitting = {};
    private long size;

    /** The same keys in order, once somebody has asked for that. It is replaced and closed with this index. */
    volatile @Nullable OrderedIndex ordered;

    /** Set while a checkpoint is being taken. */
    @Nullable
    IndexCapture capture;

    public HashIndex(Disk disk, int space) {
        this(new IndexPages(disk), space);
        pages.add();
    }

    /** The caller {@linkplain #assign assigns} the pages. */
    HashIndex(IndexPages pages, int space) {
        this.space = space;
        this.pages = pages;
    }

    public int space() {
        return space;
    }

    public long size() {
        return size;
    }

    public long memoryBytes() {
        return (long) pages.count() * IndexPages.PAGE_BYTES;
    }

    public long expiringKeys() {
        return Math.max(0, expiringKeys);
    }

    static long withSpace(long hash, int space) {
        return (hash & ~HASH_SPACE_MASK) | (long) space << HASH_SPACE_SHIFT;
    }

    static int spaceOfHash(long hash) {
        return (int) (hash >>> HASH_SPACE_SHIFT) & (Spaces.COUNT - 1);
    }

    static int spaceOfSlot(long slot) {
        return (int) (slot >>> SLOT_SPACE_SHIFT) & (Spaces.COUNT - 1);
    }

    static int tagOf(long hashOrSlotValue) {
        return (int) (hashOrSlotValue >>> TAG_SHIFT);
    }

    static long tagBitsOf(long hashOrSlotValue) {
        return hashOrSlotValue & TAG_MASK;
    }

    static int distanceOf(long slotValue) {
        return (int) (slotValue >>> ADDRESS_BITS) & MAX_DISTANCE;
    }

    static long addressOf(long slotValue) {
        return slotValue & ADDRESS_MASK;
    }

    /** A hash that leads to the same slots as that of the key at this place. */
    long hashOf(long slotValue, int indexInPage) {
        return withSpace((slotValue & TAG_MASK) | ((indexInPage - distanceOf(slotValue) + 1) & (SLOTS - 1)), space);
    }

    /** The bits of a hash that its slot keeps. */
    static long usedBitsOf(long hash) {
        return hash & (TAG_MASK | HASH_SPACE_MASK | (SLOTS - 1));
    }

    boolean isEmpty(int page) {
        return fills[page] == 0;
    }

    int fillOf(int page) {
        return fills[page];
    }

    int pageOfTag(int tag) {
        return directory[tag >>> (TAG_BITS - directoryDepth)];
    }

    int depthOf(int page) {
        return depths[page];
    }

    long home(long hash) {
        return IndexPages.slot(pageOfTag(tagOf(hash)), (int) hash);
    }

    /** Asks for the cache line that a probe may run into, which the probe would do only once it had the first. */
    long touchBeyondHome(long hash) {
        return pages.get(IndexPages.slot(pageOfTag(tagOf(hash)), (int) hash + 6));
    }

    /** The first slot that matches the hash, or {@link #NONE}. */
    long first(long hash) {
        return probe(hash, pageOfTag(tagOf(hash)), 1);
    }

    long next(long hash, long slot) {
        return probe(hash, IndexPages.pageOf(slot), distanceOf(pages.get(slot)) + 1);
    }

    private long probe(long hash, int page, int fromDistance) {
        for (int distance = fromDistance; ; distance++) {
            long slot = IndexPages.slot(page, (int) hash + distance - 1);
            long value = pages.get(slot);
            if ((value & ~ADDRESS_MASK) == ((hash & TAG_MASK) | distance * ONE_STEP) && distance <= MAX_DISTANCE) {
                return slot | (long) space << SLOT_SPACE_SHIFT;
            }
            if (distanceOf(value) < distance) {
                return NONE;
            }
        }
    }

    /** The slot that holds exactly this address, or {@link #NONE}. */
    long find(long hash, long address) {
        int page = pageOfTag(tagOf(hash));
        for (int distance = 1; distance <= MAX_DISTANCE; distance++) {
            long slot = IndexPages.slot(page, (int) hash + distance - 1);
            long value = pages.get(slot);
            if (value == ((hash & TAG_MASK) | distance * ONE_STEP | address)) {
                return slot | (long) space << SLOT_SPACE_SHIFT;
            }
            if (distanceOf(value) < distance) {
                break;
            }
        }
        return NONE;
    }

    /** 0 if it is empty. Takes any number, such as that of a slot from before the index last changed. */
    long valueAt(long slot) {
        return slot >= 0 && IndexPages.pageOf(slot) < pages.count() ? pages.get(slot) : 0;
    }

    long address(long slot) {
        return addressOf(pages.get(slot));
    }

    /** Returns the address that it had. */
    long setAddress(long slot, long address) {
        noteChange(slot, address);
        long value = pages.get(slot);
        pages.set(slot, (value & ~ADDRESS_MASK) | address);
        return addressOf(value);
    }

    private void noteChange(long slot, long newAddress) {
        if (capture != null) {
            capture.changed(hashOf(pages.get(slot), (int) slot), address(slot), newAddress);
        }
    }

    void insert(long hash, long address) {
        int page = pageOfTag(tagOf(hash));
        while (fills[page] >= fillLimit(tagOf(hash) >>> (TAG_BITS - depths[page])) || !place(page, hash, address)) {
            split(page, tagOf(hash));
            page = pageOfTag(tagOf(hash));
        }
        size++;
        if (capture != null) {
            capture.changed(hash, SlotChanges.NO_ADDRESS, address);
        }
    }

    /**
     * From 62% to 84%. Pages fill at the same pace, and with one limit they would all split at once. It goes by the bits
     * that a page's tags share, since a checkpoint renumbers the pages.
     */
    private static int fillLimit(int sharedBits) {
        return SLOTS * 5 / 8 + ((sharedBits * 0x9E37_79B9) >>> 24) * 7;
    }

    /** False, with nothing changed, if some entry would end up too far from home. */
    private boolean place(int page, long hash, long address) {
        int at = (int) hash & (SLOTS - 1);
        int distance = 1;
        while (distanceOf(pages.get(IndexPages.slot(page, at))) >= distance) {
            at++;
            distance++;
        }
        if (distance > MAX_DISTANCE) {
            return false;
        }
        int free = at;
        for (long value; (value = pages.get(IndexPages.slot(page, free))) != 0; free++) {
            if (distanceOf(value) == MAX_DISTANCE) {
                return false;
            }
        }
        for (; free > at; free--) {
            pages.set(IndexPages.slot(page, free), pages.get(IndexPages.slot(page, free - 1)) + ONE_STEP);
        }
        pages.set(IndexPages.slot(page, at), (hash & TAG_MASK) | distance * ONE_STEP | address);
        fills[page]++;
        return true;
    }

    void remove(long slot) {
        noteChange(slot, SlotChanges.NO_ADDRESS);
        int page = IndexPages.pageOf(slot);
        int at = (int) slot & (SLOTS - 1);
        for (; distanceOf(pages.get(IndexPages.slot(page, at + 1))) > 1; at++) {
            pages.set(IndexPages.slot(page, at), pages.get(IndexPages.slot(page, at + 1)) - ONE_STEP);
        }
        pages.set(IndexPages.slot(page, at), 0);
        fills[page]--;
        size--;
    }

    private void split(int page, int anyTagInPage) {
        int depth = depths[page] + 1;
        if (depth > TAG_BITS) {
            throw new IllegalStateException("the index cannot grow any further");
        }
        if (splitting.length == 0) {
            splitting = new long[SLOTS];
        }
        int newBit = 1 << (TAG_BITS - depth);
        int sibling = pages.add();
        assign(sibling, (anyTagInPage | newBit) & -newBit, depth, 0);
        depths[page] = (byte) depth;
        fills[page] = 0;
        for (int i = 0; i < SLOTS; i++) {
            splitting[i] = pages.get(IndexPages.slot(page, i));
            pages.set(IndexPages.slot(page, i), 0);
        }
        for (int i = 0; i < SLOTS; i++) {
            long value = splitting[i];
            if (value != 0) {
                // Always fits: with fewer neighbours, nothing is further from home than it was.
                place((tagOf(value) & newBit) == 0 ? page : sibling, hashOf(value, i), addressOf(value));
            }
        }
    }

    /** Makes {@code page}, with {@code fill} slots taken, the home of all tags that share {@code depth} top bits. */
    void assign(int page, int firstTag, int depth, int fill) {
        while (directoryDepth < depth) {
            int[] halved = directory;
            directory = new int[halved.length * 2];
            Arrays.setAll(directory, i -> halved[i / 2]);
            directoryDepth++;
        }
        if (page == depths.length) {
            depths = Arrays.copyOf(depths, page * 2);
            fills = Arrays.copyOf(fills, page * 2);
        }
        int from = firstTag >>> (TAG_BITS - directoryDepth);
        Arrays.fill(directory, from, from + (1 << (directoryDepth - depth)), page);
        depths[page] = (byte) depth;
        fills[page] = fill;
        size += fill;
    }

    @Override
    public void close() {
        pages.close();
        OrderedIndex closing = ordered;
        if (closing != null) {
            closing.tree.close();
        }
    }
}
