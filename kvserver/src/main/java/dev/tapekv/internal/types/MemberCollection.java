package dev.tapekv.internal.types;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.Limits;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.Spaces;
import dev.tapekv.internal.store.format.ValueType;
import java.util.ArrayList;
import java.util.List;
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

    static final int MEMBER_TAG = 'm';
    static final int TAG_END = PartKey.ID_BYTES + 1;
    static final int MEMBER_OFFSET = TAG_END + Integer.BYTES;

    /** A cursor past all checksums. A scan gives the members that can be read first, and then the error. */
    private static final long MET_DAMAGE = 1L << Integer.SIZE;

    private static final int ABSENT = -1;
    private static final int MAX_SCAN_MEMBERS = 4096;
    private static final int SCAN_BYTES = 256 << 10;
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

    /** Some members, and the cursor to go on from, which is 0 at the end. */
    public record ScanPage(List<Slice> members, long cursor) {}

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

    /**
     * About {@code count} members. A scan starts and ends at cursor 0, and shows every member that was present throughout,
     * across changes and restarts. Any number is safe to pass.
     */
    public final ScanPage scan(long cursor, long count) {
        List<Slice> page = new ArrayList<>();
        if (header.isPacked()) {
            for (MemberCursor all = members(); all.next(); ) {
                page.add(all.member().copy());
            }
            return new ScanPage(page, 0);
        }
        if (cursor == MET_DAMAGE) {
            throw CollectionHeader.missingPart();
        }
        long wanted = Math.min(count, MAX_SCAN_MEMBERS);
        Slice from = addInt(header.partKey().addByte(MEMBER_TAG), (int) cursor)
                .slice()
                .copy();
        PartCursor parts = new PartCursor(
                keys, from, header.partKey().addByte(MEMBER_TAG + 1).slice(), false, wanted + 1);
        long bytes = 0;
        for (long last = -1; parts.next(); ) {
            Slice key = parts.key();
            long place = PartKey.longAt(key, MEMBER_OFFSET - Long.BYTES) & 0xFFFF_FFFFL;
            if (place != last && (page.size() >= wanted || bytes >= SCAN_BYTES)) {
                return new ScanPage(page, place);
            }
            last = place;
            page.add(new Slice().wrap(key.toBytes(), MEMBER_OFFSET, key.length() - MEMBER_OFFSET));
            bytes += key.length();
            if (bytes > 8 * SCAN_BYTES) {
                throw new LimitExceededException("too many members have one checksum to fit in a page of a scan");
            }
        }
        return new ScanPage(page, lacksParts(MEMBER_TAG) ? MET_DAMAGE : 0);
    }

    /** After reading the tree: whether it lacks some parts, because their records are too damaged to name them. */
    private boolean lacksParts(int tag) {
        if (keys.reader().unreadableKeys(Spaces.PARTS) == 0) {
            return false;
        }
        Slice from = header.partKey().addByte(tag).slice().copy();
        return keys.reader().count(from, header.partKey().addByte(tag + 1).slice()) != size();
    }

    /** After reading the tree. Without one of its parts, a collection's ranks would be wrong. */
    final void checkRanks() {
        if (lacksParts(orderTag())) {
            throw CollectionHeader.missingPart();
        }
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

    int partsPerMember() {
        return 1;
    }

    /** The tag of the parts that give {@link #members} their order. */
    int orderTag() {
        return MEMBER_TAG;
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
        return addInt(header.partKey().addByte(MEMBER_TAG), (int) crc.getValue())
                .add(member)
                .slice();
    }

    private static PartKey addInt(PartKey key, int number) {
        return key.addByte(number >>> 24)
                .addByte(number >>> 16)
                .addByte(number >>> 8)
                .addByte(number);
    }
}
