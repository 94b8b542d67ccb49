package dev.tapekv.internal.command.keys;

import dev.tapekv.internal.command.CommandContext;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The four ways to say when a key expires, named as the options of {@code SET} are. */
public enum ExpiryForm {
    EX(1000, true),
    PX(1, true),
    EXAT(1000, false),
    PXAT(1, false);

    private static final List<ExpiryForm> FORMS = List.of(values());

    private final String option = name().toLowerCase(Locale.ROOT);
    private final long unitMillis;
    private final boolean relative;

    ExpiryForm(long unitMillis, boolean relative) {
        this.unitMillis = unitMillis;
        this.relative = relative;
    }

    public static @Nullable ExpiryForm namedBy(Request request, int index) {
        for (int i = 0; i < FORMS.size(); i++) {
            if (request.is(index, FORMS.get(i).option)) {
                return FORMS.get(i);
            }
        }
        return null;
    }

    /** An argument in this form, as epoch milliseconds. */
    long parse(CommandContext call, int index) {
        long amount = call.request().integer(index);
        try {
            return Math.addExact(originMillis(call), Math.multiplyExact(amount, unitMillis));
        } catch (ArithmeticException e) {
            throw invalid(call);
        }
    }

    public long parsePositive(CommandContext call, int index) {
        if (call.request().integer(index) <= 0) {
            throw invalid(call);
        }
        return parse(call, index);
    }

    /** A moment in this form, to the nearest unit. */
    long express(CommandContext call, long epochMillis) {
        long millis = Math.max(0, epochMillis - originMillis(call));
        return millis / unitMillis + (2 * (millis % unitMillis) >= unitMillis ? 1 : 0);
    }

    private long originMillis(CommandContext call) {
        return relative ? call.reader().now() : 0;
    }

    private static CommandException invalid(CommandContext call) {
        return new CommandException(
                "ERR invalid expire time in '" + call.command().name() + "' command");
    }
}
