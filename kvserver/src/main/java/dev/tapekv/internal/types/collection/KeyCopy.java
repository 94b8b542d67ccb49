package dev.tapekv.internal.types.collection;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.types.Keys;

/** Copies a key of any type. */
public final class KeyCopy {
    private KeyCopy() {}

    /** Returns false if the source is absent, or the target is in the way. */
    public static boolean copy(Keys keys, Slice source, Slice target, boolean replace) {
        boolean copies = (replace || !keys.findAny(target)) && keys.findAny(source);
        Entry entry = keys.entry();
        if (copies && entry.hasParts() && !entry.isChunked()) {
            copyWithParts(keys, target);
        } else if (copies) {
            keys.chargeChunks();
            keys.writer().putCopy(target, entry, entry.expiresAtMillis());
        }
        return copies;
    }

    /** It needs no group: until the header is written, which is last, the copy is garbage. */
    private static void copyWithParts(Keys keys, Slice target) {
        ValueType type = keys.entry().type();
        CollectionHeader header = new CollectionHeader(keys, type);
        header.loadFound(target);
        header.requireAllParts(
                switch (type) {
                    case STRING, LIST -> CollectionHeader.NO_TAG;
                    case HASH, SET, SORTED_SET -> PartTags.MEMBER;
                    case STREAM -> PartTags.ENTRY;
                });
        if (type == ValueType.SORTED_SET) {
            header.requireAllParts(PartTags.SCORE);
        }
        Slice afterOwner = header.partKey().addByte(0).slice();
        PartCursor parts = new PartCursor(
                keys, afterOwner, new PartKey().of(header.partsId() + 1).slice(), false, Long.MAX_VALUE);
        header.startParts();
        while (parts.next()) {
            parts.load();
            Slice key = parts.key();
            header.putFoundPart(header.partKey()
                    .add(key.array(), key.offset() + PartKey.ID_BYTES, key.length() - PartKey.ID_BYTES)
                    .slice());
        }
        header.saveEvenIfEmpty();
    }
}
