package dev.tapekv.internal.store.feed;

import dev.tapekv.internal.store.access.ReadAccess;
import dev.tapekv.internal.store.format.Bytes;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.store.log.Entry;
import dev.tapekv.internal.store.log.LogReader;
import dev.tapekv.internal.store.log.LogReader.Step;
import dev.tapekv.internal.store.log.PinnedValue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the value that goes with the header of a string in chunks. */
final class ChunkedValues {
    private ChunkedValues() {}

    /**
     * Null unless the header is the first of its parts, so that all of them were written with it.
     *
     * @param reader stands before those parts' owner record
     */
    static byte @Nullable [] asWritten(Entry header, LogReader reader) {
        if (header.partsId() != header.version()) {
            return null;
        }
        Slice sizes = header.storedValue();
        byte[] value = new byte[Bytes.getInt(sizes.array(), sizes.offset())];
        int done = 0;
        Entry part = new Entry();
        for (Step step; (step = reader.next(part)) != Step.END && reader.position() < header.position(); ) {
            if (step == Step.RECORD && isChunk(part, header.partsId()) && part.valueLength() <= value.length - done) {
                part.copyValue(0, value, done, part.valueLength());
                done += part.valueLength();
            }
        }
        return done == value.length ? value : null;
    }

    private static boolean isChunk(Entry part, long partsId) {
        return part.space() == Spaces.PARTS
                && part.key().length() > PartKey.ID_BYTES
                && PartKey.longAt(part.key(), 0) == partsId;
    }

    /** Null if the key holds no string by now, or a later one that has yet to be forced. */
    static byte @Nullable [] atPresent(Entry header, History history, Supplier<ReadAccess> store) {
        Entry present = new Entry();
        PinnedValue large;
        try (ReadAccess access = store.get()) {
            if (!access.getUnchecked(header.key(), present)
                    || present.type() != ValueType.STRING
                    || (present.version() != header.version() && !history.isAllVisible())) {
                return null;
            }
            if (!present.isLarge()) {
                return present.copyValue();
            }
            large = present.pin();
        }
        try (large) {
            byte[] value = new byte[present.valueLength()];
            for (int done = 0; done < value.length; ) {
                done += large.read(value, done, value.length - done);
            }
            return value;
        }
    }
}
