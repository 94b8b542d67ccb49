package dev.tapekv.internal.operation;

import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.members.HashValue;
import dev.tapekv.internal.types.members.SetValue;
import dev.tapekv.internal.types.members.SortedSetValue;
import dev.tapekv.internal.types.stream.StreamRepair;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the collections of a repaired store agree with the parts that were saved. Until then, a command that goes through
 * one fails at the first gap. A collection that agrees already is not written.
 */
public final class CollectionRepair {
    private static final int PAGE_KEYS = 256;

    private CollectionRepair() {}

    /** For a store that is not serving: it takes as long as reading every collection does. */
    public static void repairAll(WriteAccess access) {
        Keys keys = new Keys().use(access);
        for (int database = 0; database < Spaces.DATABASES; database++) {
            long cursor = 0;
            do {
                List<Slice> page = new ArrayList<>();
                cursor = access.scan(database, cursor, PAGE_KEYS, new Entry(), entry -> {
                    if (entry.hasParts() && entry.type() != ValueType.STRING) {
                        page.add(entry.key().copy());
                    }
                });
                page.forEach(key -> repair(keys, key));
            } while (cursor != 0);
        }
    }

    private static void repair(Keys keys, Slice key) {
        keys.work().reset();
        if (keys.findAny(key)) {
            switch (keys.entry().type()) {
                case HASH -> new HashValue(keys).repair(key);
                case SET -> new SetValue(keys).repair(key);
                case SORTED_SET -> new SortedSetValue(keys).repair(key);
                case LIST -> new ListValue(keys).repair(key);
                case STREAM -> StreamRepair.repair(keys, key);
                case STRING -> {}
            }
        }
    }
}
