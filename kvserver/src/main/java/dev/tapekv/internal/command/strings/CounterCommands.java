package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.WRITE;

import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.store.format.Slice;

/** Values that are numbers in decimal. */
public final class CounterCommands {
    private static final long DIGIT_WORK_BYTES = 32;

    private CounterCommands() {}

    public static void addTo(CommandTable table) {
        table.add("incr", 2, WRITE, Keys.FIRST, call -> add(call, 1));
        table.add("decr", 2, WRITE, Keys.FIRST, call -> add(call, -1));
        table.add(
                "incrby", 3, WRITE, Keys.FIRST, call -> add(call, call.request().integer(2)));
        table.add("decrby", 3, WRITE, Keys.FIRST, CounterCommands::decrBy);
        table.add("incrbyfloat", 3, WRITE, Keys.FIRST, CounterCommands::incrByFloat);
    }

    private static void decrBy(CommandContext call) {
        long decrement = call.request().integer(2);
        if (decrement == Long.MIN_VALUE) {
            throw new CommandException("ERR decrement would overflow");
        }
        add(call, -decrement);
    }

    private static void add(CommandContext call, long increment) {
        call.reply().integer(call.strings().increment(call.arg(1), increment));
    }

    private static void incrByFloat(CommandContext call) {
        boolean found = call.find(call.arg(1));
        if (found && call.entry().isLarge()) {
            throw LongDouble.invalid();
        }
        LongDouble old = found ? parseFloat(call, call.entry().value()) : LongDouble.ZERO;
        Slice text = sumOf(old, parseFloat(call, call.arg(2)));
        call.reply().bulk(text); // First, since it may be too long for the room that a write is sure of.
        call.strings().update(call.arg(1), found, text);
    }

    /** In decimal. */
    public static Slice sumOf(LongDouble old, LongDouble increment) {
        LongDouble sum = old.plus(increment);
        if (sum.isInfinite()) {
            throw new CommandException("ERR increment would produce NaN or Infinity");
        }
        return Slice.of(sum.toDecimal());
    }

    /** A number far from 1 has thousands of digits to compute with, however short its text. */
    public static LongDouble parseFloat(CommandContext call, Slice text) {
        LongDouble number = LongDouble.parse(text);
        call.spend(DIGIT_WORK_BYTES * (text.length() + Math.abs(number.exponent())));
        return number;
    }
}
