package dev.tapekv.internal.types.members;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.Keys;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PackedElements;
import dev.tapekv.internal.types.collection.PartPrefetch;
import dev.tapekv.internal.types.collection.PartTags;
import dev.tapekv.internal.types.collection.RankRange;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What hashes, sets and sorted sets share: distinct members, each with a value that may be empty. {@link #open} a key,
 * read or change it, and {@link #save} it, in a group unless it was {@linkplain #startEmpty started empty}. One thread
 * reuses an instance. Finding, adding and removing a member allocate nothing, and do not wait for the tree.
 *
 * <p>A member's part is {@code [id:8]['m'][CRC32C of the member:4][member]}. So members lie in the order of a number,
 * which serves as the cursor of a scan.
 */
public abstract sealed class MemberCollection permits HashValue, SetValue, SortedSetValue {
    /** What a part's key leaves, after an id, a tag and a score. */
    public static final int MAX_MEMBER_BYTES = Limits.MAX_KEY_BYTES - PartKey.ID_BYTES - 1 - Long.BYTES;

    static final int TAG_END = PartKey.ID_BYTES + 1;
    static final int MEMBER_OFFSET = TAG_END + Integer.BYTES;

    private static final int ABSENT = -1;

    private static final int SAMPLED_MEMBERS = 16;

    /** About what a part takes beyond its member and value, in the log and the indexes. */
    private static final int PART_OVERHEAD_BYTES = 72;

    final Keys keys;
    final CollectionHeader header;
    final PackedElements packed;
    final boolean hasValues;

    private final CRC32C crc = new CRC32C();
    private final MemberValue found = new MemberValue();
    private long changes;

    MemberCollection(Keys keys, ValueType type) {
        this.keys = keys;
        header = new CollectionHeader(keys, type);
        packed = header.packed();
        hasValues = type != ValueType.SET;
    }

    /** An absent key is an empty collection. The slice must stay as it is until {@link #save}. */
    public final boolean open(Slice key) {
        changes = 0;
        return header.open(key);
    }

    /** Starts a collection that {@link #save} puts in place of whatever the key holds. */
    public final void startEmpty(Slice key) {
        header.startEmpty(key);
        changes = 1;
    }

    /** Does nothing if nothing has changed, and deletes the key if no member is left. */
    public final void save() {
        if (changes > 0) {
            header.save();
        }
    }

    public final long size() {
        return header.count();
    }

    /** How many members have been added, changed or removed since {@link #open}. */
    public final long changes() {
        return changes;
    }

    /** Null if the member is absent. */
    public final @Nullable MemberValue find(Slice member) {
        if (!header.isPacked()) {
            return member.length() <= MAX_MEMBER_BYTES && header.findPart(memberKey(member))
                    ? found.withValueOf(keys.entry())
                    : null;
        }
        int at = offsetOf(member);
        return at == ABSENT ? null : packedValue(at, found);
    }

    /** For a member that is about to be looked up. */
    public final void prefetch(Slice member, PartPrefetch parts) {
        if (!header.isPacked() && member.length() <= MAX_MEMBER_BYTES) {
            parts.add(memberKey(member), true);
        }
    }

    public final boolean contains(Slice member) {
        return find(member) != null;
    }

    /** Returns whether the member was present. */
    public final boolean remove(Slice member) {
        if (header.isPacked()) {
            int at = offsetOf(member);
            if (at == ABSENT) {
                return false;
            }
            packed.remove(at, skipPacked(at, 1));
        } else if (member.length() > MAX_MEMBER_BYTES || !deleteParts(member)) {
            return false;
        }
        noteRemoved(1);
        return true;
    }

    /** Takes one record, whatever the size. */
    public final void removeAll() {
        changes += size();
        header.clear();
    }

    /** All members: of a sorted set by score, and otherwise in an order that holds until the next change. */
    public final MemberCursor members() {
        return members(0, size(), false);
    }

    /** So many members from a rank on, which the collection must have. In reverse, rank 0 is the last. */
    public final MemberCursor members(long rank, long count, boolean reverse) {
        return new MemberCursor(this, count, reverse).skip(rank);
    }

    public final MemberCursor members(RankRange range, boolean reverse) {
        return members(range.first(), range.count(), reverse);
    }

    /** See {@link MemberScan}. */
    public final MemberScan.Page scan(long cursor, long count) {
        return MemberScan.page(this, cursor, count);
    }

    /** What the elements take on disk and in the indexes, judged from a few of them. */
    public final long approximateBytes() {
        if (header.isPacked()) {
            return packed.end();
        }
        long sampled = Math.min(size(), SAMPLED_MEMBERS);
        long bytes = 0;
        for (MemberCursor sample = members(0, sampled, false); sample.next(); ) {
            bytes += PART_OVERHEAD_BYTES
                    + 2L * sample.member().length()
                    + sample.value().valueLength();
        }
        return bytes / sampled * partsPerMember() * size();
    }

    /** Makes a collection that has lost parts agree with those that are left. */
    public final void repair(Slice key) {
        open(key);
        repairParts();
        long count = header.countParts(PartTags.MEMBER);
        if (count != size()) {
            packed.setCount(count);
            header.save();
        }
    }

    void repairParts() {}

    int partsPerMember() {
        return 1;
    }

    /** The tag of the parts that give {@link #members} their order. */
    int orderTag() {
        return PartTags.MEMBER;
    }

    /** Where in a packed collection a member goes, once it has been taken from {@code oldOffset}, or is new at the end. */
    int placeFor(Slice member, Slice value, int oldOffset) {
        return oldOffset;
    }

    void putParts(Slice member, Slice value) {
        header.putPart(memberKey(member), value);
    }

    boolean deleteParts(Slice member) {
        return header.deletePart(memberKey(member));
    }

    /** Adds a member or replaces its value, and returns whether it is new. Neither may be a view of this collection. */
    final boolean store(Slice member, Slice value) {
        if (member.length() > MAX_MEMBER_BYTES) {
            throw new LimitExceededException("a member or field of " + member.length() + " bytes is past the limit of "
                    + MAX_MEMBER_BYTES + " bytes");
        }
        long before = size();
        if (!header.isPacked() || !storePacked(member, value)) {
            if (header.isPacked()) {
                moveIntoParts();
            }
            header.addToCount(keys.writer().contains(memberKey(member)) ? 0 : 1);
            putParts(member, value);
        }
        changes++;
        return size() > before;
    }

    /** Returns false, with nothing changed, if there is no room. */
    private boolean storePacked(Slice member, Slice value) {
        int old = offsetOf(member);
        int from = old == ABSENT ? packed.end() : old;
        int to = old == ABSENT ? from : skipPacked(old, 1);
        long bytes = (long) PackedElements.bytesFor(member.length())
                + (hasValues ? PackedElements.bytesFor(value.length()) : 0);
        if (!packed.hasRoomFor(bytes - (to - from))) {
            return false;
        }
        packed.remove(from, to);
        int afterMember = packed.insert(placeFor(member, value, from), member);
        if (hasValues) {
            packed.insert(afterMember, value);
        }
        header.addToCount(old == ABSENT ? 1 : 0);
        return true;
    }

    private void moveIntoParts() {
        header.startParts();
        Slice member = new Slice();
        MemberValue value = new MemberValue();
        for (int at = PackedElements.FIRST; at < packed.end(); at = skipPacked(at, 1)) {
            putParts(packed.get(at, member), packedValue(at, value).value());
        }
        packed.clear();
    }

    final void noteRemoved(long members) {
        header.addToCount(-members);
        changes += members;
    }

    final int skipPacked(int at, long members) {
        return packed.skip(at, hasValues ? 2 * members : members);
    }

    /** Of the member at an offset. */
    final MemberValue packedValue(int at, MemberValue view) {
        if (hasValues) {
            packed.get(packed.next(at), view.valueView());
        }
        return view;
    }

    private int offsetOf(Slice member) {
        keys.work().spend(packed.end());
        for (int at = PackedElements.FIRST; at < packed.end(); at = skipPacked(at, 1)) {
            if (packed.matches(at, member)) {
                return at;
            }
        }
        return ABSENT;
    }

    final Slice memberKey(Slice member) {
        crc.reset();
        crc.update(member.array(), member.offset(), member.length());
        return keyWith((int) crc.getValue()).add(member).slice();
    }

    /** Starts the key of a member that has this checksum. */
    final PartKey keyWith(int checksum) {
        return header.partKey()
                .addByte(PartTags.MEMBER)
                .addByte(checksum >>> 24)
                .addByte(checksum >>> 16)
                .addByte(checksum >>> 8)
                .addByte(checksum);
    }
}
