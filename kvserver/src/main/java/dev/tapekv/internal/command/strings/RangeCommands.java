package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.memory.MemoryQuota;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Reply;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.store.log.Entry;

/** Parts of values. The log holds only whole ones, so changing a part writes the whole value again. */
public final class RangeCommands {
    private RangeCommands() {}

    public static void addTo(CommandTable table) {
        table.add("strlen", 2, READ, Keys.FIRST, call -> call.reply().integer(lengthOfValue(call)));
        table.add("getrange", 4, READ, Keys.FIRST, RangeCommands::getRange);
        table.add("substr", 4, READ, Keys.FIRST, RangeCommands::getRange);
        table.add("append", 3, WRITE, Keys.FIRST, RangeCommands::append);
        table.add("setrange", 4, WRITE, Keys.FIRST, RangeCommands::setRange);
    }

    private static int lengthOfValue(CommandContext call) {
        return call.find(call.arg(1)) ? call.entry().valueLength() : 0;
    }

    private static void getRange(CommandContext call) {
        long first = call.request().integer(2);
        long last = call.request().integer(3);
        int length = lengthOfValue(call);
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
        boolean found = call.find(call.arg(1));
        overwrite(call, found, found ? call.entry().valueLength() : 0, call.arg(2));
    }

    private static void setRange(CommandContext call) {
        long offset = call.request().integer(2);
        if (offset < 0) {
            throw new CommandException("ERR offset is out of range");
        }
        if (call.request().length(3) == 0) {
            call.reply().integer(lengthOfValue(call));
        } else {
            overwrite(call, call.find(call.arg(1)), offset, call.arg(3));
        }
    }

    /** Lays {@code patch} over the value that was just looked up. Zeros fill any gap. */
    private static void overwrite(CommandContext call, boolean found, long offset, Slice patch) {
        if (offset > Limits.MAX_VALUE_BYTES - patch.length()) {
            throw new CommandException("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        int oldLength = found ? call.entry().valueLength() : 0;
        int newLength = Math.max(oldLength, (int) offset + patch.length());
        call.spend(newLength);
        MemoryQuota quota = call.session().quota();
        quota.reserve(newLength);
        try {
            byte[] value = new byte[newLength];
            if (found) {
                call.entry().copyValue(0, value, 0, oldLength);
            }
            System.arraycopy(patch.array(), patch.offset(), value, (int) offset, patch.length());
            StringCommands.update(call, found, Slice.of(value));
        } finally {
            quota.release(newLength);
        }
        call.reply().integer(newLength);
    }
}
