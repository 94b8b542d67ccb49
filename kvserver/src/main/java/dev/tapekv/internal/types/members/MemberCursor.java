package dev.tapekv.internal.types.members;

import static dev.tapekv.internal.types.members.MemberCollection.MEMBER_OFFSET;
import static dev.tapekv.internal.types.members.MemberCollection.TAG_END;

import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartTags;
import org.jspecify.annotations.Nullable;

/**
 * Walks some members of an open collection, in flat memory. Other collections may change meanwhile. Making one, or any
 * step, may throw a {@code DataNotReadyException}.
 */
public final class MemberCursor {
    /** What a step through a packed collection costs, in the measure of {@link WorkLimit}. */
    private static final int PACKED_STEP_WORK_BYTES = 64;

    private final MemberCollection collection;
    private final boolean reverse;
    private final @Nullable PartCursor parts;
    private final Slice member = new Slice();
    private final MemberValue value = new MemberValue();
    private long left;

    /** In a packed collection: how many members have been passed, and the rank and offset of the last one shown. */
    private long passed;

    private long packedRank;
    private int packedOffset = PackedElements.FIRST;

    MemberCursor(MemberCollection collection, long count, boolean reverse) {
        this.collection = collection;
        this.reverse = reverse;
        left = count;
        CollectionHeader header = collection.header;
        if (!header.isPacked() && count > 0) {
            header.requireAllParts(collection.orderTag());
        }
        parts = header.isPacked()
                ? null
                : PartCursor.ofTag(collection.keys, header.partsId(), collection.orderTag(), reverse, count);
    }

    /** Passes over members, in logarithmic time. They are not among those that the cursor was asked for. */
    MemberCursor skip(long members) {
        if (parts != null) {
            parts.skip(members);
        } else {
            passed += members;
        }
        return this;
    }

    public boolean next() {
        if (left == 0) {
            return false;
        }
        left--;
        if (parts == null) {
            nextPacked();
        } else if (parts.next()) {

            Slice key = parts.key();
            int start = collection.orderTag() == PartTags.MEMBER ? MEMBER_OFFSET : TAG_END + Long.BYTES;
            member.wrap(key.array(), key.offset() + start, key.length() - start);
        } else {
            throw CollectionHeader.missingPart();
        }
        return true;
    }

    private void nextPacked() {
        long rank = reverse ? collection.size() - 1 - passed : passed;
        passed++;
        if (rank < packedRank) {
            packedRank = 0;
            packedOffset = PackedElements.FIRST;
        }
        collection.keys.work().spend(PACKED_STEP_WORK_BYTES + 4 * (rank - packedRank));
        packedOffset = collection.skipPacked(packedOffset, rank - packedRank);
        packedRank = rank;
        collection.packed.get(packedOffset, member);
    }

    /** Good until the next step. */
    public Slice member() {
        return member;
    }

    /** Only the value in a large hash takes a lookup. */
    public MemberValue value() {
        if (parts == null) {
            return collection.packedValue(packedOffset, value);
        }
        if (collection.orderTag() != PartTags.MEMBER) {
            value.valueView().wrap(parts.key().array(), parts.key().offset() + TAG_END, Long.BYTES);
        } else if (collection.hasValues) {
            parts.load();
            value.withValueOf(collection.keys.entry());
        }
        return value;
    }
}
