package dev.tapekv.internal.command.streams;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.types.stream.StreamId;
import dev.tapekv.internal.types.stream.StreamValue;
import org.jspecify.annotations.Nullable;

/** The options of {@code XTRIM}, and those of {@code XADD} before its id. */
final class TrimOptions {
    private static final long ABSENT = -1;
    private static final long DEFAULT_APPROXIMATE_LIMIT = 100L * StreamValue.TRIM_STEP;
    private static final TrimOptions NONE = new TrimOptions();

    /** The index of the first argument that is no option. */
    int end = 2;

    boolean createsStream = true;

    private long maxLength = ABSENT;
    private @Nullable StreamId minId;
    private long limit = ABSENT;
    private boolean approximate;

    private TrimOptions() {}

    static TrimOptions ofAdd(Request request) {
        return request.is(2, "*") ? NONE : new TrimOptions().parse(request, true);
    }

    static TrimOptions ofTrim(Request request) {
        TrimOptions options = new TrimOptions().parse(request, false);
        if (options.end < request.count()) {
            throw CommandException.syntax();
        }
        options.check(true);
        return options;
    }

    private TrimOptions parse(Request request, boolean adds) {
        for (; end < request.count(); end++) {
            boolean hasValue = end + 1 < request.count();
            if (hasValue && (request.is(end, "maxlen") || request.is(end, "minid"))) {
                parseThreshold(request);
            } else if (hasValue && request.is(end, "limit")) {
                limit = StreamArguments.notNegative(request, ++end, "The LIMIT argument must be >= 0.");
            } else if (adds && request.is(end, "nomkstream")) {
                createsStream = false;
            } else {
                break;
            }
        }
        return this;
    }

    private void parseThreshold(Request request) {
        if (trims()) {
            throw syntax("MAXLEN and MINID options at the same time are not compatible");
        }
        boolean byLength = request.is(end++, "maxlen");
        if (end + 1 < request.count() && (request.is(end, "~") || request.is(end, "="))) {
            approximate = request.is(end++, "~");
        }
        if (byLength) {
            maxLength = StreamArguments.notNegative(request, end, "The MAXLEN argument must be >= 0.");
        } else {
            minId = StreamArguments.id(request, end);
        }
    }

    /** Refuses options that do not go together. */
    void check(boolean mustTrim) {
        if (limit > 0 && !trims()) {
            throw syntax("LIMIT cannot be used without specifying a trimming strategy");
        }
        if (mustTrim && !trims()) {
            throw syntax("XTRIM must be called with a trimming strategy");
        }
        if (limit != ABSENT && !approximate) {
            throw syntax("LIMIT cannot be used without the special ~ option");
        }
    }

    /** Returns how many entries it has removed. */
    long applyTo(StreamValue stream) {
        if (!trims()) {
            return 0;
        }
        long excess = minId == null ? stream.length() - maxLength : stream.countBefore(minId);
        if (!approximate) {
            return stream.trim(excess);
        }
        return stream.trimAbout(
                limit == 0 ? excess : Math.min(excess, limit == ABSENT ? DEFAULT_APPROXIMATE_LIMIT : limit));
    }

    private boolean trims() {
        return maxLength != ABSENT || minId != null;
    }

    private static CommandException syntax(String detail) {
        return new CommandException("ERR syntax error, " + detail);
    }
}
