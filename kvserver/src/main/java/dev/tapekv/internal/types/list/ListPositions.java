package dev.tapekv.internal.types.list;

import static dev.tapekv.internal.types.collection.PackedElements.FIRST;

import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartCursor;
import java.util.stream.LongStream;

/**
 * Where the elements of a large list are. Each is a part under {@code [id:8][position:8]}, and positions rise from left to
 * right. Pushes put them {@link #STEP} apart, which leaves room to insert between them.
 *
 * <p>The header holds the position of each end, and the length of the run of evenly spaced elements there. Within a run,
 * a position follows from an index. Only what lies between the runs, after changes in the middle, is found through the
 * tree. So a list that is only pushed and popped never needs it, and a queue stops needing it once the gap has passed.
 */
final class ListPositions {
    /** At a million pushes a second, a queue that is never empty runs out of positions in 70 years. */
    static final long STEP = 1 << 12;

    /** How far a run is followed when an end is looked up, so that the next pops need not be. */
    private static final int MAX_FOUND_RUN = 256;

    private static final int FIELD_BYTES = PackedElements.bytesFor(Long.BYTES);
    private static final int LEFT_AT = FIRST;
    private static final int RIGHT_AT = LEFT_AT + FIELD_BYTES;
    private static final int LEFT_RUN_AT = RIGHT_AT + FIELD_BYTES;
    private static final int RIGHT_RUN_AT = LEFT_RUN_AT + FIELD_BYTES;

    private final Keys keys;
    private final CollectionHeader header;
    private long left;
    private long right;
    private long leftRun;
    private long rightRun;

    ListPositions(Keys keys, CollectionHeader header) {
        this.keys = keys;
        this.header = header;
    }

    /** Ends a part's key. The sign is flipped, so that positions sort as bytes. */
    static Slice keyOf(PartKey id, long position) {
        return id.addLong(position ^ Long.MIN_VALUE).slice();
    }

    static long positionIn(Slice key) {
        return PartKey.longAt(key, PartKey.ID_BYTES) ^ Long.MIN_VALUE;
    }

    /** Takes the place of the packed elements, which have been put at 0, {@link #STEP} and so on. */
    void start() {
        header.packed().clear();
        for (int at = LEFT_AT; at <= RIGHT_RUN_AT; at += FIELD_BYTES) {
            header.packed().insertLong(at, 0);
        }
        left = 0;
        leftRun = header.count();
        rightRun = 0;
        settle();
    }

    void load() {
        PackedElements fields = header.packed();
        left = fields.getLong(LEFT_AT);
        right = fields.getLong(RIGHT_AT);
        leftRun = fields.getLong(LEFT_RUN_AT);
        rightRun = fields.getLong(RIGHT_RUN_AT);
    }

    boolean isInRun(long index) {
        return index < leftRun || index >= header.count() - rightRun;
    }

    /** Before a walk over so many elements, which must not pass over one that the tree lacks. */
    void checkWalk(long index, boolean leftwards, long count) {
        long first = leftwards ? index - count + 1 : index;
        if (count > 0 && first + count > leftRun && first < header.count() - rightRun) {
            header.requireAllParts(CollectionHeader.NO_TAG);
        }
    }

    long of(long index) {
        if (index < leftRun) {
            return left + index * STEP;
        }
        if (isInRun(index)) {
            return right - (header.count() - 1 - index) * STEP;
        }
        PartCursor cursor = startingAt(index, false, 1);
        if (!cursor.next()) {
            throw CollectionHeader.missingPart();
        }
        return positionIn(cursor.key());
    }

    /** Over the parts from an index on, that one included. */
    PartCursor startingAt(long index, boolean leftwards, long expected) {
        header.requireAllParts(CollectionHeader.NO_TAG);
        return from(header.partsId(), leftwards ? right : left, leftwards, expected)
                .skip(leftwards ? header.count() - 1 - index : index);
    }

    /** Over the parts from a position on, that one included. */
    PartCursor from(long id, long position, boolean leftwards, long expected) {
        Slice low = keyOf(new PartKey().of(id), leftwards ? left : position);
        Slice high = keyOf(new PartKey().of(id), (leftwards ? position : right) + 1);
        return new PartCursor(keys, low, high, leftwards, expected);
    }

