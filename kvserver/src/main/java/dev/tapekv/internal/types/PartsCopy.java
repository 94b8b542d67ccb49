package dev.tapekv.internal.types;

import dev.tapekv.DamagedDataException;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;
import java.util.ArrayList;
import java.util.List;

/** Copies a value that has parts. It needs no group: until the header is written, which is last, the copy is garbage. */
final class PartsCopy {
    private static final int PAGE_KEYS = 256;

    private PartsCopy() {}

    /** Copies the key that {@code keys} has just found. */
    static void copy(Keys keys, Slice target) {
        WriteAccess store = keys.writer();
        Entry header = keys.entry();
        PartKey builder = new PartKey();
        Slice end = new PartKey().of(header.partsId() + 1).slice();
        List<Slice> page = pageAfter(store, builder.of(header.partsId()).slice(), end);
        long id = store.newParts(target);
        Entry part = new Entry();
        for (; !page.isEmpty(); page = pageAfter(store, page.get(page.size() - 1), end)) {
            for (Slice key : page) {
                if (!store.get(key, part)) {
                    throw new DamagedDataException("a part of the value is missing");
                }
                keys.work().spend(part.recordBytes());
                builder.of(id).add(key.array(), PartKey.ID_BYTES, key.length() - PartKey.ID_BYTES);
                store.putCopy(builder.slice(), part, Keys.NEVER);
            }
        }
        store.putHeader(target, header.type(), id, header.value(), header.expiresAtMillis());
    }

    private static List<Slice> pageAfter(WriteAccess store, Slice last, Slice end) {
        List<Slice> page = new ArrayList<>();
        store.keys(last, end, false, key -> key.sameBytes(last) || (page.add(key.copy()) && page.size() < PAGE_KEYS));
        return page;
    }
}
