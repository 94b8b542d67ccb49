package dev.tapekv.internal.types.list;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.Element;

/** One of the two forms of an open list. Indexes count from the left, and are in range. Changes keep the header's count. */
interface ListStorage {
    /** Starts a walk at an index, over about {@code expected} elements. Any change ends it. */
    void walk(long index, boolean leftwards, long expected);

    /** The walk's next element, which must exist. */
    Element next();

    /** The new element gets this index, which may be the length. */
    void insert(long index, Slice element);

    void set(long index, Slice element);

    /** Keeps only so many elements, at least one, from an index on. */
    void keep(long first, long count);

    /** Removes up to {@code limit} elements that are equal to one, and returns how many. */
    long remove(Slice element, boolean fromRight, long limit);
}
