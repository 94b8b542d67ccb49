package dev.tapekv.internal.store.index;

import static dev.tapekv.internal.store.index.HashIndex.TAG_BITS;
import static dev.tapekv.internal.store.index.IndexPages.SLOTS;
import static dev.tapekv.internal.store.index.IndexPages.SLOT_BITS;

/**
 * Walks the index in an order that depends on hashes alone, so that a cursor outlives splits and rebuilds.
 *
 * <pre>
 * cursor, from its top bit:  [firstTag:22][depth:5][home:13]
 * </pre>
 *
 * Done are all tags below {@code firstTag}, and the homes below {@code home} of the tags that share its top {@code
 * depth} bits. A range that splits meanwhile is still walked as one, so that no key shows twice, unless it has
 * grown 64-fold; then its later parts are walked again.
 */
public final class IndexScan {
    private static final int DEPTH_BITS = 5;
    private static final int TAG_SHIFT = DEPTH_BITS + SLOT_BITS;
    private static final int MAX_SPLITS_FOLLOWED = 6;

    /** Above every cursor. */
    public static final long END = 1L << (TAG_BITS + TAG_SHIFT);

    public static final int PAGE_SLOTS = SLOTS;

    public interface Visitor {
        void visit(long hash, long address);
    }

    private IndexScan() {}

    /** Visits about {@code count} slots, or fewer where the index is sparse. Returns the next cursor, 0 at the end. */
    public static long scan(HashIndex index, long cursor, int count, Visitor visitor) {
        int firstTag = (int) (cursor >>> TAG_SHIFT) & ((1 << TAG_BITS) - 1);
        int depth = Math.min(TAG_BITS, (int) (cursor >>> SLOT_BITS) & ((1 << DEPTH_BITS) - 1));
        int home = (int) cursor & (SLOTS - 1);
        long wanted = Math.max(1, count);
        long homesLeft = SLOTS + 8 * wanted;
        while (firstTag < 1 << TAG_BITS) {
            int leastDepth = index.depthOf(index.pageOfTag(firstTag)) - (home == 0 ? 0 : MAX_SPLITS_FOLLOWED);
            int alignedDepth = TAG_BITS - Math.min(TAG_BITS, Integer.numberOfTrailingZeros(firstTag));
            depth = Math.max(depth, Math.max(leastDepth, alignedDepth));
            int endTag = firstTag + (1 << (TAG_BITS - depth));
            int firstPage = index.pageOfTag(firstTag);
            if (index.isEmpty(firstPage) && index.depthOf(firstPage) <= depth) {
                home = SLOTS;
            }
            for (; home < SLOTS; home++) {
                if (wanted <= 0 || homesLeft-- == 0) {
                    return (long) firstTag << TAG_SHIFT | (long) depth << SLOT_BITS | home;
                }
                for (int tag = firstTag; tag < endTag; ) {
                    int page = index.pageOfTag(tag);
                    wanted -= visitHome(index, page, home, firstTag, endTag, visitor);
                    tag += 1 << (TAG_BITS - index.depthOf(page));
                }
            }
            firstTag = endTag;
            depth = 0;
            home = 0;
        }
        return 0;
    }

    /**
     * Quicker than {@link #scan}, for a caller that takes a whole page at a time. Fills {@code addresses} with those
     * of the page that has {@code firstTag}, from that tag on, and returns how many.
     */
    public static int readPage(HashIndex index, int firstTag, long[] addresses) {
        int page = index.pageOfTag(firstTag);
        int count = 0;
        for (int at = 0; at < SLOTS; at++) {
            long value = index.pages.get(IndexPages.slot(page, at));
            addresses[count] = HashIndex.addressOf(value);
            // Without a branch, which would be mispredicted at every other slot.
            count += (-HashIndex.distanceOf(value) & (firstTag - 1 - HashIndex.tagOf(value))) >>> 31;
        }
        return count;
    }

    /** The first tag of the page after the one that has this tag, or 0 after the last. */
    public static int nextPage(HashIndex index, int tag) {
        int tags = 1 << (TAG_BITS - index.depthOf(index.pageOfTag(tag)));
        return ((tag & -tags) + tags) & ((1 << TAG_BITS) - 1);
    }

    /** The last cursor that has no part of a range done, and from which a scan still shows the key with this hash. */
    public static long cursorBefore(long hash) {
        return (long) HashIndex.tagOf(hash) << TAG_SHIFT;
    }

    /** The cursor without the part of a range that it has done, so that a scan from it may repeat some keys. */
    public static long roundDown(long cursor) {
        return cursor & (END - 1) & -(1L << TAG_SHIFT);
    }

    /** A cursor that points anywhere. */
    public static long randomCursor(HashIndex index, long random) {
        int tag = HashIndex.tagOf(random);
        int firstTag = tag & -(1 << (TAG_BITS - index.depthOf(index.pageOfTag(tag))));
        return (long) firstTag << TAG_SHIFT | (random & (SLOTS - 1));
    }

    private static int visitHome(HashIndex index, int page, int home, int firstTag, int endTag, Visitor visitor) {
        int visited = 0;
        for (int at = home; ; at++) {
            long value = index.pages.get(IndexPages.slot(page, at));
            int distance = at - home + 1;
            if (HashIndex.distanceOf(value) < distance) {
                return visited;
            }
            int tag = HashIndex.tagOf(value);
            if (HashIndex.distanceOf(value) == distance && tag >= firstTag && tag < endTag) {
                visitor.visit(index.hashOf(value, at), HashIndex.addressOf(value));
                visited++;
            }
        }
    }
}
