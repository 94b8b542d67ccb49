package dev.tapekv.internal.command.collections;

import dev.tapekv.internal.command.Command;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.format.ValueType;
import dev.tapekv.internal.types.collection.HeapCharge;
import dev.tapekv.internal.types.collection.RankRange;
import dev.tapekv.internal.types.list.ListValue;
import dev.tapekv.internal.types.members.Sorting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code SORT} and {@code SORT_RO}. An instance is one request. */
public final class SortCommand {
    private final CommandContext call;
    private final Sorting sorting;
    private final List<Slice> gets = new ArrayList<>();
    private @Nullable Slice by;
    private @Nullable Slice target;
    private boolean sorts = true;
    private boolean asText;
    private boolean descending;
    private long offset;
    private long limit = -1;

    private SortCommand(CommandContext call, Sorting sorting) {
        this.call = call;
        this.sorting = sorting;
    }

    public static void addTo(CommandTable table) {
        Rows rows = new Rows(table);
        rows.writeUngrouped("sort", -2, Command.Keys.foundBy(SortCommand::keysOf), call -> run(call, true));
        rows.read("sort_ro", -2, call -> run(call, false));
    }

    /** Those that patterns name cannot be known beforehand. */
    private static List<Slice> keysOf(Request request) {
        int targetIndex = 0;
        for (int i = 2; i + 1 < request.count(); i++) {
            if (request.is(i, "store")) {
                targetIndex = ++i;
            } else if (request.is(i, "by") || request.is(i, "get")) {
                i++;
            }
        }
        return targetIndex == 0 ? List.of(request.arg(1)) : List.of(request.arg(1), request.arg(targetIndex));
    }

    private static void run(CommandContext call, boolean mayStore) {
        try (HeapCharge heap = new HeapCharge(call.session().quota())) {
            SortCommand command = new SortCommand(call, new Sorting(call.keys(), heap));
            command.parse(mayStore);
            command.answer();
        }
    }

    private void parse(boolean mayStore) {
        Request request = call.request();
        for (int i = 2; i < request.count(); i++) {
            int operands = request.count() - 1 - i;
            if (request.is(i, "asc") || request.is(i, "desc")) {
                descending = request.is(i, "desc");
            } else if (request.is(i, "alpha")) {
                asText = true;
            } else if (operands >= 2 && request.is(i, "limit")) {
                offset = Math.max(0, request.integer(++i));
                limit = request.integer(++i);
            } else if (operands >= 1 && mayStore && request.is(i, "store")) {
                target = request.arg(++i);
            } else if (operands >= 1 && request.is(i, "by")) {
                by = request.arg(++i);
                sorts &= Sorting.hasStar(by);
            } else if (operands >= 1 && request.is(i, "get")) {
                gets.add(request.arg(++i));
            } else {
                throw CommandException.syntax();
            }
        }
    }

    private void answer() {
        List<Slice> elements = sorts ? sorted(by, asText) : unsorted();
        if (gets.isEmpty()) {
            gets.add(Sorting.ELEMENT_ITSELF);
        }
        if (target != null) {
            ListValue list = call.list();
            list.startEmpty(target);
            forEachResult(elements, value -> list.push(ListValue.End.RIGHT, value == null ? new Slice() : value));
            list.save();
            call.reply().integer(list.length());
            return;
        }
        Reply reply = call.reply();
        reply.array(Counts.ofReply((long) elements.size() * gets.size()));
        forEachResult(elements, value -> {
            if (value == null) {
                reply.nil();
            } else {
                reply.bulk(value);
            }
        });
    }

    private List<Slice> sorted(@Nullable Slice weights, boolean text) {
        List<Slice> all =
                sorting.sort(sorting.elementsOf(call.arg(1), 0, -1, false), weights, call.database(), text, descending);
        RankRange page = new RankRange(0, all.size()).limit(offset, limit);
        return all.subList((int) page.first(), (int) (page.first() + page.count()));
    }

    /** A set has no order of its own, so it is sorted all the same where the result lasts, as in Redis. */
    private List<Slice> unsorted() {
        return target != null
                        && call.keys().findAny(call.arg(1))
                        && call.entry().type() == ValueType.SET
                ? sorted(null, true)
                : sorting.elementsOf(call.arg(1), offset, limit, descending);
    }

    private void forEachResult(List<Slice> elements, Consumer<@Nullable Slice> visitor) {
        for (Slice element : elements) {
            gets.forEach(pattern -> visitor.accept(sorting.lookUp(pattern, element, call.database())));
        }
    }
}
