package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.collections.SlicedReply.Window;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.members.MemberCursor;
import dev.tapekv.internal.types.members.SortedSetValue;
import dev.tapekv.internal.types.members.SortedSetValue.MemberBound;
import dev.tapekv.internal.types.members.SortedSetValue.ScoreBound;
import org.jspecify.annotations.Nullable;

/** Ranges of sorted sets, by rank, score or member: listing, storing, counting and removing them. */
final class SortedRangeCommands {
    private enum By {
        RANK,
        SCORE,
        MEMBER
    }

    /** A range whose ranks count in its direction. */
    private record Query(RankRange ranks, boolean reverse, boolean withScores) {}

    private SortedRangeCommands() {}

    static void addTo(Rows rows) {
        rows.list("zrange", -4, (call, window) -> list(call, window, null, false));
        rows.list("zrevrange", -4, (call, window) -> list(call, window, By.RANK, true));
        rows.list("zrangebyscore", -4, (call, window) -> list(call, window, By.SCORE, false));
        rows.list("zrevrangebyscore", -4, (call, window) -> list(call, window, By.SCORE, true));
        rows.list("zrangebylex", -4, (call, window) -> list(call, window, By.MEMBER, false));
        rows.list("zrevrangebylex", -4, (call, window) -> list(call, window, By.MEMBER, true));
        rows.writeUngrouped("zrangestore", -5, Rows.TWO, SortedRangeCommands::store);
        rows.read("zcount", 4, call -> count(call, By.SCORE));
        rows.read("zlexcount", 4, call -> count(call, By.MEMBER));
        rows.writeUngrouped("zremrangebyrank", 4, Command.Keys.FIRST, call -> remove(call, By.RANK));
        rows.writeUngrouped("zremrangebyscore", 4, Command.Keys.FIRST, call -> remove(call, By.SCORE));
        rows.writeUngrouped("zremrangebylex", 4, Command.Keys.FIRST, call -> remove(call, By.MEMBER));
    }

    private static void list(CommandContext call, Window window, @Nullable By by, boolean reverse) {
        Query query = query(call, 1, by, reverse);
        SortedSetValue set = call.sortedSet();
        RankRange part = window.within(query.ranks().count());
        if (part.first() == 0) {
            MemberCommands.startMembers(call.reply(), query.ranks().count(), query.withScores());
        }
        for (MemberCursor cursor = set.members(query.ranks().limit(part), query.reverse()); cursor.next(); ) {
            MemberCommands.writeMember(call.reply(), set, cursor, query.withScores());
        }
    }

    private static void store(CommandContext call) {
        Query query = query(call, 2, null, false);
        SortedSetValue target = new SortedSetValue(call.keys());
        target.startEmpty(call.arg(1));
        target.addNew(call.sortedSet().members(query.ranks(), query.reverse()));
        target.save();
        call.reply().integer(target.size());
    }

    private static void count(CommandContext call, By by) {
        call.reply().integer(open(call, 1, by, false).count());
    }

    private static void remove(CommandContext call, By by) {
        RankRange ranks = open(call, 1, by, false);
        SortedSetValue set = call.sortedSet();
        if (set.isTooLargeForGroup(ranks)) {
            set.keepAllBut(ranks);
            set.save();
        } else {
            call.atomically(grouped -> {
                set.remove(ranks);
                set.save();
            });
        }
        call.reply().integer(ranks.count());
    }

    /** Opens the key too. If the command's name leaves {@code named} open, its options choose the kind and direction. */
    private static Query query(CommandContext call, int keyIndex, @Nullable By named, boolean namedReverse) {
        Request request = call.request();
        By by = named;
        boolean reverse = namedReverse;
        boolean withScores = false;
        long offset = 0;
        long limit = -1;
        for (int i = keyIndex + 3; i < request.count(); i++) {
            if (keyIndex == 1 && request.is(i, "withscores")) {
                withScores = true;
            } else if (i + 2 < request.count() && request.is(i, "limit")) {
                offset = request.integer(++i);
                limit = request.integer(++i);
            } else if (named == null && !reverse && request.is(i, "rev")) {
                reverse = true;
            } else if (by == null && request.is(i, "byscore")) {
                by = By.SCORE;
            } else if (by == null && request.is(i, "bylex")) {
                by = By.MEMBER;
            } else {
                throw CommandException.syntax();
            }
        }
        by = by == null ? By.RANK : by;
        if (by == By.RANK && limit != -1) {
            throw new CommandException(
                    "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
        }
        if (by == By.MEMBER && withScores) {
            throw new CommandException("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        RankRange ranks = open(call, keyIndex, by, reverse);
        return new Query(by == By.RANK ? ranks : ranks.limit(offset, limit), reverse, withScores);
    }

    /** Reads the two ends that follow a key, and then opens it. */
    private static RankRange open(CommandContext call, int keyIndex, By by, boolean reverse) {
        SortedSetValue set = call.sortedSet();
        if (by == By.RANK) {
            long start = call.request().integer(keyIndex + 1);
            long stop = call.request().integer(keyIndex + 2);
            set.open(call.arg(keyIndex));
            return RankRange.ofIndexes(start, stop, set.size());
        }
        Slice low = call.arg(keyIndex + (reverse ? 2 : 1));
        Slice high = call.arg(keyIndex + (reverse ? 1 : 2));
        RankRange ranks;
        if (by == By.SCORE) {
            ScoreBound min = scoreBound(low);
            ScoreBound max = scoreBound(high);
            set.open(call.arg(keyIndex));
            ranks = set.ranksOf(min, max);
        } else {
            MemberBound min = memberBound(low);
            MemberBound max = memberBound(high);
            set.open(call.arg(keyIndex));
            ranks = set.ranksOf(min, max);
        }
        return reverse ? ranks.mirrored(set.size()) : ranks;
    }

    private static ScoreBound scoreBound(Slice text) {
        boolean exclusive = text.length() > 0 && text.byteAt(0) == '(';
        double score = Doubles.parseLenientlyOrNaN(exclusive ? rest(text) : text);
        if (Double.isNaN(score)) {
            throw new CommandException("ERR min or max is not a float");
        }
        return new ScoreBound(score, !exclusive);
    }

    private static MemberBound memberBound(Slice text) {
        int first = text.length() == 0 ? 0 : text.byteAt(0);
        if (first == '[' || first == '(') {
            return new MemberBound(rest(text), first == '[');
        }
        if (text.length() == 1 && (first == '-' || first == '+')) {
            return first == '-' ? MemberBound.LEAST : MemberBound.GREATEST;
        }
        throw new CommandException("ERR min or max not valid string range item");
    }

    private static Slice rest(Slice text) {
        return new Slice().wrap(text.array(), text.offset() + 1, text.length() - 1);
    }
}
