package dev.tapekv.internal.command.strings;

import dev.tapekv.internal.Limits;
import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Decimals;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import dev.tapekv.internal.types.BitField;
import dev.tapekv.internal.types.BitField.Overflow;
import dev.tapekv.internal.types.Bits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** {@code BITFIELD} and {@code BITFIELD_RO}. An instance is one request. */
final class BitFieldCommand {
    private enum Verb {
        GET,
        SET,
        INCRBY
    }

    private record Step(Verb verb, BitField field, long operand, Overflow overflow) {}

    private final List<Step> steps = new ArrayList<>();

    /** The length that the writes give the string, even those that fail; 0 if there are none. */
    private long writtenLength;

    private BitFieldCommand(Request request) {
        Overflow overflow = Overflow.WRAP;
        for (int i = 2; i < request.count(); ) {
            int operands = request.count() - 1 - i;
            if (operands >= 1 && request.is(i, "overflow")) {
                overflow = overflowAt(request, i + 1);
                i += 2;
            } else if (operands >= 2 && request.is(i, "get")) {
                steps.add(new Step(Verb.GET, fieldAt(request, i + 1), 0, overflow));
                i += 3;
            } else if (operands >= 3 && (request.is(i, "set") || request.is(i, "incrby"))) {
                BitField field = fieldAt(request, i + 1);
                steps.add(new Step(
                        request.is(i, "set") ? Verb.SET : Verb.INCRBY, field, request.integer(i + 3), overflow));
                writtenLength = Math.max(writtenLength, field.endByte());
                i += 4;
            } else {
                throw CommandException.syntax();
            }
        }
    }

    static void readAndWrite(CommandContext call) {
        call.atomically(new BitFieldCommand(call.request())::run);
    }

    static void read(CommandContext call) {
        BitFieldCommand command = new BitFieldCommand(call.request());
        if (command.writtenLength > 0) {
            throw new CommandException("ERR BITFIELD_RO only supports the GET subcommand");
        }
        call.keys().stopTime();
        command.run(call);
    }

    private void run(CommandContext call) {
        Bits bits = call.strings().bits();
        Slice key = call.arg(1);
        bits.extend(key, writtenLength, call.session().quota());
        call.reply().array(steps.size());
        for (Step step : steps) {
            long old = bits.get(key, step.field);
            OptionalLong result = switch (step.verb) {
                case GET -> OptionalLong.of(old);
                case SET -> step.field.fit(step.operand, step.overflow);
                case INCRBY -> step.field.sum(old, step.operand, step.overflow);
            };
            if (result.isEmpty()) {
                call.reply().nil();
                continue;
            }
            if (result.getAsLong() != old) {
                bits.set(key, step.field, result.getAsLong(), call.session().quota());
            }
            call.reply().integer(step.verb == Verb.SET ? old : result.getAsLong());
        }
    }

    private static Overflow overflowAt(Request request, int index) {
        return Arrays.stream(Overflow.values())
                .filter(each -> request.is(index, each.name().toLowerCase(Locale.ROOT)))
                .findAny()
                .orElseThrow(() -> new CommandException("ERR Invalid OVERFLOW type specified"));
    }

    /** A type such as {@code i16} or {@code u8}, and then an offset in bits or, after {@code #}, in such fields. */
    private static BitField fieldAt(Request request, int index) {
        boolean signed = startsWith(request.arg(index), 'i');
        long width = signed || startsWith(request.arg(index), 'u') ? numberFrom(request.arg(index), 1) : -1;
        if (width < 1 || width > (signed ? Long.SIZE : Long.SIZE - 1)) {
            throw new CommandException(
                    "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
        }
        boolean inFields = startsWith(request.arg(index + 1), '#');
        long offset = numberFrom(request.arg(index + 1), inFields ? 1 : 0);
        long unitBits = inFields ? width : 1;
        if (offset < 0 || offset > (8L * Limits.MAX_VALUE_BYTES - 1) / unitBits) {
            throw new CommandException(BitCommands.BAD_OFFSET);
        }
        return new BitField(offset * unitBits, (int) width, signed);
    }

    private static boolean startsWith(Slice text, char first) {
        return text.length() > 0 && text.byteAt(0) == first;
    }

    /** Negative if there is none. */
    private static long numberFrom(Slice text, int start) {
        try {
            return Decimals.parse(new Slice().wrap(text.array(), text.offset() + start, text.length() - start));
        } catch (CommandException notAnInteger) {
            return -1;
        }
    }
}
