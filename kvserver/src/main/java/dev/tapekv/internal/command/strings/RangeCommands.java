package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;

/** Parts of values. */
public final class RangeCommands {
    private RangeCommands() {}

    public static void addTo(CommandTable table) {
        table.add(
                "strlen",
                2,
                READ,
                Keys.FIRST,
                call -> call.reply().integer(call.strings().length(call.arg(1))));
        table.add("getrange", 4, READ, Keys.FIRST, RangeCommands::getRange);
        table.add("substr", 4, READ, Keys.FIRST, RangeCommands::getRange);
        table.add("append", 3, WRITE, Keys.FIRST, RangeCommands::append);
        table.add("setrange", 4, WRITE, Keys.FIRST, RangeCommands::setRange);
    }

    private static void getRange(CommandContext call) {
        long first = call.request().integer(2);
        long last = call.request().integer(3);
        int length = call.strings().length(call.arg(1));
        long from = fromStart(first, length);
        long to = Math.min(fromStart(last, length), length - 1) + 1;
        if (from >= to || (first < 0 && last < first)) {
            call.reply().bulk("");
        } else if (to - from == length) {
            call.reply().value(call.entry());
        } else {
            call.reply().valueRange(call.entry(), (int) from, (int) to);
        }
    }

    private static long fromStart(long index, int length) {
        return index < 0 ? Math.max(0, length + index) : index;
    }

    private static void append(CommandContext call) {
        call.reply()
                .integer(call.strings()
                        .append(call.arg(1), call.arg(2), call.session().quota()));
    }

    private static void setRange(CommandContext call) {
        long offset = call.request().integer(2);
        if (offset < 0) {
            throw new CommandException("ERR offset is out of range");
        }
        call.reply()
                .integer(call.strings()
                        .setRange(
                                call.arg(1), offset, call.arg(3), call.session().quota()));
    }
}
