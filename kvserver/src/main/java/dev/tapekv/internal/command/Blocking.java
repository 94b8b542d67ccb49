package dev.tapekv.internal.command;

import dev.tapekv.internal.command.Command.Handler;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The handler of a command that may wait. It only ever makes an attempt, so it does not wait in a transaction, in a script
 * or at a cluster's leader. The waiting is done by {@link BlockedClients}, at the client's own server.
 *
 * @param attempt replies with a nil if there is nothing to take
 * @param waits says what a request waits for, or null if it does not; it may keep the request
 */
public record Blocking(Handler attempt, Function<Request, @Nullable Wait> waits) implements Handler {
    /** As in {@code *-1\r\n}. Any element or error is longer. */
    private static final int MAX_NIL_BYTES = 5;

    @Override
    public void run(CommandContext call) {
        attempt.run(call);
    }

    /** Whether an attempt found nothing, told by the length of its reply: one that was made elsewhere comes as bytes. */
    public static boolean isNil(long replyBytes) {
        return replyBytes <= MAX_NIL_BYTES;
    }

    /** Null also for malformed arguments, which are the attempt's to report. */
    @Nullable
    public Wait waitOf(Request request) {
        try {
            return waits.apply(request);
        } catch (CommandException malformed) {
            return null;
        }
    }
}
