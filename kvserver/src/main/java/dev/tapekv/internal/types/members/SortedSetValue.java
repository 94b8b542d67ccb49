package dev.tapekv.internal.types.members;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.collection.PartTags;
import dev.tapekv.internal.types.collection.RankRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set. A member's value is its score, in eight bytes that sort as the numbers do. A packed one is kept in order.
 * In a large one each member has a second part, {@code [id:8]['s'][score:8][member]}, whose place in the counted tree is
 * its rank. Every kind of range is first turned into ranks.
 */
public final class SortedSetValue extends MemberCollection {
    /** The conditions and the mode of {@link #add}, as bits. */
    public static final int IF_ABSENT = 1;

    public static final int IF_PRESENT = 2;
    public static final int IF_GREATER = 4;
    public static final int IF_LESS = 8;
    public static final int INCREMENT = 16;

    private static final Slice NOTHING = new Slice();

    private final PartKey scoreBytes = new PartKey();
    private final Slice packedMember = new Slice();
    private final Slice packedScore = new Slice();

    /** One end of a range of scores. */
    public record ScoreBound(double score, boolean inclusive) {}

    /** One end of a range of members. With no member it lies before them all if it is inclusive, and else after them. */
    public record MemberBound(@Nullable Slice member, boolean inclusive) {
        public static final MemberBound LEAST = new MemberBound(null, true);
        public static final MemberBound GREATEST = new MemberBound(null, false);
    }

    public SortedSetValue(Keys keys) {
        super(keys, ValueType.SORTED_SET);
    }

    /** As an unsigned number it sorts as the score does. The two zeros are one. */
    private static long encode(double score) {
        long bits = Double.doubleToRawLongBits(score + 0.0);
        return bits < 0 ? ~bits : bits | Long.MIN_VALUE;
    }

    static double decode(long sortable) {
        return Double.longBitsToDouble(sortable < 0 ? sortable & Long.MAX_VALUE : ~sortable);
    }

    /** NaN if the member is absent. */
    public double score(Slice member) {
        MemberValue value = find(member);
        return value == null ? Double.NaN : value.score();
    }

    /** Adds a member or changes its score. Returns the score, or NaN if a condition was not met. */
    public double add(Slice member, double number, int flags) {
        double old = score(member);
        boolean present = !Double.isNaN(old);
        if ((flags & (present ? IF_ABSENT : IF_PRESENT)) != 0) {
            return Double.NaN;
        }
        double score = present && (flags & INCREMENT) != 0 ? old + number : number;
        if (Double.isNaN(score)) {
            throw new CommandException("ERR resulting score is not a number (NaN)");
        }
        if (((flags & IF_GREATER) != 0 && score <= old) || ((flags & IF_LESS) != 0 && score >= old)) {
            return Double.NaN;
        }
        replace(member, old, score);
        return score;
    }

    /** For a member that is about to be given this score. */
    public void prefetchAdd(Slice member, double score, PartPrefetch parts) {
        prefetch(member, parts);
        if (!header.isPacked() && member.length() <= MAX_MEMBER_BYTES) {
            parts.add(scoreKey(encode(score), member), false);
        }
    }

    /** For a caller that has just read the old {@link #score}. */
    void replace(Slice member, double old, double score) {
        if (score == old) {
            return;
        }
        if (!Double.isNaN(old) && !header.isPacked()) {
            header.deletePart(scoreKey(encode(old), member));
        }
        store(member, scoreBytes.of(encode(score)).slice());
    }

    /** Of a member that has this score, from the lowest. */
    public long rank(Slice member, double score) {
        return countBefore(encode(score), member);
    }

    public RankRange ranksOf(ScoreBound min, ScoreBound max) {
        return RankRange.between(
                countBefore(encode(min.score()) + (min.inclusive() ? 0 : 1), NOTHING),
                countBefore(encode(max.score()) + (max.inclusive() ? 1 : 0), NOTHING));
    }

    /** As in Redis, this means something only if all scores are equal. */
    public RankRange ranksOf(MemberBound min, MemberBound max) {
        MemberCursor lowest = members(0, Math.min(1, size()), false);
        if (!lowest.next()) {
            return RankRange.EMPTY;
        }
        long score = encode(lowest.value().score());
        return RankRange.between(countBefore(score, min, !min.inclusive()), countBefore(score, max, max.inclusive()));
    }

