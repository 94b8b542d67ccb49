package dev.tapekv.internal.types;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;

/** Copies a collection that has parts. It needs no group: until the header is written, which is last, the copy is garbage. */
final class PartsCopy {
    private PartsCopy() {}

    /** Copies the key that {@code keys} has just found. */
    static void copy(Keys keys, Slice target) {
        ValueType type = keys.entry().type();
        CollectionHeader header = new CollectionHeader(keys, type);
        header.loadFound(target);
        header.requireAllParts(
                switch (type) {
                    case STRING, LIST -> CollectionHeader.NO_TAG;
                    case HASH, SET, SORTED_SET -> MemberCollection.MEMBER_TAG;
                    case STREAM -> StreamValue.ENTRY_TAG;
                });
        if (type == ValueType.SORTED_SET) {
            header.requireAllParts(SortedSetValue.SCORE_TAG);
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