    long beyond(boolean onTheLeft, int steps) {
        return onTheLeft ? left - steps * STEP : right + steps * STEP;
    }

    /** Counts a new element at an end, and returns its position. */
    long push(boolean onTheLeft) {
        header.addToCount(1);
        if (onTheLeft) {
            left -= STEP;
            leftRun++;
        } else {
            right += STEP;
            rightRun++;
        }
        settle();
        return onTheLeft ? left : right;
    }

    /** Counts a new element between two others. */
    void inserted(long index) {
        leftRun = Math.min(leftRun, index);
        rightRun = Math.min(rightRun, header.count() - index);
        header.addToCount(1);
        settle();
    }

    /** Follows the removal of so many elements, of which these are the lowest and highest indexes. Some must be left. */
    void removed(long lowest, long highest, long count) {
        leftRun = Math.min(leftRun, lowest);
        rightRun = Math.min(rightRun, header.count() - 1 - highest);
        header.addToCount(-count);
        settle();
    }

    /** Follows the removal of all but so many elements, from an index on. */
    void kept(long first, long count) {
        long behind = header.count() - first - count;
        if (leftRun > first) {
            left += first * STEP;
        }
        if (rightRun > behind) {
            right -= behind * STEP;
        }
        leftRun = Math.max(0, leftRun - first);
        rightRun = Math.max(0, rightRun - behind);
        header.packed().setCount(count);
        settle();
    }

    /** Follows a move of the elements from one index to another, both included, to these outermost positions. */
    void moved(long first, long last, long firstPosition, long lastPosition) {
        leftRun = Math.max(1, Math.min(leftRun, first));
        rightRun = Math.max(1, Math.min(rightRun, header.count() - 1 - last));
        left = first == 0 ? firstPosition : left;
        right = last == header.count() - 1 ? lastPosition : right;
        settle();
    }

    /** For a repair: takes the count and the ends from the parts that there are. False if the header had them right. */
    boolean findAll() {
        long count = header.countParts(CollectionHeader.NO_TAG);
        if (count == header.count()
                && hasRun(left, STEP, leftRun)
                && hasRun(right, -STEP, rightRun)
                && keys.reader()
                                .count(
                                        keyOf(new PartKey().of(header.partsId()), left),
                                        keyOf(header.partKey(), right + 1))
                        == count) {
            return false;
        }
        header.packed().setCount(count);
        left = Long.MIN_VALUE;
        right = Long.MAX_VALUE - 1;
        leftRun = rightRun = 0;
        if (count > 0) {
            settle();
        }
        return true;
    }

    private boolean hasRun(long end, long step, long length) {
        return LongStream.range(0, length)
                .allMatch(i -> keys.writer().contains(keyOf(header.partKey(), end + i * step)));
    }

    /** Finds an end whose run is used up, and puts the result in the header. */
    private void settle() {
        long count = header.count();
        if (leftRun == 0 && rightRun < count) {
            findEnd(true);
        }
        if (rightRun == 0 && leftRun < count) {
            findEnd(false);
        }
        if (leftRun >= count) {
            right = left + (count - 1) * STEP;
            leftRun = rightRun = count;
        } else if (rightRun >= count) {
            left = right - (count - 1) * STEP;
            leftRun = rightRun = count;
        }
        PackedElements fields = header.packed();
        fields.setLong(LEFT_AT, left);
        fields.setLong(RIGHT_AT, right);
        fields.setLong(LEFT_RUN_AT, leftRun);
        fields.setLong(RIGHT_RUN_AT, rightRun);
    }

    private void findEnd(boolean onTheLeft) {
        header.requireAllParts(CollectionHeader.NO_TAG);
        PartCursor cursor = from(header.partsId(), onTheLeft ? left : right, !onTheLeft, 16);
        if (!cursor.next()) {
            throw CollectionHeader.missingPart();
        }
        long end = positionIn(cursor.key());
        long run = 1;
        while (run < MAX_FOUND_RUN && cursor.next() && Math.abs(positionIn(cursor.key()) - end) == run * STEP) {
            run++;
        }
        if (onTheLeft) {
            left = end;
            leftRun = run;
        } else {
            right = end;
            rightRun = run;
        }
    }
}