    private long countBefore(long score, MemberBound bound, boolean withItsMember) {
        Slice member = bound.member();
        if (member == null) {
            return bound.inclusive() ? 0 : size();
        }
        // No member is longer, so the rest of a long bound decides nothing.
        PartKey limit =
                new PartKey().add(member.array(), member.offset(), Math.min(member.length(), MAX_MEMBER_BYTES + 1));
        return countBefore(score, (withItsMember ? limit.addByte(0) : limit).slice());
    }

    private long countBefore(long score, Slice member) {
        if (!header.isPacked()) {
            keys.work().spend(PartCursor.SEEK_WORK_BYTES);
            Slice from =
                    new PartKey().of(header.partsId()).addByte(PartTags.SCORE).slice();
            header.requireAllParts(PartTags.SCORE);
            return keys.reader().count(from, scoreKey(score, member));
        }
        long count = 0;
        for (int at = PackedElements.FIRST; isBefore(at, score, member); at = skipPacked(at, 1)) {
            count++;
        }
        return count;
    }

    /** False at the end. */
    private boolean isBefore(int at, long score, Slice member) {
        if (at == packed.end()) {
            return false;
        }
        int order = Long.compareUnsigned(PartKey.longAt(packed.get(packed.next(at), packedScore), 0), score);
        return order < 0 || (order == 0 && packed.get(at, packedMember).isBefore(member));
    }

    public void remove(RankRange range) {
        if (range.count() == size()) {
            removeAll();
        } else if (header.isPacked()) {
            int from = skipPacked(PackedElements.FIRST, range.first());
            packed.remove(from, skipPacked(from, range.count()));
            noteRemoved(range.count());
        } else {
            for (MemberCursor doomed = members(range, false); doomed.next(); ) {
                header.deletePart(scoreKey(encode(doomed.value().score()), doomed.member()));
                header.deletePart(memberKey(doomed.member()));
            }
            noteRemoved(range.count());
        }
    }

    /** Whether {@link #remove(RankRange)} would take more writes than a group may have. */
    public boolean isTooLargeForGroup(RankRange range) {
        return range.count() < size() && range.count() * partsPerMember() >= Limits.MAX_GROUP_WRITES;
    }

    /** Removes a range by copying the rest under a new id, which needs no group. */
    public void keepAllBut(RankRange range) {
        long end = range.first() + range.count();
        List<MemberCursor> kept = List.of(members(0, range.first(), false), members(end, size() - end, false));
        removeAll(); // The cursors go on through the old parts.
        kept.forEach(this::addNew);
    }

    /** Adds members that are absent. */
    public void addNew(MemberCursor cursor) {
        while (cursor.next()) {
            replace(cursor.member(), Double.NaN, cursor.value().score());
        }
    }

    @Override
    int partsPerMember() {
        return 2;
    }

    @Override
    int orderTag() {
        return PartTags.SCORE;
    }

    @Override
    int placeFor(Slice member, Slice value, int oldOffset) {
        long score = PartKey.longAt(value, 0);
        int at = PackedElements.FIRST;
        while (isBefore(at, score, member)) {
            at = skipPacked(at, 1);
        }
        return at;
    }

    @Override
    void putParts(Slice member, Slice value) {
        super.putParts(member, value);
        header.putPart(scoreKey(PartKey.longAt(value, 0), member), NOTHING);
    }

    @Override
    boolean deleteParts(Slice member) {
        double score = score(member);
        if (Double.isNaN(score)) {
            return false;
        }
        header.deletePart(scoreKey(encode(score), member));
        return super.deleteParts(member);
    }

    /** Either of a member's two parts tells all of it. */
    @Override
    void repairParts() {
        header.visitParts(PartTags.SCORE, part -> {
            Slice score = new PartKey().of(PartKey.longAt(part, TAG_END)).slice();
            Slice member = restOf(part, TAG_END + Long.BYTES);
            MemberValue found = find(member);
            if (found == null) {
                super.putParts(member, score);
            } else if (PartKey.longAt(found.value(), 0) != PartKey.longAt(score, 0)) {
                header.deletePart(part);
            }
        });
        if (header.countParts(PartTags.SCORE) != header.countParts(PartTags.MEMBER)) {
            header.visitParts(PartTags.MEMBER, part -> {
                Slice member = restOf(part, MEMBER_OFFSET);
                header.addEmptyPart(scoreKey(encode(score(member)), member));
            });
        }
    }

    private static Slice restOf(Slice part, int offset) {
        return new Slice().wrap(part.array(), part.offset() + offset, part.length() - offset);
    }

    private Slice scoreKey(long score, Slice member) {
        return header.partKey()
                .addByte(PartTags.SCORE)
                .addLong(score)
                .add(member)
                .slice();
    }
}
