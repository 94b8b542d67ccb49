package dev.tapekv.internal.types.members;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import java.util.function.Consumer;

/** A set. While it is packed, its members keep the order in which they came. */
public final class SetValue extends MemberCollection {
    private static final Slice NO_VALUE = new Slice();

    public SetValue(Keys keys) {
        super(keys, ValueType.SET);
    }

    /** Returns whether the member is new. */
    public boolean add(Slice member) {
        return !contains(member) && store(member, NO_VALUE);
    }

    /** Removes so many members at random, or all, and shows each first. */
    public void pop(long count, Consumer<Slice> visitor) {
        if (count >= size()) {
            for (MemberCursor all = members(); all.next(); ) {
                visitor.accept(all.member());
            }
            removeAll();
            return;
        }
        for (long i = 0; i < count; i++) {
            Slice member = RandomMembers.one(this).member();
            visitor.accept(member);
            remove(member);
        }
    }

    /** Returns whether the source had the member. It saves both sets. */
    public boolean move(Slice source, Slice target, Slice member) {
        if (!open(source)) {
            return false;
        }
        if (source.sameKey(target)) {
            return contains(member);
        }
        boolean moves = remove(member);
        save();
        open(target); // If that is of another type, the group undoes the removal.
        if (moves) {
            add(member);
            save();
        }
        return moves;
    }
}
