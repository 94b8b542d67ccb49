package dev.tapekv.internal.command;

import dev.tapekv.internal.protocol.CommandException;
import dev.tapekv.internal.protocol.Request;
import dev.tapekv.internal.store.format.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * What {@code EXEC} runs. Its effect depends on nothing but its contents and the store, so every replica can run it.
 *
 * @param requests commands that the table knows, with the right number of arguments
 */
public record Transaction(List<Watch> watches, List<Request> requests) {
    /** A key, and the version that it must still have. */
    public record Watch(Slice key, long version) {
        public static final long ABSENT = 0;

        /** No key has this version. */
        static final long SPOILT = -1;

        static long versionOf(Slice key, CommandContext call) {
            return call.find(key) ? call.entry().version() : ABSENT;
        }
    }

    /**
     * Runs it as one group of the store. A command's own error takes its place among the replies, as in Redis. Any other
     * failure, such as a full disk, undoes the whole transaction.
     */
    void run(CommandContext call) {
        try {
            if (watches.stream().allMatch(watch -> Watch.versionOf(watch.key(), call) == watch.version())) {
                call.atomically(this::runRequests);
            } else {
                call.reply().nilArray();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            throw new CommandException(discardedBecause(call.errorLineFor(e)));
        }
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

    /**
     * The form that travels: an {@code EXEC} with arguments, which no client can send.
     *
     * <pre>EXEC watchCount (key version)... (argumentCount argument...)...</pre>
     */
    Request pack() {
        List<Slice> arguments = new ArrayList<>(List.of(Slice.of("exec"), decimal(watches.size())));
        for (Watch watch : watches) {
            arguments.add(watch.key());
            arguments.add(decimal(watch.version()));
        }
        for (Request request : requests) {
            arguments.add(decimal(request.count()));
            for (int i = 0; i < request.count(); i++) {
                arguments.add(request.arg(i));
            }
        }
        return Request.ofSlices(arguments);
    }

    /** The result shares the request's buffer. */
    public static Transaction unpack(Request packed) {
        List<Watch> watches = new ArrayList<>();
        int index = 2;
        for (long left = packed.integer(1); left > 0; left--, index += 2) {
            watches.add(new Watch(packed.arg(index), packed.integer(index + 1)));
        }
        List<Request> requests = new ArrayList<>();
        while (index < packed.count()) {
            int argumentCount = (int) packed.integer(index);
            requests.add(packed.part(index + 1, argumentCount));
            index += 1 + argumentCount;
        }
        return new Transaction(watches, requests);
    }

    private static Slice decimal(long number) {
        return Slice.of(Long.toString(number));
    }
}
