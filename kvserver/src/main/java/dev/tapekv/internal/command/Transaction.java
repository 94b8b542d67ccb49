package dev.tapekv.internal.command;

import dev.tapekv.internal.command.session.WatchedKey;
import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.access.WriteAccess;
import dev.tapekv.internal.store.support.DataNotReadyException;
import java.util.List;
import java.util.Objects;

/**
 * What {@code EXEC} runs. Its effect depends on nothing but its contents and the store.
 *
 * @param requests commands that the table knows, with the right number of arguments
 */
public record Transaction(List<WatchedKey> watches, List<Request> requests) {

    /**
     * Runs it as one group of the store. A command's own error takes its place among the replies, as in Redis. Any other
     * failure, such as a full disk, undoes the whole transaction.
     */
    public void run(CommandContext call) {
        int database = call.database();
        try {
            if (!watches.stream()
                    .allMatch(watch -> WatchedKey.versionOf(watch.key(), call.keys()) == watch.version())) {
                call.reply().nilArray();
            } else if (call.reader() instanceof WriteAccess) {
                call.atomically(this::runRequests);
            } else {
                runRequests(call);
            }
        } catch (DataNotReadyException runsAgain) {
            call.session().setDatabase(database);
            throw runsAgain;
        } catch (RuntimeException | OutOfMemoryError e) {
            call.session().setDatabase(database);
            throw new CommandException(discardedBecause(call.errorLineFor(e)));
        }
    }

    /** If so, it can run with the store's lock shared. */
    public boolean onlyReads(CommandTable commands) {
        return requests.stream()
                .map(commands::resolve)
                .allMatch(command -> command != null && command.access() != Command.Access.WRITE);
    }

    static String discardedBecause(String errorLine) {
        return "EXECABORT Transaction discarded because of: " + errorLine.replaceFirst("^ERR ", "");
    }

    private void runRequests(CommandContext call) {
        call.reply().array(requests.size());
        for (Request request : requests) {
            Command command = call.server().commands().resolve(request);
            call.runNested(Objects.requireNonNull(command, "a queued command is unknown here"), request, call.reply());
        }
    }
}
