package dev.tapekv.internal.types.list;

import static dev.tapekv.internal.types.collection.PackedElements.FIRST;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.collection.PackedElements;

/** A list that is all in its header. Its user sees to it that a change fits. */
final class PackedList implements ListStorage {
    private final CollectionHeader header;
    private final PackedElements packed;
    private final Element element = new Element();
    private final Slice view = new Slice();

    /** Of the elements up to where the walk began, since strings can be followed only rightwards. */
    private final short[] offsets = new short[PackedElements.MAX_BYTES];

    private int index;
    private int offset;
    private boolean leftwards;

    PackedList(CollectionHeader header) {
        this.header = header;
        packed = header.packed();
    }

    @Override
    public void walk(long start, boolean toTheLeft, long expected) {
        leftwards = toTheLeft;
        offset = FIRST;
        for (index = 0; index < start; index++) {
            offsets[index] = (short) offset;
            offset = packed.next(offset);
        }
    }

    @Override
    public Element next() {
        packed.get(offset, view);
        if (!leftwards) {
            offset = packed.next(offset);
        } else if (index > 0) {
            offset = offsets[--index];
        }
        return element.of(view);
    }

    @Override
    public void insert(long at, Slice added) {
        packed.insert(offsetOf(at), added);
        header.addToCount(1);
    }

    @Override
    public void set(long at, Slice replacement) {
        int start = offsetOf(at);
        packed.remove(start, packed.next(start));
        packed.insert(start, replacement);
    }

    @Override
    public void keep(long first, long count) {
        packed.remove(offsetOf(first + count), packed.end());
        packed.remove(FIRST, packed.skip(FIRST, first));
        packed.setCount(count);
    }

    @Override
    public long remove(Slice unwanted, boolean fromRight, long limit) {
        long spared = fromRight ? Math.max(0, occurrences(unwanted) - limit) : 0;
        long removed = 0;
        for (int at = FIRST; at < packed.end() && removed < limit; ) {
            if (packed.matches(at, unwanted) && spared-- <= 0) {
                packed.remove(at, packed.next(at));
                removed++;
            } else {
                at = packed.next(at);
            }
        }
        header.addToCount(-removed);
        return removed;
    }

    private int occurrences(Slice wanted) {
        int count = 0;
        for (int at = FIRST; at < packed.end(); at = packed.next(at)) {
            count += packed.matches(at, wanted) ? 1 : 0;
        }
        return count;
    }

    private int offsetOf(long at) {
        return at == header.count() ? packed.end() : packed.skip(FIRST, at);
    }
}
