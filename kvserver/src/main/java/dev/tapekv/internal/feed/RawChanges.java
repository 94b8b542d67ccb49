package dev.tapekv.internal.feed;

import dev.tapekv.Change.Kind;
import dev.tapekv.internal.store.Store;
import dev.tapekv.internal.store.feed.ChangeCursor.Pass;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.watch.RawChange;
import org.jspecify.annotations.Nullable;

/** Copies records to the heap, as changes. */
final class RawChanges {
    private RawChanges() {}

    /** The change that a pass has just found. */
    static RawChange of(Pass pass, boolean withValue, Store store) {
        Entry entry = pass.entry();
        if (pass.isPut()) {
            return put(entry, withValue && entry.type() == ValueType.STRING ? pass.value(store::read) : null);
        }
        Kind kind = pass.isClear()
                ? Kind.CLEAR
                : switch (entry.deleteCause()) {
                    case DELETED -> Kind.DELETE;
                    case EXPIRED -> Kind.EXPIRE;
                    case EVICTED -> Kind.EVICT;
                };
        return new RawChange(kind, entry.space(), entry.key().toBytes(), null, "", entry.version(), 0, "", true);
    }

    /** A key that a read has found. */
    static RawChange ofPresent(Entry entry, boolean withValue) {
        return put(entry, withValue && entry.type() == ValueType.STRING ? entry.copyValue() : null);
    }

    private static RawChange put(Entry entry, byte @Nullable [] value) {
        return new RawChange(
                Kind.PUT,
                entry.space(),
                entry.key().toBytes(),
                value,
                entry.type().redisName(),
                entry.version(),
                entry.expiresAtMillis(),
                entry.mediaType().length() == 0 ? "" : entry.mediaType().toString(),
                true);
    }
}
