package dev.tapekv.internal.types.collection;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.types.Keys;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range of parts in order, taking their keys from the tree a page at a time. Between two steps its user may
 * write, even to the range. Any step may throw a {@code DataNotReadyException}.
 */
public final class PartCursor {
    private static final int MAX_PAGE_KEYS = 4 * PrefetchKeys.CAPACITY;
    private static final int MAX_PAGE_BYTES = 16 << 10;

    /** What a descent of the tree costs, in the measure of {@link WorkLimit}. */
    public static final int SEEK_WORK_BYTES = 2 << 10;

    private final Keys keys;
    private final boolean reverse;

    private final Slice[] page;
    private @Nullable PrefetchKeys prefetch;
    private Slice from;
    private Slice to;
    private byte[] bytes = {};
    private int usedBytes;
    private int pageKeys;
    private int index = -1;
    private int prefetchedKeys;
    private long skipped;
    private boolean lastPage;

    /**
     * @param from inclusive, and {@code to} exclusive; they are copied
     * @param expected about how many parts will be taken in a row
     */
    public PartCursor(Keys keys, Slice from, Slice to, boolean reverse, long expected) {
        this.keys = keys;
        this.from = from.copy();
        this.to = to.copy();
        this.reverse = reverse;
        page = new Slice[(int) Math.max(1, Math.min(expected, MAX_PAGE_KEYS))];
    }

    /** Over the parts whose keys are an id, a tag byte below 255, and anything. */
    public static PartCursor ofTag(Keys keys, long partsId, int tag, boolean reverse, long expected) {
        Slice from = new PartKey().of(partsId).addByte(tag).slice();
        return new PartCursor(
                keys, from, new PartKey().of(partsId).addByte(tag + 1).slice(), reverse, expected);
    }

    /** Passes over parts, in logarithmic time. */
    public PartCursor skip(long parts) {
        int inPage = (int) Math.min(parts, pageKeys - 1L - index);
        index += inPage;
        skipped += parts - inPage;
        return this;
    }

    /** Moves to the next part, and returns false if the range has no more. */
    public boolean next() {
        if (index + 1 == pageKeys && !fetch()) {
            return false;
        }
        index++;
        return true;
    }

    /** Good until the next step. */
    public Slice key() {
        return page[index];
    }

    /** Loads the part's record into {@link Keys#entry}. */
    public void load() {
        if (index >= prefetchedKeys && pageKeys > 1) {
            prefetch = prefetch != null ? prefetch : new PrefetchKeys();
            prefetchedKeys = Math.min(pageKeys, index + PrefetchKeys.CAPACITY);
            for (int i = index; i < prefetchedKeys; i++) {
                prefetch.add(page[i]);
            }
            keys.reader().prefetch(prefetch);
        }
        if (!CollectionHeader.load(keys, key())) {
            throw CollectionHeader.missingPart();
        }
    }

    private boolean fetch() {
        if (lastPage) {
            return false;
        }
        if (pageKeys > 0 && reverse) {
            to = key().copy();
        } else if (pageKeys > 0) {
            from = new PartKey().add(key()).addByte(0).slice();
        }
        pageKeys = 0;
        usedBytes = 0;
        prefetchedKeys = 0;
        index = -1;
        lastPage = keys.reader().keys(from, to, reverse, skipped, this::add);
        skipped = 0;
        keys.work().spend(SEEK_WORK_BYTES + usedBytes + (long) pageKeys * CollectionHeader.READ_WORK_BYTES);
        return pageKeys > 0;
    }

    private boolean add(Slice key) {
        if (usedBytes + key.length() > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (usedBytes + key.length())); // Earlier keys keep the old array.
        }
        System.arraycopy(key.array(), key.offset(), bytes, usedBytes, key.length());
        if (page[pageKeys] == null) {
            page[pageKeys] = new Slice().inSpace(Spaces.PARTS);
        }
        page[pageKeys++].wrap(bytes, usedBytes, key.length());
        usedBytes += key.length();
        return pageKeys < page.length && usedBytes < MAX_PAGE_BYTES;
    }
}
