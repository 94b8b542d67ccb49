package dev.tapekv.internal.command.strings;

import static dev.tapekv.internal.command.Command.Access.READ;
import static dev.tapekv.internal.command.Command.Access.WRITE;
import static dev.tapekv.internal.compat.FeatureLevel.EFFECTS;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.Command.Keys;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.command.CommandTable;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.Bits;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/** Strings as arrays of bits. */
public final class BitCommands {
    static final String BAD_OFFSET = "ERR bit offset is not an integer or out of range";

    private BitCommands() {}

    public static void addTo(CommandTable table) {
        table.add(EFFECTS, "getbit", 3, READ, Keys.FIRST, BitCommands::getBit);
        table.add(EFFECTS, "setbit", 4, WRITE, Keys.FIRST, BitCommands::setBit);
        table.add(EFFECTS, "bitcount", -2, READ, Keys.FIRST, BitCommands::bitCount);
        table.add(EFFECTS, "bitpos", -3, READ, Keys.FIRST, BitCommands::bitPos);
        table.add(EFFECTS, "bitop", -4, WRITE, new Keys(2, -1, 1), BitCommands::bitOp);
        table.add(EFFECTS, "bitfield", -2, WRITE, Keys.FIRST, BitFieldCommand::readAndWrite);
        table.add(EFFECTS, "bitfield_ro", -2, READ, Keys.FIRST, BitFieldCommand::read);
    }

    private static void getBit(CommandContext call) {
        call.reply().flag(call.strings().bits().get(call.arg(1), offsetOf(call)));
    }

    private static void setBit(CommandContext call) {
        long offset = offsetOf(call);
        boolean on = below(call.request(), 3, 2, "ERR bit is not an integer or out of range") == 1;
        call.reply()
                .flag(call.strings()
                        .bits()
                        .set(call.arg(1), offset, on, call.session().quota()));
    }

    private static long offsetOf(CommandContext call) {
        return below(call.request(), 2, 8L * Limits.MAX_VALUE_BYTES, BAD_OFFSET);
    }

    private static long below(Request request, int index, long limit, String error) {
        long number;
        try {
            number = request.integer(index);
        } catch (CommandException notAnInteger) {
            number = -1;
        }
        if (number < 0 || number >= limit) {
            throw new CommandException(error);
        }
        return number;
    }

    /** The arguments {@code [start [end [BYTE | BIT]]]}. Negative positions count from the end. */
    private record Range(long start, long end, int unitBits) {
        static Range parse(Request request, int index) {
            int given = request.count() - index;
            if (given > 3) {
                throw CommandException.syntax();
            }
            long start = given > 0 ? request.integer(index) : 0;
            boolean inBits = given == 3 && request.is(index + 2, "bit");
            if (given == 3 && !inBits && !request.is(index + 2, "byte")) {
                throw CommandException.syntax();
            }
            return new Range(start, given > 1 ? request.integer(index + 1) : -1, inBits ? 1 : 8);
        }

        long firstBit(int length) {
            return Math.min(unitAt(start, length), 8L * length) * unitBits;
        }

        long lastBit(int length) {
            return (Math.min(unitAt(end, length), 8L * length / unitBits - 1) + 1) * unitBits - 1;
        }

        private long unitAt(long position, int length) {
            return position < 0 ? Math.max(0, 8L * length / unitBits + position) : position;
        }
    }

    private static void bitCount(CommandContext call) {
        Range range = Range.parse(call.request(), 2);
        int length = call.strings().length(call.arg(1));
        long first = range.firstBit(length);
        long last = range.lastBit(length);
        boolean empty = first > last || (range.start < 0 && range.end < range.start);
        call.reply().integer(empty ? 0 : call.strings().bits().countFound(first, last));
    }

    private static void bitPos(CommandContext call) {
        long bit = call.request().integer(2);
        if (bit != 0 && bit != 1) {
            throw new CommandException("ERR The bit argument must be 1 or 0.");
        }
        Range range = Range.parse(call.request(), 3);
        if (!call.find(call.arg(1))) {
            call.reply().integer(-bit);
            return;
        }
        long first = range.firstBit(call.entry().valueLength());
        long last = range.lastBit(call.entry().valueLength());
        long found = first > last ? -1 : call.strings().bits().searchFound(bit == 1, first, last);
        // Unless an end is given, zeros follow the string.
        call.reply().integer(found < 0 && bit == 0 && first <= last && call.count() < 5 ? last + 1 : found);
    }

    private static void bitOp(CommandContext call) {
        Bits.Operator operator = Arrays.stream(Bits.Operator.values())
                .filter(each -> call.request().is(1, each.name().toLowerCase(Locale.ROOT)))
                .findAny()
                .orElseThrow(CommandException::syntax);
        if (operator == Bits.Operator.NOT && call.count() != 4) {
            throw new CommandException("ERR BITOP NOT must be called with a single source key.");
        }
        var sources = IntStream.range(3, call.count()).mapToObj(call::arg).toList();
        call.reply()
                .integer(call.strings()
                        .bits()
                        .combine(operator, call.arg(2), sources, call.session().quota()));
    }
}
