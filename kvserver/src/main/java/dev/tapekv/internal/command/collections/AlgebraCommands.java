package dev.tapekv.internal.command.collections;

import static dev.tapekv.internal.types.members.SetAlgebra.Operator.DIFFERENCE;
import static dev.tapekv.internal.types.members.SetAlgebra.Operator.INTERSECTION;
import static dev.tapekv.internal.types.members.SetAlgebra.Operator.UNION;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Doubles;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.collection.HeapCharge;
import dev.tapekv.internal.types.members.SetAlgebra;
import dev.tapekv.internal.types.members.SetAlgebra.Aggregate;
import dev.tapekv.internal.types.members.SetAlgebra.Operator;
import dev.tapekv.internal.types.members.SetAlgebra.Scored;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** Unions, intersections and differences, of sets and of sorted sets. */
public final class AlgebraCommands {
    /** What becomes of the result. */
    private enum Use {
        LIST,
        STORE,
        COUNT
    }

    private AlgebraCommands() {}

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        add(rows, "union", UNION);
        add(rows, "inter", INTERSECTION);
        add(rows, "diff", DIFFERENCE);
        rows.read("sintercard", -3, Rows.counted(1, 1), with(INTERSECTION, AlgebraCommands::sintercard));
        rows.read("zintercard", -3, Rows.counted(1, 1), ofSortedSets(INTERSECTION, Use.COUNT));
    }

    private static void add(Rows rows, String name, Operator operator) {
        rows.read("s" + name, -2, Keys.ALL, with(operator, AlgebraCommands::listSets));
        rows.writeUngrouped("s" + name + "store", -3, Keys.ALL, with(operator, AlgebraCommands::storeSets));
        rows.read("z" + name, -3, Rows.counted(1, 1), ofSortedSets(operator, Use.LIST));
        rows.writeUngrouped("z" + name + "store", -4, Rows.counted(2, 2), ofSortedSets(operator, Use.STORE));
    }

    private static Handler with(Operator operator, BiConsumer<CommandContext, SetAlgebra> body) {
        return call -> {
            try (HeapCharge heap = new HeapCharge(call.session().quota())) {
                body.accept(call, new SetAlgebra(call.keys(), operator, heap));
            }
        };
    }

    private static void addSources(CommandContext call, SetAlgebra algebra, int first, int end, boolean maybeSorted) {
        for (int i = first; i < end; i++) {
            algebra.addSource(call.arg(i), maybeSorted);
        }
    }

    private static void listSets(CommandContext call, SetAlgebra algebra) {
        addSources(call, algebra, 1, call.count(), false);
        List<Scored> result = algebra.list();
        call.reply().set(result.size());
        result.forEach(each -> call.reply().bulk(each.member()));
    }

    private static void storeSets(CommandContext call, SetAlgebra algebra) {
        addSources(call, algebra, 2, call.count(), false);
        call.reply().integer(algebra.storeSet(call.arg(1)));
    }

    private static void sintercard(CommandContext call, SetAlgebra algebra) {
        Request request = call.request();
        long keyCount = Counts.ofKeys(request, 1);
        if (keyCount > request.count() - 2) {
            throw new CommandException("ERR Number of keys can't be greater than number of args");
        }
        int end = 2 + (int) keyCount;
        long limit = 0;
        for (int i = end; i < request.count(); i += 2) {
            if (!request.is(i, "limit") || i + 1 == request.count()) {
                throw CommandException.syntax();
            }
            limit = Counts.limit(request, i + 1);
        }
        addSources(call, algebra, 2, end, false);
        call.reply().integer(algebra.count(limit));
    }

    private static Handler ofSortedSets(Operator operator, Use use) {
        return with(
                operator, (call, algebra) -> combine(call, algebra, use, operator != DIFFERENCE && use != Use.COUNT));
    }

    private static void combine(CommandContext call, SetAlgebra algebra, Use use, boolean mayWeigh) {
        Request request = call.request();
        int first = use == Use.STORE ? 3 : 2;
        int keyCount = keyCount(call, first);
        addSources(call, algebra, first, first + keyCount, true);
        boolean withScores = false;
        long limit = 0;
        for (int i = first + keyCount; i < request.count(); i++) {
            int operands = request.count() - 1 - i;
            if (mayWeigh && operands >= keyCount && request.is(i, "weights")) {
                for (int source = 0; source < keyCount; source++) {
                    algebra.setWeight(source, weight(request.arg(++i)));
                }
            } else if (mayWeigh && operands > 0 && request.is(i, "aggregate")) {
                algebra.setAggregate(aggregate(request, ++i));
            } else if (use == Use.LIST && request.is(i, "withscores")) {
                withScores = true;
            } else if (use == Use.COUNT && operands > 0 && request.is(i, "limit")) {
                limit = Counts.limit(request, ++i);
            } else {
                throw CommandException.syntax();
            }
        }
        switch (use) {
            case LIST -> writeByScore(call.reply(), algebra.list(), withScores);
            case STORE -> call.reply().integer(algebra.storeSortedSet(call.arg(1)));
            case COUNT -> call.reply().integer(algebra.count(limit));
        }
    }

    private static int keyCount(CommandContext call, int firstKey) {
        long count = call.request().integer(firstKey - 1);
        if (count < 1) {
            throw new CommandException(
                    "ERR at least 1 input key is needed for '" + call.command().name() + "' command");
        }
        if (count > call.count() - firstKey) {
            throw CommandException.syntax();
        }
        return (int) count;
    }

    private static double weight(Slice text) {
        double weight = Doubles.parseOrNaN(text);
        if (Double.isNaN(weight)) {
            throw new CommandException("ERR weight value is not a float");
        }
        return weight;
    }

    private static Aggregate aggregate(Request request, int index) {
        return Arrays.stream(Aggregate.values())
                .filter(each -> request.is(index, each.name().toLowerCase(Locale.ROOT)))
                .findAny()
                .orElseThrow(CommandException::syntax);
    }

    private static void writeByScore(Reply reply, List<Scored> result, boolean withScores) {
        result.sort(Scored.BY_SCORE);
        MemberCommands.startMembers(reply, result.size(), withScores);
        for (Scored each : result) {
            if (withScores && reply.isResp3()) {
                reply.array(2);
            }
            reply.bulk(each.member());
            if (withScores) {
                reply.number(each.score());
            }
        }
    }
}
