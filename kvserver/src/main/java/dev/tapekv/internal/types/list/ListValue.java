package dev.tapekv.internal.types.list;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.Element;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.collection.RankRange;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * A list: {@link #open} it, and after changes {@link #save} it, all in one group. Indexes count from 0 on the left, or
 * from -1 on the right. One thread reuses an instance. Pushing and popping allocate nothing.
 */
public final class ListValue {
    public enum End {
        LEFT,
        RIGHT
    }

    /** In place of an index. */
    public static final long NOT_FOUND = -1;

    private final CollectionHeader header;
    private final PackedList packed;
    private final LargeList large;

    public ListValue(Keys keys) {
        header = new CollectionHeader(keys, ValueType.LIST);
        packed = new PackedList(header);
        large = new LargeList(keys, header);
    }

    /** Returns whether the key is present; if not, the list is empty. Throws if the key holds another type. */
    public boolean open(Slice key) {
        boolean found = header.open(key);
        if (!header.isPacked()) {
            large.load();
        }
        return found;
    }

    /** Starts a list that {@link #save} puts in place of whatever the key holds. */
    public void startEmpty(Slice key) {
        header.startEmpty(key);
    }

    /** Deletes the key if the list is empty. */
    public void save() {
        header.save();
    }

    /** Makes a list that has lost parts agree with those that are left. */
    public void repair(Slice key) {
        if (open(key) && large.findAll()) {
            save();
        }
    }

    public long length() {
        return header.count();
    }

    public boolean hasIndex(long index) {
        return index >= -length() && index < length();
    }

    /** For an index that it {@linkplain #hasIndex has}. */
    public Element get(long index) {
        storage().walk(fromLeft(index), false, 1);
        return storage().next();
    }

    /** For an index that it {@linkplain #hasIndex has}. */
    public void set(long index, Slice element) {
        withRoomFor(element).set(fromLeft(index), element);
    }

    public void push(End end, Slice element) {
        insert(end == End.LEFT ? 0 : length(), element);
    }

    /** Gives the element an index from 0 up to the length. */
    public void insert(long index, Slice element) {
        withRoomFor(element).insert(index, element);
    }

    /** Shows so many elements, at most the length, from one end inwards, and then removes them. */
    public void pop(End end, long count, Consumer<Element> visitor) {
        visit(end == End.LEFT ? 0 : length() - 1, end == End.RIGHT, count, visitor);
        keep(end == End.LEFT ? count : 0, length() - count);
    }

    /** For so many elements that are about to be pushed. */
    public void prefetchPushes(End end, int count, PartPrefetch parts) {
        for (int i = 1; i <= count && !header.isPacked(); i++) {
            parts.add(large.keyBeyond(end == End.LEFT, i), false);
        }
    }

    /** For so many elements that are about to be popped. */
    public void prefetchPops(End end, int count, PartPrefetch parts) {
        for (int i = 0; i < count && !header.isPacked(); i++) {
            parts.add(large.keyBeyond(end == End.LEFT, -i), true);
        }
    }

    public void range(RankRange indexes, Consumer<Element> visitor) {
        visit(indexes.first(), false, indexes.count(), visitor);
    }

    /** Keeps only these elements. */
    public void trim(RankRange indexes) {
        keep(indexes.first(), indexes.count());
    }

    /** Removes up to {@code limit} equal elements, those nearest to an end, and returns how many. */
    public long remove(Slice element, End from, long limit) {
        return storage().remove(element, from == End.RIGHT, limit);
    }

    /** The leftmost index of an element, or {@link #NOT_FOUND}. */
    public long indexOf(Slice element) {
        long[] found = {NOT_FOUND};
        search(element, End.LEFT, 0, 1, length(), index -> found[0] = index);
        return found[0];
    }

    /** Looks at up to {@code maxCompared} elements from an end, and shows the indexes of up to {@code limit} matches after those skipped. */
    public void search(Slice element, End from, long skipped, long limit, long maxCompared, LongConsumer visitor) {
        long compared = Math.min(length(), maxCompared);
        if (compared > 0) {
            storage().walk(from == End.LEFT ? 0 : length() - 1, from == End.RIGHT, compared);
        }
        for (long i = 0, matches = 0; i < compared && matches - skipped < limit; i++) {
            if (storage().next().matches(element) && matches++ >= skipped) {
                visitor.accept(from == End.LEFT ? i : length() - 1 - i);
            }
        }
    }

    private void visit(long index, boolean leftwards, long count, Consumer<Element> visitor) {
        ListStorage storage = storage();
        if (count > 0) {
            storage.walk(index, leftwards, count);
        }
        for (long i = 0; i < count; i++) {
            visitor.accept(storage.next());
        }
    }

    private void keep(long first, long count) {
        if (count == 0) {
            header.clear();
        } else {
            storage().keep(first, count);
        }
    }

    private long fromLeft(long index) {
        return index < 0 ? index + length() : index;
    }

    private ListStorage withRoomFor(Slice element) {
        if (header.isPacked() && !header.packed().hasRoomFor(PackedElements.bytesFor(element.length()))) {
            large.unpack();
        }
        return storage();
    }

    private ListStorage storage() {
        return header.isPacked() ? packed : large;
    }
}
