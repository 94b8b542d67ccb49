package dev.tapekv.internal.types.members;

import static dev.tapekv.internal.types.members.MemberCollection.MEMBER_OFFSET;

import dev.tapekv.LimitExceededException;
import dev.tapekv.internal.store.format.PartKey;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.CollectionHeader;
import dev.tapekv.internal.types.collection.PartCursor;
import dev.tapekv.internal.types.collection.PartTags;
import java.util.ArrayList;
import java.util.List;

/**
 * Pages through a collection in the order of its members' checksums. A scan starts and ends at cursor 0, and shows every
 * member that was present throughout, across changes and restarts. Any number is safe to pass as a cursor.
 */
public final class MemberScan {
    /** A cursor past all checksums. A scan gives the members that can be read first, and then the error. */
    private static final long MET_DAMAGE = 1L << Integer.SIZE;

    private static final int MAX_PAGE_MEMBERS = 4096;
    private static final int PAGE_BYTES = 256 << 10;

    /** Some members, and the cursor to go on from, which is 0 at the end. */
    public record Page(List<Slice> members, long cursor) {}

    private MemberScan() {}

    /** About {@code count} members of an open collection. */
    static Page page(MemberCollection collection, long cursor, long count) {
        CollectionHeader header = collection.header;
        List<Slice> members = new ArrayList<>();
        if (header.isPacked()) {
            for (MemberCursor all = collection.members(); all.next(); ) {
                members.add(all.member().copy());
            }
            return new Page(members, 0);
        }
        if (cursor == MET_DAMAGE) {
            throw CollectionHeader.missingPart();
        }
        long wanted = Math.min(count, MAX_PAGE_MEMBERS);
        Slice from = collection.keyWith((int) cursor).slice().copy();
        PartCursor parts = new PartCursor(
                collection.keys,
                from,
                header.partKey().addByte(PartTags.MEMBER + 1).slice(),
                false,
                wanted + 1);
        long bytes = 0;
        for (long last = -1; parts.next(); ) {
            Slice key = parts.key();
            long checksum = PartKey.longAt(key, MEMBER_OFFSET - Long.BYTES) & 0xFFFF_FFFFL;
            if (checksum != last && (members.size() >= wanted || bytes >= PAGE_BYTES)) {
                return new Page(members, checksum);
            }
            last = checksum;
            members.add(new Slice().wrap(key.toBytes(), MEMBER_OFFSET, key.length() - MEMBER_OFFSET));
            bytes += key.length();
            if (bytes > 8 * PAGE_BYTES) {
                throw new LimitExceededException("too many members have one checksum to fit in a page of a scan");
            }
        }
        return new Page(members, header.lacksParts(PartTags.MEMBER) ? MET_DAMAGE : 0);
    }
}
