package dev.tapekv.embedded;

import dev.tapekv.internal.bytes.Operations;
import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.index.PrefetchKeys;
import dev.tapekv.internal.store.log.Entry;
import java.util.Arrays;

/** What one thread's lookups reuse, so that they allocate nothing. */
final class Scratch {
    final Entry entry = new Entry();
    /** While a decoder reads from {@link #entry}: it may call the store, which must then leave the entry alone. */
    boolean inUse;

    private final Slice key = new Slice();
    private final PrefetchKeys prefetch = new PrefetchKeys();
    private final Slice[] upcoming = new Slice[PrefetchKeys.CAPACITY];

    Scratch() {
        Arrays.setAll(upcoming, index -> new Slice());
    }

    /** Fills {@link #entry} if the key is present. */
    boolean lookUp(ReadAccess access, byte[] wanted) {
        return access.get(key.wrap(Operations.checkedKey(wanted)), entry) && requireString();
    }

    /** As {@link #lookUp}, for going through {@code keys} in order: it fetches those ahead into the CPU's cache. */
    boolean lookUp(ReadAccess access, byte[][] keys, int index) {
        int place = index % upcoming.length;
        if (place == 0) {
            prefetch(access, keys, index);
        }
        return access.get(upcoming[place], entry) && requireString();
    }

    /** Fetches as many keys as it can from {@code index} on, and returns how many. */
    int prefetch(ReadAccess access, byte[][] keys, int index) {
        int count = Math.min(upcoming.length, keys.length - index);
        for (int i = 0; i < count; i++) {
            prefetch.add(upcoming[i].wrap(Operations.checkedKey(keys[index + i])));
        }
        access.prefetch(prefetch);
        return count;
    }

    private boolean requireString() {
        entry.require(ValueType.STRING);
        return true;
    }

    /** Copies the value that was just found, if it fits, and returns its length. */
    int copyValueTo(byte[] buffer) {
        int length = entry.valueLength();
        if (length <= buffer.length) {
            entry.copyValue(0, buffer, 0, length);
        }
        return length;
    }
}
