package dev.tapekv.internal.store.index;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.RecordLayout;
import dev.tapekv.internal.store.log.Segment;

/** The ids of parts that have lost their header, and are garbage unless a rollback or a rename has saved them. */
public final class ReleasedParts {
    private static final int CAPACITY = 4096;

    private final long[] ids = new long[CAPACITY];
    private int count;
    /** Nothing is known of what a store that has just been opened has released. */
    private boolean incomplete = true;

    static boolean mayHaveParts(long shape) {
        return RecordLayout.labelBytes(shape) >= RecordLayout.EXTENSION_BYTES + PartKey.ID_BYTES
                && RecordLayout.isExtended(shape);
    }

    /** Unchecked, since it only says where to look. */
    static long idAt(Segment segment, long position, long shape) {
        int label = segment.offsetOf(position) + RecordLayout.labelOffset(shape);
        return mayHaveParts(shape)
                        && label + RecordLayout.labelBytes(shape)
                                <= segment.bytes().capacity()
                        && (segment.bytes().get(label + 1) & RecordLayout.HAS_PARTS) != 0
                ? segment.bytes().getLong(label + RecordLayout.EXTENSION_BYTES)
                : PartKey.NO_PARTS;
    }

    public void add(long id) {
        if (count == CAPACITY) {
            addUnknown();
        } else if (id != PartKey.NO_PARTS) {
            ids[count++] = id;
        }
    }

    /** Any parts at all may have been released. */
    void addUnknown() {
        incomplete = true;
    }

    public boolean isEmpty() {
        return count == 0 && !incomplete;
    }

    /** {@link PartKey#NO_PARTS} if there is none. */
    public long take() {
        return count == 0 ? PartKey.NO_PARTS : ids[--count];
    }

    /** Whether some were released that {@link #take} does not know of, since this was last asked. */
    public boolean takeUnknown() {
        boolean was = incomplete;
        incomplete = false;
        return was;
    }
}
