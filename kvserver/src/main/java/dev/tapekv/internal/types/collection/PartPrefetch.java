package dev.tapekv.internal.types.collection;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.types.Keys;
import java.util.Arrays;

/** Parts that are about to be used, gathered so that their cache misses overlap. A wrong guess only costs time. */
public final class PartPrefetch {
    /** The copies are kept, so they must stay small. */
    private static final int MAX_KEY_BYTES = 256;

    private final Keys keys;
    private final PrefetchKeys prefetch = new PrefetchKeys();
    private final PartKey[] copies = new PartKey[PrefetchKeys.CAPACITY];
    private int count;

    public PartPrefetch(Keys keys) {
        this.keys = keys;
        Arrays.setAll(copies, i -> new PartKey());
    }

    public void add(Slice part, boolean withValue) {
        if (part.length() > MAX_KEY_BYTES) {
            return;
        }
        Slice copy = copies[count++].copy(part).slice();
        if (withValue) {
            prefetch.add(copy);
        } else {
            prefetch.addForWrite(copy);
        }
        if (count == copies.length) {
            run();
        }
    }

    /** Fetches what has been added. */
    public void run() {
        count = 0;
        keys.reader().prefetch(prefetch);
    }
}
