package dev.tapekv.internal.types.members;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Picks members by rank, so that each is as likely as any other. */
public final class RandomMembers {
    /** More than so many ranks are not kept in memory. */
    private static final int MAX_REMEMBERED = 4096;

    private RandomMembers() {}

    /** A cursor that is on some member. There must be one. */
    public static MemberCursor one(MemberCollection collection) {
        return at(collection, ThreadLocalRandom.current().nextLong(collection.size()));
    }

    private static MemberCursor at(MemberCollection collection, long rank) {
        MemberCursor cursor = collection.members(rank, 1, false);
        cursor.next();
        return cursor;
    }

    /** How many members {@link #pick} shows. */
    public static long countFor(MemberCollection collection, long count) {
        return count < 0 && collection.size() > 0 ? -count : Math.max(0, Math.min(count, collection.size()));
    }

    /** Shows up to {@code count} different members or, for a negative count, so many that may repeat. */
    public static void pick(MemberCollection collection, long count, Consumer<MemberCursor> visitor) {
        long wanted = countFor(collection, count);
        if (wanted == 0) {
            return;
        }
        if (count < 0) {
            for (long i = 0; i < wanted; i++) {
                visitor.accept(one(collection));
            }
        } else if (wanted <= MAX_REMEMBERED && wanted < collection.size()) {
            ThreadLocalRandom.current()
                    .longs(0, collection.size())
                    .distinct()
                    .limit(wanted)
                    .forEach(rank -> visitor.accept(at(collection, rank)));
        } else {
            pickInOrder(collection, wanted, visitor);
        }
    }

    /** Selection sampling: each member is taken with the chance that the count still to take leaves it. */
    private static void pickInOrder(MemberCollection collection, long wanted, Consumer<MemberCursor> visitor) {
        collection.keys.work().spend(8 * collection.size());
        MemberCursor cursor = collection.members(0, wanted, false);
        long needed = wanted;
        for (long unseen = collection.size(); needed > 0; unseen--) {
            if (ThreadLocalRandom.current().nextLong(unseen) < needed) {
                cursor.next();
                visitor.accept(cursor);
                needed--;
            } else {
                cursor.skip(1);
            }
        }
    }
}
