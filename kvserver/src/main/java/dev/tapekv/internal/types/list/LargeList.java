package dev.tapekv.internal.types.list;

import static dev.tapekv.internal.types.list.ListPositions.STEP;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartCursor;
import org.jspecify.annotations.Nullable;

/** A list with a part for each element; see {@link ListPositions}. */
final class LargeList implements ListStorage {
    /** A trim that drops more than this, and more than it keeps, moves what it keeps to new parts instead. */
    private static final int MAX_TRIMMED_IN_PLACE = Limits.MAX_GROUP_WRITES / 2;

    private final Keys keys;
    private final CollectionHeader header;
    private final ListPositions positions;
    private final Element element = new Element();

    // The walk. It goes by the id and the runs as they were at its start, so parts behind it may be deleted or copied.
    private final PartKey walkedKey = new PartKey();
    private @Nullable PartCursor cursor;
    private long walkedId;
    private long nextIndex;
    private long position;
    private long expected;
    private boolean leftwards;

    LargeList(Keys keys, CollectionHeader header) {
        this.keys = keys;
        this.header = header;
        positions = new ListPositions(keys, header);
    }

    /** Follows the header's {@code open}. */
    void load() {
        positions.load();
    }

    /** See {@link ListPositions#findAll}. */
    boolean findAll() {
        return positions.findAll();
    }

    /** Moves the header's packed elements into parts. */
    void unpack() {
        header.startParts();
        PackedElements packed = header.packed();
        Slice view = new Slice();
        long index = 0;
        for (int at = PackedElements.FIRST; at < packed.end(); at = packed.next(at)) {
            header.putPart(keyOf(STEP * index++), packed.get(at, view));
        }
        positions.start();
    }

    @Override
    public void walk(long index, boolean toTheLeft, long expectedCount) {
        positions.checkWalk(index, toTheLeft, expectedCount);
        startWalk(index, toTheLeft, expectedCount);
    }

    private void startWalk(long index, boolean toTheLeft, long expectedCount) {
        walkedId = header.partsId();
        nextIndex = index;
        leftwards = toTheLeft;
        expected = expectedCount;
        cursor = positions.isInRun(index) ? null : positions.startingAt(index, toTheLeft, expectedCount);
    }

    @Override
    public Element next() {
        Slice key = step();
        if (cursor != null) {
            cursor.load();
        } else if (!header.findPart(key)) {
            throw CollectionHeader.missingPart();
        }
        return element.of(keys.entry(), 0, keys.entry().valueLength());
    }

    /** Moves on without reading the element, and returns its key. */
    private Slice step() {
        int direction = leftwards ? -1 : 1;
        if (positions.isInRun(nextIndex)) {
            cursor = null;
            position = positions.of(nextIndex);
        } else {
            if (cursor == null) {
                cursor = positions.from(walkedId, position + direction, leftwards, expected);
            }
            if (!cursor.next()) {
                throw CollectionHeader.missingPart();
            }
            position = ListPositions.positionIn(cursor.key());
        }
        nextIndex += direction;
        return ListPositions.keyOf(walkedKey.of(walkedId), position);
    }

    @Override
    public void insert(long index, Slice added) {
        if (index == 0 || index == header.count()) {
            header.putPart(keyOf(positions.push(index == 0)), added);
            return;
        }
        if (positions.of(index) - positions.of(index - 1) < 2) {
            makeRoomAt(index);
        }
        long before = positions.of(index - 1);
        header.putPart(keyOf(before + (positions.of(index) - before) / 2), added);
        positions.inserted(index);
    }

    /**
     * Spreads out the fewest neighbours that have room among them. More of them must have more room each, which keeps the
     * moves to a few for each insert on average, even if all inserts go to one place.
     */
    private void makeRoomAt(long index) {
        for (int level = 1; ; level++) {
            long first = Math.max(0, index - (1L << level));
            long last = Math.min(header.count(), index + (1L << level)) - 1;
            long low = positions.of(first);
            long high = positions.of(last);
            if (first == 0 || last == header.count() - 1) {
                spread(first, last, first == 0 ? high - (last - first) * STEP : low, STEP);
                return;
            }
            long gap = (high - low) / (last - first);
            if (gap >= Math.min(STEP / 2, 4L << (level / 2))) {
                spread(first, last, low, gap);
                return;
            }
        }
    }

    private void spread(long first, long last, long low, long gap) {
        long[] old = new long[Math.toIntExact(last - first + 1)];
        walk(first, false, old.length);
        for (int i = 0; i < old.length; i++) {
            step();
            old[i] = position;
        }
        // In this order, no element lands on one that has yet to move.
        for (int i = 0; i < old.length; i++) {
            if (low + i * gap < old[i]) {
                move(old[i], low + i * gap);
            }
        }
        for (int i = old.length - 1; i >= 0; i--) {
            if (low + i * gap > old[i]) {
                move(old[i], low + i * gap);
            }
        }
        positions.moved(first, last, low, low + (last - first) * gap);
    }

    private void move(long from, long to) {
        if (!header.findPart(keyOf(from))) {
            throw CollectionHeader.missingPart();
        }
        header.putFoundPart(keyOf(to));
        header.deletePart(keyOf(from));
    }

    @Override
    public void set(long index, Slice replacement) {
        header.putPart(keyOf(positions.of(index)), replacement);
    }

    @Override
    public void keep(long first, long count) {
        long dropped = header.count() - count;
        if (dropped > MAX_TRIMMED_IN_PLACE && dropped > count) {
            moveToNewParts(first, count);
        } else {
            positions.checkWalk(0, false, first);
            positions.checkWalk(header.count() - 1, true, dropped - first);
            deleteFrom(0, false, first);
            deleteFrom(header.count() - 1, true, dropped - first);
        }
        positions.kept(first, count);
    }

    private void moveToNewParts(long first, long count) {
        walk(first, false, count);
        header.startParts();
        for (long i = 0; i < count; i++) {
            next();
            header.putFoundPart(keyOf(position));
        }
    }

    private void deleteFrom(long index, boolean toTheLeft, long count) {
        startWalk(index, toTheLeft, count);
        for (long i = 0; i < count; i++) {
            header.deletePart(step());
        }
    }

    @Override
    public long remove(Slice unwanted, boolean fromRight, long limit) {
        long length = header.count();
        long removed = 0;
        long lowest = length;
        long highest = 0;
        walk(fromRight ? length - 1 : 0, fromRight, length);
        for (long i = 0; i < length && removed < limit; i++) {
            long index = nextIndex;
            if (next().matches(unwanted)) {
                header.deletePart(keyOf(position));
                lowest = Math.min(lowest, index);
                highest = Math.max(highest, index);
                removed++;
            }
        }
        if (removed == length) {
            header.clear();
        } else if (removed > 0) {
            positions.removed(lowest, highest, removed);
        }
        return removed;
    }

    /** The key that lies so many pushes beyond an end, or inside it if that is negative. */
    Slice keyBeyond(boolean onTheLeft, int pushes) {
        return keyOf(positions.beyond(onTheLeft, pushes));
    }

    private Slice keyOf(long at) {
        return ListPositions.keyOf(header.partKey(), at);
    }
}
